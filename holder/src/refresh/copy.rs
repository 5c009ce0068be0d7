//! A copy as a holder keeps it.

use alloc::{format, string::String, vec::Vec};

use sailcheck_core::{Checked, Config, HeldCopy, Timestamp};

/// A [`HeldCopy`] that owns its bytes, whether they come from a file, a database or KV.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StoredCopy {
    /// See [`HeldCopy::url`].
    pub url: String,
    /// See [`HeldCopy::body`].
    pub body: Vec<u8>,
    /// See [`HeldCopy::received`].
    pub received: Option<Timestamp>,
    /// See [`HeldCopy::doubted`].
    pub doubted: bool,
}

impl StoredCopy {
    /// A copy that is not in doubt.
    pub fn new(url: impl Into<String>, body: Vec<u8>, received: Option<Timestamp>) -> Self {
        Self { url: url.into(), body, received, doubted: false }
    }

    /// [`sailcheck_core::compile`], on stored copies.
    pub fn compile<'a>(
        config: &Config,
        copies: impl IntoIterator<Item = &'a Self>,
        now: Timestamp,
    ) -> Checked<Vec<u8>> {
        let held =
            |copy: &'a Self| HeldCopy { doubted: copy.doubted, ..HeldCopy::new(&copy.url, &copy.body, copy.received) };
        sailcheck_core::compile(config, &copies.into_iter().map(held).collect::<Vec<_>>(), now)
    }
}

/// A warning for the log, if [`Bundle::succession`](sailcheck_core::Bundle::succession) carried any source over.
pub fn carried_note(carried: &[String]) -> Option<String> {
    let (first, others) = carried.split_first()?;
    let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
    Some(format!("there is no usable copy of {first}{more}, so the bundle keeps its previous data until that expires"))
}
