//! The imports, and all of the SDK's unsafe code.

mod import {
    #[link(wasm_import_module = "drover_v1")]
    unsafe extern "C" {
        pub fn input(to: *mut u8);
        pub fn submit(from: *const u8, length: usize);
        pub fn helper(from: *const u8, length: usize) -> usize;
    }

    #[link(wasm_import_module = "wasi_snapshot_preview1")]
    unsafe extern "C" {
        pub fn fd_write(fd: u32, vectors: *const [usize; 2], count: usize, written: *mut usize) -> u32;
    }
}

/// Returns the pending bytes. Their length must be the one that the host gave.
pub fn input(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    // SAFETY: the host writes exactly the length that it announced.
    unsafe { import::input(bytes.as_mut_ptr()) };
    bytes
}

pub fn submit(batch: &[u8]) {
    // SAFETY: the host only reads the slice, and keeps no pointer.
    unsafe { import::submit(batch.as_ptr(), batch.len()) }
}

pub fn helper(message: &[u8]) -> Vec<u8> {
    // SAFETY: as for submit.
    input(unsafe { import::helper(message.as_ptr(), message.len()) })
}

/// Writes to standard error, which the host shows if the guest then traps.
pub fn print(text: &str) {
    // SAFETY: one vector that covers the text, and a place for the count.
    unsafe { import::fd_write(2, &[text.as_ptr() as usize, text.len()], 1, &mut 0) };
}
