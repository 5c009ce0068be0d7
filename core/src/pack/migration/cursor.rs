//! Reading the numbers, texts and lists of a bundle.

use alloc::{boxed::Box, vec::Vec};
use core::str::FromStr;

use crate::Timestamp;
use crate::verify::bundle::optional_time;

/// The bytes that are still to be read. Each method gives `None` where they are too few or invalid.
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

impl<'a> Cursor<'a> {
    pub(super) fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    #[inline(never)]
    pub(super) fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub(super) fn one_of<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        choices.get(usize::from(*self.0.split_off_first()?)).copied()
    }

    #[inline(never)]
    pub(super) fn time(&mut self) -> Option<Option<Timestamp>> {
        Some(optional_time(self.array()?.into()))
    }

    /// A count, and that many items of one size.
    #[inline(never)]
    pub(super) fn bytes(&mut self, item_size: usize) -> Option<&'a [u8]> {
        let size = (self.u32()? as usize).checked_mul(item_size)?;
        self.0.split_off(..size)
    }

    #[inline(never)]
    pub(super) fn text(&mut self, is_valid: fn(&str) -> bool) -> Option<Box<str>> {
        core::str::from_utf8(self.bytes(1)?).ok().filter(|text| is_valid(text)).map(Box::from)
    }

    pub(super) fn parsed<T: FromStr>(&mut self) -> Option<T> {
        str::from_utf8(self.bytes(1)?).ok()?.parse().ok()
    }

    #[inline(never)]
    pub(super) fn flag(&mut self) -> Option<bool> {
        self.one_of(&[false, true])
    }

    pub(super) fn numbers<T, const N: usize>(&mut self, decode: impl Fn([u8; N]) -> T) -> Option<Vec<T>> {
        Some(self.bytes(N)?.as_chunks().0.iter().map(|&bytes| decode(bytes)).collect())
    }

    pub(super) fn ascending<T: Ord, const N: usize>(&mut self, decode: impl Fn([u8; N]) -> T) -> Option<Vec<T>> {
        self.numbers(decode).filter(|numbers| numbers.is_sorted_by(|first, second| first < second))
    }

    /// Every item takes at least one byte, so a false count allocates nothing and soon reaches the end of the input.
    pub(super) fn list<T>(&mut self, read_item: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        for _ in 0..self.u32()? {
            items.push(read_item(self)?);
        }
        Some(items)
    }
}
