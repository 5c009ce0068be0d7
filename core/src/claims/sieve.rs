//! Finds the few places in a header where a name may stand. This is all that a browser's request costs.
//!
//! A name's *anchor* is its longest run of letters and digits. Wherever the name is claimed, the
//! anchor is a whole run of the header too. The sieve finds the runs with SIMD, skips those shorter
//! than every anchor, and looks up the length and first bytes of the others in a bit set.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use wide::u8x16;

use super::{fold, syntax};

/// Bytes classified at once: one for each bit of a mask.
const WINDOW: usize = 64;
const LANES: usize = 16;

/// Lets through about one run in 256 that is no anchor.
const BITS_PER_NAME: usize = 256;

#[derive(Debug)]
pub(super) struct Sieve {
    bits: Vec<u64>,
    /// The length of the shortest anchor. Zero if a name is all punctuation.
    shortest: usize,
}

impl Sieve {
    pub(super) fn with_capacity(names: usize) -> Self {
        let words = (names * BITS_PER_NAME).div_ceil(64).next_power_of_two();
        Self { bits: vec![0; words], shortest: 8 }
    }

    pub(super) fn insert(&mut self, name: &[u8]) {
        let runs = name.split(|byte| !byte.is_ascii_alphanumeric());
        let anchor = runs.max_by_key(|run| run.len()).unwrap_or_default();
        self.shortest = self.shortest.min(anchor.len());
        let (word, bit) = self.place(anchor, 0..anchor.len());
        if let Some(word) = self.bits.get_mut(word) {
            *word |= bit;
        }
    }

    /// Calls `visit`, from left to right, with a span inside each token that may be a name.
    #[inline]
    pub(super) fn scan(&self, header: &[u8], mut visit: impl FnMut(Range<usize>)) {
        if self.shortest == 0 {
            let token_bytes = header.iter().enumerate().filter(|&(_, &byte)| syntax::is_token_byte(byte));
            return token_bytes.for_each(|(at, _)| visit(at..at + 1));
        }
        let mut window = 0;
        while window < header.len() {
            let mask = alphanumeric_mask(header, window);
            // A run that reaches the window's end is left for the next window, unless it fills this one.
            let mut step = WINDOW - mask.leading_ones() as usize;
            let mut starts = mask & !(mask << 1);
            for shift in 1..self.shortest {
                starts &= mask >> shift;
            }
            while starts != 0 {
                let offset = starts.trailing_zeros() as usize;
                starts &= starts - 1;
                let mut length = (mask >> offset).trailing_ones() as usize;
                if length == WINDOW {
                    length = header.iter().skip(window).take_while(|byte| byte.is_ascii_alphanumeric()).count();
                    step = length;
                } else if offset == step {
                    break;
                }
                let run = window + offset..window + offset + length;
                if self.passes(header, run.clone()) {
                    visit(run);
                }
            }
            window += step;
        }
    }

    #[inline]
    fn passes(&self, header: &[u8], run: Range<usize>) -> bool {
        let end = syntax::url_start(header, run.end).unwrap_or(run.end);
        let (word, bit) = self.place(header, run.start..end);
        self.bits.get(word).is_some_and(|word| word & bit != 0)
    }

    /// The word and the bit that stand for a run.
    #[inline]
    fn place(&self, text: &[u8], run: Range<usize>) -> (usize, u64) {
        let hash = fold::mix(run.len() as u64, fold::first_bytes(text, run));
        ((hash >> 32) as usize & (self.bits.len() - 1), 1 << (hash >> 58))
    }
}

/// Sets bit `n` where the byte at `window + n` is a letter or a digit.
#[inline]
fn alphanumeric_mask(header: &[u8], window: usize) -> u64 {
    let Some(last_load) = header.len().checked_sub(LANES) else {
        let bytes = header.iter().skip(window).rev();
        return bytes.fold(0, |mask, byte| mask << 1 | u64::from(byte.is_ascii_alphanumeric()));
    };
    let mut mask = 0;
    for offset in [0, LANES, 2 * LANES, 3 * LANES] {
        // Near the end, load the last bytes again and shift out those already seen.
        let load = last_load.min(window + offset);
        let seen = LANES.min(window + offset - load);
        let bytes = header.get(load..).and_then(<[u8]>::first_chunk).copied();
        let bytes = u8x16::from_array(bytes.unwrap_or_default());
        let letters = ((bytes | u8x16::splat(0x20)) - u8x16::splat(b'a')).simd_le(u8x16::splat(25));
        let digits = (bytes - u8x16::splat(b'0')).simd_le(u8x16::splat(9));
        mask |= u64::from((letters | digits).to_bitmask() >> seen) << offset;
    }
    mask
}
