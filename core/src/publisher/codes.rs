//! The warnings about a valid document, and about a change to one.

use crate::diagnostic::Code;

pub(super) const REFUTED_BY_OLD: Code = Code::warning("refuted-by-old").section("8");
pub(super) const MODIFIED_WITHOUT_CHANGE: Code = Code::warning("modified-without-change").section("4.3");
pub(super) const MODIFIED_NOT_ADVANCED: Code = Code::warning("modified-not-advanced").section("4.3");
pub(super) const TOO_INTRICATE: Code = Code::warning("too-intricate");
