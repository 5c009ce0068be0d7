//! Identifiers, which are equal where they differ only in ASCII case (Section 4.3.1).

use alloc::{collections::BTreeMap, vec::Vec};
use core::cmp::Ordering;

/// A case-insensitive map from names to numbers. It borrows the names, because a document can have 40,000.
#[derive(Default)]
pub struct NameIndex<'a>(BTreeMap<Key<'a>, u32>);

impl<'a> NameIndex<'a> {
    /// Returns whether the name is new.
    pub fn insert(&mut self, name: &'a str, number: u32) -> bool {
        self.0.insert(Key::of(name), number).is_none()
    }

    /// The number of a name.
    pub fn get(&self, name: &str) -> Option<u32> {
        self.0.get(&Key::of(name)).copied()
    }
}

impl<'a> FromIterator<&'a str> for NameIndex<'a> {
    /// Numbers the names from zero.
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        // By way of a `Vec`, so that the map's sort is compiled once for all iterators.
        let numbered: Vec<_> = names.into_iter().map(Key::of).zip(0..).collect();
        Self(BTreeMap::from_iter(numbered))
    }
}

/// The digest decides nearly every comparison. Names with the same digest only take longer to compare.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key<'a> {
    digest: u64,
    name: Caseless<'a>,
}

impl<'a> Key<'a> {
    fn of(name: &'a str) -> Self {
        let name = Caseless(name);
        Self { digest: name.bytes().fold(0, |digest, byte| digest.wrapping_mul(131).wrapping_add(byte.into())), name }
    }
}

#[derive(Eq)]
struct Caseless<'a>(&'a str);

impl Caseless<'_> {
    fn bytes(&self) -> impl Iterator<Item = u8> {
        self.0.bytes().map(|byte| byte.to_ascii_lowercase())
    }
}

impl PartialEq for Caseless<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(other.0)
    }
}

impl Ord for Caseless<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.bytes().cmp(other.bytes())
    }
}

impl PartialOrd for Caseless<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
