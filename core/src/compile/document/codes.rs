//! The faults that reading a document can find.

use crate::compile::diagnostic::Code;
use crate::compile::toml_reader::TomlCodes;

pub(super) const TOML: TomlCodes = TomlCodes {
    not_utf8: Code::error("not-utf8").section("4.1"),
    syntax: Code::error("toml-syntax").section("4.1"),
    // These two bounds are ours. The draft has none.
    too_deep: Code::error("too-deep"),
    too_many_tables: Code::error("too-many-tables"),
    missing_key: Code::error("missing-key").section("4.3"),
    wrong_type: Code::error("wrong-type").section("4.3"),
    bad_name: Code::error("bad-name").section("4.3.1"),
};

pub(super) const TOO_LARGE: Code = Code::error("too-large").section("4.1");
pub(super) const UNKNOWN_SCHEMA: Code = Code::error("unknown-schema").section("4.3");
pub(super) const NO_EXPIRY: Code = Code::error("no-expiry").section("4.3");
pub(super) const NEGATIVE_EXPIRY: Code = Code::error("negative-expiry").section("4.3");
pub(super) const EXPIRES_BEFORE_MODIFIED: Code = Code::error("expires-before-modified").section("4.3");
pub(super) const DUPLICATE_NAME: Code = Code::error("duplicate-name").section("4.3");
pub(super) const UNKNOWN_SET: Code = Code::error("unknown-set").section("4.3");
pub(super) const BAD_PREFIX: Code = Code::error("bad-prefix").section("4.4.1");
pub(super) const WRONG_FAMILY: Code = Code::error("wrong-family").section("4.4.1");
pub(super) const NOT_PUBLIC: Code = Code::error("not-public").section("4.4.2");

pub(super) const BOTH_EXPIRIES: Code = Code::warning("both-expiries").section("4.3");
pub(super) const EXPIRY_CLAMPED: Code = Code::warning("expiry-clamped").section("4.3");
pub(super) const MISPLACED_KEY: Code = Code::warning("misplaced-key").section("4.3");
pub(super) const MISSPELT_KEY: Code = Code::warning("misspelt-key").section("4.3");

/// The warnings that reading a document can give.
pub const DOCUMENT_WARNINGS: [Code; 4] = [BOTH_EXPIRIES, EXPIRY_CLAMPED, MISPLACED_KEY, MISSPELT_KEY];
