# Needs Rust 1.88, with its target: rustup target add wasm32-unknown-unknown
@MODULE@.wasm: Cargo.toml $(shell find src sdk -name '*.rs')
	cargo build --release --target wasm32-unknown-unknown --target-dir target
	cp target/wasm32-unknown-unknown/release/plugin.wasm $@
