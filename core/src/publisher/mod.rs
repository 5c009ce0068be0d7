//! Tools for those who write documents.

mod lint;

pub use lint::lint;
