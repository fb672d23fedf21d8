# Needs clang and lld.
CLANG ?= clang

@MODULE@.wasm: $(wildcard *.c *.h sdk/*)
	$(CLANG) --target=wasm32 -O2 -ffreestanding -nostdlib -mbulk-memory -Wall -Wextra -I sdk \
		-Wl,--no-entry,--stack-first,-z,stack-size=1048576 -o $@ $(filter %.c,$^)
