//! Reading several bytes of a text at once, and zeros past its end.
//!
//! A header's few bytes cost less than the branches that a processor fails to predict, so the sieve
//! reads them in chunks and avoids loops whose length depends on the input.

use wide::u8x16;

/// The bytes of one SIMD block.
pub(super) const BLOCK: usize = 16;

/// A number with that byte in each of its eight places.
pub(super) const fn each(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// For each count up to eight, a mask of that many bytes.
const FIRST_BYTES: [u64; 9] =
    [0, 0xff, 0xffff, 0xff_ffff, 0xffff_ffff, u64::MAX >> 24, u64::MAX >> 16, u64::MAX >> 8, u64::MAX];

/// Up to eight bytes from `at` on, the first in the lowest place, and zeros after them.
#[inline(always)]
pub(super) fn word(text: &[u8], at: usize) -> u64 {
    part(text, at, text.len().saturating_sub(at))
}

/// The same for only the first `count` of those bytes, which must all be in the text.
#[inline(always)]
pub(super) fn part(text: &[u8], at: usize, count: usize) -> u64 {
    let bytes = match text.get(at..).and_then(<[u8]>::first_chunk) {
        Some(&bytes) => u64::from_le_bytes(bytes),
        None => rest_of_text(text, at),
    };
    bytes & FIRST_BYTES[count.min(8)]
}

/// Fewer than eight bytes are left.
#[inline]
fn rest_of_text(text: &[u8], at: usize) -> u64 {
    match text.last_chunk() {
        Some(&last) => u64::from_le_bytes(last).wrapping_shr(8 * (at + 8 - text.len()) as u32),
        None => rest_of_short_text(text, at),
    }
}

#[cold]
#[inline(never)]
fn rest_of_short_text(text: &[u8], at: usize) -> u64 {
    text.iter().skip(at).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// Tests a block of bytes from `at` on. Bit `n` is set where the byte at `at + n` exists and passes.
#[inline(always)]
pub(super) fn matches(text: &[u8], at: usize, test: impl Fn(u8x16) -> u8x16) -> u32 {
    let (load, bytes) = match text.len().checked_sub(BLOCK) {
        Some(last) => {
            (at.min(last), text.get(at.min(last)..).and_then(<[u8]>::first_chunk).copied().unwrap_or_default())
        }
        None => (0, block_of_short_text(text)),
    };
    test(u8x16::from_array(bytes)).to_bitmask() >> (at - load).min(BLOCK)
}

/// No test passes a zero.
#[inline(never)]
fn block_of_short_text(text: &[u8]) -> [u8; BLOCK] {
    (u128::from(word(text, 0)) | u128::from(word(text, 8)) << 64).to_le_bytes()
}

/// Marks the bytes from `low` to `high`.
#[inline(always)]
pub(super) fn between(bytes: u8x16, low: u8, high: u8) -> u8x16 {
    (bytes - u8x16::splat(low)).simd_le(u8x16::splat(high - low))
}
