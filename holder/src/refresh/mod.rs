//! When each source is fetched, and what a fetch changes (Section 5).
//!
//! A holder keeps one [`Record`] for each source, beside its copy. The record says when the source
//! is due and whether a fetched body replaces the copy. [`Run`] drives the records of a whole
//! configuration on a key-value store with a budget, such as Workers KV.

mod addresses;
mod copy;
mod delay;
mod doubt;
mod keys;
mod record;
mod run;
mod stand_in;

pub use copy::{StoredCopy, carried_note};
pub use delay::Jitter;
pub use doubt::Doubt;
pub use record::{Arrival, Record, Validity};
pub use run::{IdleCheck, Limits, NewerState, Note, Publication, Run};
