//! Identifiers, which are equal where they differ only in ASCII case (Section 4.3.1).

use alloc::collections::BTreeMap;
use alloc::string::String;

/// A number for each of some names.
#[derive(Default)]
pub(crate) struct Names<'a>(BTreeMap<String, u32>, core::marker::PhantomData<&'a str>);

impl<'a> Names<'a> {
    /// Returns whether the name is new.
    pub(crate) fn insert(&mut self, name: &'a str, number: u32) -> bool {
        self.0.insert(name.to_ascii_lowercase(), number).is_none()
    }

    pub(crate) fn get(&self, name: &str) -> Option<u32> {
        self.0.get(&name.to_ascii_lowercase()).copied()
    }
}
