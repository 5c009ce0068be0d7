//! Tools for those who write documents.

mod codes;
mod diff;
mod lint;
mod senders;

pub use diff::{AddressRange, Change, Diff, Version, diff};
pub use lint::{lint, lint_allowing, warning_codes};
