//! The bundle's hash tables of names. They ignore letter case.
//!
//! A slot holds a name's index plus one, or zero. A name stands in the first free slot from its hash on.

use zerocopy::little_endian::U32;

use super::chunks::each;
use super::mix;
use crate::verify::bundle::records::{Span, Tables};

impl Tables<'_> {
    /// The index of the service with this name.
    #[inline(never)]
    pub(crate) fn service_named(&self, token: &[u8]) -> Option<u32> {
        self.find_name(self.name_slots, token, |index| Some(self.services.get(index)?.name))
    }

    #[inline(never)]
    pub(super) fn is_exempt_token(&self, token: &[u8]) -> bool {
        let name_at = |index| self.policy.exempt_tokens.of(self.strings).get(index).copied();
        self.find_name(self.exempt_token_slots, token, name_at).is_some()
    }

    #[inline(always)]
    pub(crate) fn find_name(
        &self,
        slots: &[U32],
        token: &[u8],
        name_at: impl Fn(usize) -> Option<Span>,
    ) -> Option<u32> {
        for slot in probes(token, slots.len()) {
            let index = slots.get(slot)?.get().checked_sub(1)?;
            let name = name_at(index as usize)?.of(self.text.as_bytes());
            // Most senders spell their name as the configuration does, and that comparison is the faster one.
            if name.len() == token.len() && (name.len() <= 16 && ends(name) == ends(token) || are_alike(name, token)) {
                return Some(index);
            }
        }
        None
    }
}

#[inline(never)]
fn are_alike(name: &[u8], token: &[u8]) -> bool {
    name.eq_ignore_ascii_case(token)
}

/// The slots in which a name may stand, in order. Their count is a power of two.
#[inline(always)]
pub(crate) fn probes(name: &[u8], slot_count: usize) -> impl Iterator<Item = usize> + use<> {
    let add = |hash: u64, word: u64| mix(hash ^ (word | each(0x20)));
    let middle = name.get(8..name.len().saturating_sub(1)).unwrap_or_default().as_chunks().0;
    let hash = middle.iter().fold(0, |hash, &word| add(hash, u64::from_le_bytes(word)));
    let hash = (ends(name).into_iter().fold(hash, add) >> 32) as usize;
    (0..slot_count).map(move |step| hash.wrapping_add(step) & (slot_count - 1))
}

/// The first and the last bytes of a name, which may overlap. They hold all of a name of up to 16 bytes.
#[inline(always)]
fn ends(name: &[u8]) -> [u64; 2] {
    if let Some((&first, &last)) = name.first_chunk().zip(name.last_chunk()) {
        [first, last].map(u64::from_le_bytes)
    } else if let Some((&first, &last)) = name.first_chunk().zip(name.last_chunk()) {
        [first, last].map(|bytes| u32::from_le_bytes(bytes).into())
    } else {
        let byte = |index: usize| name.get(index).map_or(0, |&byte| u64::from(byte));
        [byte(0) << 8 | byte(1), byte(2)]
    }
}
