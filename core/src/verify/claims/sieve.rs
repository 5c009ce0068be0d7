//! Finds the few places in a header where a name may stand. This is all that a browser's request costs.
//!
//! A name's *anchor* is its longest run of letters and digits that browsers do not send. Wherever the name is claimed, the
//! anchor is a whole run of the header too, or a URL's scheme follows it in that run. The sieve finds the
//! runs with SIMD, skips those shorter than every anchor, and looks up the first bytes of the others in a
//! Bloom filter.

use alloc::{vec, vec::Vec};

use wide::u8x16;
use zerocopy::little_endian::U64;

use super::chunks::{self, BLOCK, between, each};
use super::{mix, syntax};
use crate::verify::bundle::records::Tables;

/// How many bytes of a run are looked up.
const KEY: usize = 8;

/// A mask covers 64 bytes. Masks overlap, so that the key of each run lies within one.
const STEP: usize = 64 - KEY;

/// The filter for these names, and the length of their shortest anchor, up to [`KEY`]. That length is zero if a name
/// is all punctuation. With a word for each name, a run that is no anchor passes about once in 400.
pub(crate) fn build(names: &[&str]) -> (Vec<U64>, u8) {
    let mut words = vec![U64::ZERO; names.len().max(1024).next_power_of_two()];
    let mut shortest = KEY;
    for name in names {
        let runs = name.as_bytes().split(|byte| !byte.is_ascii_alphanumeric());
        let is_rare = |run: &[u8]| run.len() > 3 && !syntax::is_sent_by_browsers(run);
        let anchor = runs.rev().max_by_key(|run| (is_rare(run), run.len())).unwrap_or_default();
        shortest = shortest.min(anchor.len());
        for scheme in [&b""[..], b"http", b"https"] {
            let key = chunks::word(anchor, 0) | chunks::word(scheme, 0).unbounded_shl(8 * anchor.len() as u32);
            let (index, [first, second]) = bits_of(key, words.len());
            words[index] |= 1 << first | 1 << second;
        }
    }
    (words, shortest as u8)
}

/// Calls `visit`, from left to right, with an offset inside each token that may be a name.
#[inline]
pub(super) fn scan(tables: &Tables<'_>, header: &[u8], mut visit: impl FnMut(usize)) {
    let (words, shortest) = (tables.sieve, usize::from(tables.policy.shortest_anchor));
    if shortest == 0 {
        let token_bytes = header.iter().enumerate().filter(|&(_, &byte)| syntax::is_token_byte(byte));
        return token_bytes.for_each(|(at, _)| visit(at));
    }
    let Some(filter) = Filter::new(words) else { return };
    // Three doublings reach any length up to `KEY`.
    let [one, two, four] = [1, 2, 4].map(|most| shortest.saturating_sub(most).min(most));
    let (mut window, mut run_goes_on) = (0, 0);
    while window < header.len() {
        let mask = alphanumeric_mask(header, window);
        let longer = |runs: u64, shift: usize| runs & runs >> shift;
        let long_enough = longer(longer(longer(mask, one), two), four);
        let starts = long_enough & !(mask << 1 | run_goes_on) & u64::MAX >> KEY;
        let mut passing = filter.passing(header, window, mask, starts);
        while passing != 0 {
            visit(window + passing.trailing_zeros() as usize);
            passing &= passing - 1;
        }
        (window, run_goes_on) = (window + STEP, mask >> (STEP - 1) & 1);
    }
}

struct Filter<'b> {
    words: &'b [U64],
}

impl<'b> Filter<'b> {
    fn new(words: &'b [U64]) -> Option<Self> {
        words.len().is_power_of_two().then_some(Self { words })
    }

    /// Those of the runs in a window that may be anchors. Runs and their starts are bits.
    #[inline(always)]
    fn passing(&self, header: &[u8], window: usize, runs: u64, mut starts: u64) -> u64 {
        let mut passing = 0;
        while starts != 0 {
            let offset = starts.trailing_zeros() as usize;
            starts &= starts - 1;
            let length = (!runs >> offset | 1 << KEY).trailing_zeros() as usize;
            let (index, [first, second]) = bits_of(chunks::part(header, window + offset, length), self.words.len());
            let word = self.words[index].get();
            passing |= (word >> first & word >> second & 1) << offset;
        }
        passing
    }
}

/// The word and the two bits in it that stand for a key, in any letter case. The count of words is a power of two.
#[inline(always)]
fn bits_of(key: u64, word_count: usize) -> (usize, [u64; 2]) {
    let hash = mix(key | each(0x20));
    ((hash >> 32) as usize & word_count.wrapping_sub(1), [hash >> 58, hash >> 52 & 63])
}

/// Sets bit `n` where the byte at `window + n` is a letter or a digit.
#[inline]
fn alphanumeric_mask(header: &[u8], window: usize) -> u64 {
    let is_alphanumeric = |bytes| between(bytes | u8x16::splat(0x20), b'a', b'z') | between(bytes, b'0', b'9');
    let load = window.min(header.len().saturating_sub(4 * BLOCK));
    if let Some([first, second, third, fourth]) = header.get(load..).and_then(|rest| rest.as_chunks().0.first_chunk()) {
        let bits = |&block| u64::from(is_alphanumeric(u8x16::from_array(block)).to_bitmask());
        return (bits(first) | bits(second) << 16 | bits(third) << 32 | bits(fourth) << 48) >> (window - load);
    }
    let blocks = (window..header.len()).step_by(BLOCK);
    blocks.fold(0, |mask, at| mask | u64::from(chunks::matches(header, at, is_alphanumeric)) << (at - window))
}
