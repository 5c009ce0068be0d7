//! Lists in a sentence.

use alloc::vec::Vec;
use core::fmt;

/// How many names or ranges a message spells out.
const MAX_LISTED_ITEMS: usize = 3;

/// The first few of some items, for a message: `a`, `a and b`, `a, b and c` or `a, b, c and more`.
pub struct Listed<T>(Vec<T>);

impl<T> Listed<T> {
    /// Takes no more items than it shows.
    pub fn new(items: impl IntoIterator<Item = T>) -> Self {
        Self(items.into_iter().take(MAX_LISTED_ITEMS + 1).collect())
    }
}

impl<T: fmt::Display> fmt::Display for Listed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, item) in self.0.iter().enumerate() {
            match index {
                0 => write!(f, "{item}")?,
                MAX_LISTED_ITEMS => f.write_str(" and more")?,
                _ if index + 1 == self.0.len() => write!(f, " and {item}")?,
                _ => write!(f, ", {item}")?,
            }
        }
        Ok(())
    }
}
