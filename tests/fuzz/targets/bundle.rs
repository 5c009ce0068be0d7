//! A bundle that loads never makes a lookup panic or loop. The header is mended, to get past the checksum.

#![no_main]

use sailcheck_core::Bundle;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    let _ = Bundle::load(&bytes);
    let length = bytes.len() as u32;
    if let Some((header, sections)) = bytes.split_at_mut_checked(24) {
        header[12..16].copy_from_slice(&length.to_le_bytes());
        header[16..].copy_from_slice(&xxhash_rust::xxh64::xxh64(sections, 0).to_le_bytes());
    }
    if let Ok(bundle) = Bundle::load(&bytes) {
        // The index of names is stored in the bundle, so a forged bundle may fail to recognise its own names.
        sailcheck_fuzz::explain_services(&bundle);
    }
});
