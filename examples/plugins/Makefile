# Builds the examples into OUT. The default target rebuilds the fixtures: all but the one in Go,
# which is too large to keep.
OUT ?= built
CARGO_TARGET_DIR ?= target
export CARGO_TARGET_DIR
# A panic names its file, which is not to say where the module was built.
export RUSTFLAGS += --remap-path-prefix=$(abspath ../..)=drover

SDK = ../../sdk
C_SDK = $(wildcard $(SDK)/c/*.c)
CFLAGS = --target=wasm32 -O2 -ffreestanding -mbulk-memory -Wall -Wextra -Werror -I $(SDK)/c
LDFLAGS = -nostdlib -Wl,--no-entry,--strip-all,--stack-first,-z,stack-size=1048576
CRATES = canary chat consul_value slug vault_kv
ASC = stagger/node_modules/.bin/asc
ASFLAGS = --use abort= --exportStart _initialize

.PHONY: fixtures rust c zig assemblyscript go lint

fixtures: rust c zig assemblyscript

rust:
	cargo build --quiet --offline --locked --release --target wasm32-unknown-unknown
	install -m 644 $(CRATES:%=$(CARGO_TARGET_DIR)/wasm32-unknown-unknown/release/%.wasm) $(OUT)

c:
	clang $(CFLAGS) $(LDFLAGS) -o $(OUT)/slowest.wasm slowest/slowest.c $(C_SDK)
	clang $(CFLAGS) $(LDFLAGS) -o $(OUT)/chroot.wasm chroot/chroot.c $(C_SDK)
	clang $(CFLAGS) $(LDFLAGS) -o $(OUT)/consul_nodes.wasm consul_nodes/consul_nodes.c $(C_SDK)
	clang $(CFLAGS) $(LDFLAGS) -o $(OUT)/one_by_one.wasm bare/one_by_one.c
	chmod 644 $(OUT)/*.wasm

zig:
	zig build-exe -target wasm32-freestanding -mcpu generic+bulk_memory -O ReleaseSafe -fstrip -fno-entry \
		-I $(SDK)/c -femit-bin=$(OUT)/shard.wasm shard/shard.zig $(C_SDK)
	chmod 644 $(OUT)/shard.wasm

assemblyscript: $(ASC)
	$(ASC) stagger/stagger.ts -O $(ASFLAGS) -o $(OUT)/stagger.wasm

$(ASC):
	npm ci --prefix stagger --ignore-scripts --no-audit --no-fund

go:
	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -trimpath -buildvcs=false -o $(OUT)/zones.wasm ./zones

# This covers the SDKs too.
lint: $(ASC)
	cargo clippy --quiet --offline --locked --target wasm32-unknown-unknown $(CRATES:%=-p %) -p drover -- -D warnings
	cargo fmt --all --check
	clang $(CFLAGS) -fsyntax-only $(C_SDK) */*.c
	zig fmt --check shard
	$(ASC) stagger/stagger.ts $(ASFLAGS) --noEmit
