//! The tokens that a bundle gives a meaning to, in a hash table that ignores letter case.

use alloc::{boxed::Box, vec::Vec};
use core::ops::Range;

use super::{fold, sieve::Sieve, syntax::MAX_NAME_LENGTH};

#[derive(Debug)]
pub(crate) struct Names {
    /// Open addressing. At least half of the slots are empty, so every probe ends.
    slots: Vec<Option<Name>>,
    pub(super) sieve: Sieve,
}

#[derive(Debug)]
pub(super) struct Name {
    hash: u32,
    text: Box<[u8]>,
    /// The pinned service of this name.
    pub(super) service: Option<u32>,
    /// Whether it is one of the policy's `exempt_tokens`.
    pub(super) exempt: bool,
}

impl Names {
    pub(crate) fn new<'a>(services: impl ExactSizeIterator<Item = &'a str>, exempt_tokens: &[Box<str>]) -> Self {
        let count = services.len() + exempt_tokens.len();
        let mut names = Self { slots: Vec::new(), sieve: Sieve::with_capacity(count) };
        names.slots.resize_with((2 * count).next_power_of_two(), || None);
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

    /// The name that a span of the header spells.
    #[inline]
    pub(super) fn get(&self, header: &[u8], span: Range<usize>) -> Option<&Name> {
        let text = header.get(span.clone()).filter(|text| text.len() <= MAX_NAME_LENGTH)?;
        self.slots.get(self.slot_of(text, fold::hash(header, span)))?.as_ref()
    }

    fn entry(&mut self, text: &[u8]) -> Option<&mut Name> {
        self.sieve.insert(text);
        let hash = fold::hash(text, 0..text.len());
        let slot = self.slot_of(text, hash);
        let new = || Name { hash, text: text.into(), service: None, exempt: false };
        Some(self.slots.get_mut(slot)?.get_or_insert_with(new))
    }

    /// The slot that holds the text, or the empty one where it belongs.
    #[inline]
    fn slot_of(&self, text: &[u8], hash: u32) -> usize {
        let last = self.slots.len() - 1;
        let mut slot = hash as usize & last;
        while let Some(Some(name)) = self.slots.get(slot)
            && !(name.hash == hash && name.text.eq_ignore_ascii_case(text))
        {
            slot = (slot + 1) & last;
        }
        slot
    }
}
