//! Hashing that ignores letter case. It is no part of the bundle format: tables are built at load.

use core::ops::Range;

/// Up to eight bytes from the start of a span, as a number in which letter case plays no part.
#[inline]
pub(super) fn first_bytes(text: &[u8], span: Range<usize>) -> u64 {
    let rest = text.get(span.start..).unwrap_or_default();
    let bytes = match rest.first_chunk() {
        Some(&chunk) => u64::from_le_bytes(chunk),
        None => rest.iter().rev().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)),
    };
    let beyond = u64::MAX.checked_shl(8 * span.len().min(8) as u32).unwrap_or(0);
    (bytes | 0x2020_2020_2020_2020) & !beyond
}

/// Multiplicative hashing with the golden ratio. Only the upper half of the result is well mixed.
#[inline]
pub(super) fn mix(hash: u64, bytes: u64) -> u64 {
    (hash.rotate_left(29) ^ bytes ^ bytes >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The hash of a whole span.
#[inline]
pub(super) fn hash(text: &[u8], mut span: Range<usize>) -> u32 {
    let mut hash = 0;
    while !span.is_empty() {
        hash = mix(hash, first_bytes(text, span.clone()));
        span.start += 8;
    }
    (hash >> 32) as u32
}
