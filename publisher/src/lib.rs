//! Tools for those who write SAIL documents: advice, comparison, import, renewal, drawing and probing.
//!
//! Section numbers refer to draft-kelley-webbotauth-sail-00. Nothing here does I/O.

#![cfg_attr(not(feature = "typescript"), no_std)]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod addresses;
mod claimed;
mod codes;
mod diff;
mod directory;
mod explore;
mod import;
mod lint;
mod outline;
mod probe;
mod renew;
mod senders;

pub use claimed::claimed_names;
pub use diff::{AddressRange, Change, Diff, Remark, Version, diff, diff_allowing, diff_warning_codes};
pub use directory::{directory_warning_codes, is_directory, lint_directory};
pub use explore::{Analysis, Comparison, Conversion, Exploration, Location, TextKind};
pub use import::{Expiry, Import, ImportError, Target, import_warning_codes, lint_creation_time, lint_list};
pub use lint::{lint, lint_allowing, warning_codes};
pub use outline::{MAX_BLOCKS, MAX_ROWS, Outline, Reasoning, Region, Roll, Senders};
pub use probe::{CacheHeaders, DirectoryProbe, Finding, Grade, Probe, Served};
pub use renew::{RenewError, renew};
