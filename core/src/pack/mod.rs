//! Writes a bundle. Whatever does not depend on the request is worked out here, once.
//!
//! The compiler describes a [`Site`](site::Site), and so does the migration of an older bundle. No request runs this
//! code, but every front end has it, to open older bundles and to carry sources over. Its small helpers are not
//! inlined, since speed does not matter here, and each copy would add to the WebAssembly module.

pub(crate) mod addresses;
pub(crate) mod migration;
mod patterns;
mod plans;
pub(crate) mod robots;
pub(crate) mod rule;
mod rule_index;
pub(crate) mod site;
pub(crate) mod succession;
mod writer;

use alloc::collections::BTreeSet;

pub(crate) use writer::write;

/// Inserts one by one. `collect` would bring a sorting routine for each type of item into every front end.
#[inline(never)]
fn set_of<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeSet<T> {
    let mut set = BTreeSet::new();
    set.extend(items);
    set
}
