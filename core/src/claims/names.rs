//! The tokens that a bundle gives a meaning to, in a hash table that ignores letter case.
//!
//! The table is no part of the bundle format: it is built at load.

use alloc::{boxed::Box, vec, vec::Vec};
use core::ops::Range;

use super::{mix, sieve::Sieve, syntax::MAX_NAME_LENGTH};
use crate::chunks::{self, each};

/// How many bytes of a name are compared as numbers. Few real names are longer.
const HEAD: usize = 24;

#[derive(Debug)]
pub(crate) struct Names {
    /// Open addressing: a place in `names`, or `EMPTY`. At least half are empty, so every probe ends.
    slots: Vec<u32>,
    names: Vec<Name>,
    pub(super) sieve: Sieve,
}

const EMPTY: u32 = u32::MAX;

#[derive(Debug)]
pub(super) struct Name {
    head: [u64; HEAD / 8],
    tail: Box<[u8]>,
    /// The pinned service of this name.
    pub(super) service: Option<u32>,
    /// Whether it is one of the policy's `exempt_tokens`.
    pub(super) exempt: bool,
}

/// A token as the table compares it.
struct Key<'t> {
    /// In lower case, and filled with zeros.
    head: [u64; HEAD / 8],
    tail: &'t [u8],
}

impl Names {
    pub(crate) fn new<'a>(services: impl ExactSizeIterator<Item = &'a str>, exempt_tokens: &[Box<str>]) -> Self {
        let count = services.len() + exempt_tokens.len();
        let slots = vec![EMPTY; (4 * count).next_power_of_two()];
        let mut names = Self { slots, names: Vec::with_capacity(count), sieve: Sieve::with_capacity(count) };
        for (index, text) in (0..).zip(services) {
            if let Some(name) = names.entry(text.as_bytes()) {
                name.service = Some(index);
            }
        }
        for text in exempt_tokens {
            if let Some(name) = names.entry(text.as_bytes()) {
                name.exempt = true;
            }
        }
        names
    }

    /// The name that a token of the header spells.
    #[inline(never)]
    pub(super) fn get(&self, header: &[u8], token: Range<usize>) -> Option<&Name> {
        if token.len() > MAX_NAME_LENGTH {
            return None;
        }
        self.find(&Key::new(header, token)).ok().and_then(|place| self.names.get(place))
    }

    #[inline(never)]
    fn entry(&mut self, text: &[u8]) -> Option<&mut Name> {
        self.sieve.insert(text);
        let key = Key::new(text, 0..text.len());
        let place = self.find(&key).or_else(|slot| {
            *self.slots.get_mut(slot).ok_or(())? = self.names.len() as u32;
            self.names.push(Name { head: key.head, tail: key.tail.into(), service: None, exempt: false });
            Ok::<_, ()>(self.names.len() - 1)
        });
        self.names.get_mut(place.ok()?)
    }

    /// The key's place in `names`, or else the empty slot where it belongs.
    #[inline]
    fn find(&self, key: &Key<'_>) -> Result<usize, usize> {
        let mut slot = (key.hash() >> 32) as usize;
        loop {
            slot &= self.slots.len() - 1;
            let place = self.slots.get(slot).map_or(EMPTY, |&place| place) as usize;
            let name = self.names.get(place).ok_or(slot)?;
            if name.head == key.head && name.tail.eq_ignore_ascii_case(key.tail) {
                return Ok(place);
            }
            slot += 1;
        }
    }
}

impl<'t> Key<'t> {
    #[inline]
    fn new(text: &'t [u8], token: Range<usize>) -> Self {
        let word = |at| lower_case(chunks::first(token.len().saturating_sub(at), chunks::word(text, token.start + at)));
        Self { head: [word(0), word(8), word(16)], tail: text.get(token.start + HEAD..token.end).unwrap_or_default() }
    }

    #[inline]
    fn hash(&self) -> u64 {
        let [first, second, third] = self.head;
        let head = mix(first ^ second.rotate_left(21) ^ third.rotate_left(42));
        self.tail.iter().fold(head, |hash, byte| mix(hash ^ u64::from(byte | 0x20)))
    }
}

/// For eight bytes of ASCII. Adding makes a byte's top bit tell whether it has reached a bound.
#[inline]
fn lower_case(word: u64) -> u64 {
    let is_upper_case = (word + each(0x80 - b'A')) & !(word + each(0x7f - b'Z')) & each(0x80);
    word | is_upper_case >> 2
}
