//! The bundle's hash tables of names and of exempt tokens. They ignore letter case.
//!
//! A slot holds a name's index plus one, or zero. A name stands in the first free slot from its hash on.

use zerocopy::little_endian::U32;

use super::chunks::{self, each};
use super::mix;
use crate::verify::bundle::records::{Span, Tables};

impl Tables<'_> {
    /// The index of the service with this name.
    #[inline]
    pub(crate) fn service_named(&self, token: &[u8]) -> Option<u32> {
        self.find_name(self.name_slots, token, |index| Some(self.services.get(index)?.name))
    }

    #[inline]
    pub(super) fn is_exempt_token(&self, token: &[u8]) -> bool {
        let name_at = |index| self.policy.exempt_tokens.of(self.strings).get(index).copied();
        !self.exempt_token_slots.is_empty() && self.find_name(self.exempt_token_slots, token, name_at).is_some()
    }

    pub(crate) fn find_name(
        &self,
        slots: &[U32],
        token: &[u8],
        name_at: impl Fn(usize) -> Option<Span>,
    ) -> Option<u32> {
        let mut indexes = probes(token, slots.len()).map_while(|slot| slots.get(slot)?.get().checked_sub(1));
        indexes.find(|&index| {
            let name = name_at(index as usize).unwrap_or_default().of(self.text.as_bytes());
            // Most senders spell their name as the configuration does, and that comparison is the faster one.
            name == token || name.eq_ignore_ascii_case(token)
        })
    }
}

/// The slots in which a name may stand, in order. Their count is a power of two.
#[inline]
pub(crate) fn probes(name: &[u8], slot_count: usize) -> impl Iterator<Item = usize> + use<> {
    let words = (0..name.len()).step_by(8).map(|at| chunks::word(name, at) | each(0x20));
    let hash = (words.fold(0, |hash, word| mix(hash ^ word)) >> 32) as usize;
    (0..slot_count).map(move |step| hash.wrapping_add(step) & (slot_count - 1))
}
