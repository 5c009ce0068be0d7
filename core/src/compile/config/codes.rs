//! The faults that reading the configuration can find.

use crate::compile::diagnostic::Code;
use crate::compile::toml_reader::TomlCodes;

const SYNTAX: Code = Code::error("config-syntax");

pub(super) const TOML: TomlCodes = TomlCodes {
    not_utf8: SYNTAX,
    syntax: SYNTAX,
    too_deep: SYNTAX,
    too_many_tables: SYNTAX,
    missing_key: MISSING_KEY,
    wrong_type: BAD_VALUE,
    bad_name: BAD_VALUE,
};

pub(super) const TOO_LARGE: Code = Code::error("config-too-large");
pub(super) const UNKNOWN_KEY: Code = Code::error("config-unknown-key");
pub(super) const MISSING_KEY: Code = Code::error("config-missing-key");
pub(super) const BAD_VALUE: Code = Code::error("config-bad-value");
pub(super) const PINNED_TWICE: Code = Code::error("config-pinned-twice").section("6");
pub(super) const SOURCE_CONFLICT: Code = Code::error("config-source-conflict");
pub(super) const TOO_MANY: Code = Code::error("config-too-many");
pub(super) const UNKNOWN_NAME: Code = Code::error("config-unknown-name");

pub(super) const RETIRED_NAME: Code = Code::warning("config-retired-name");
pub(super) const NO_EFFECT: Code = Code::warning("config-no-effect");
pub(super) const LIMITS_SEARCH: Code = Code::warning("config-limits-search");
pub(super) const NOT_FETCHABLE: Code = Code::warning("config-not-fetchable");
pub(super) const NOT_EXHAUSTIVE: Code = Code::warning("config-not-exhaustive");
