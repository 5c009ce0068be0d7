//! Reads TOML into typed values that keep their spans. Documents and the configuration both use it.

mod bare;
mod nesting;
pub(crate) mod suggest;
mod syntax;

use alloc::string::ToString;
use core::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Timestamp;
use crate::compile::diagnostic::{Code, Located, Quoted, Report};
use crate::verify::claims::syntax::{MAX_NAME_LENGTH, is_name, is_token_byte};
use nesting::{Excess, MAX_DEPTH, MAX_TABLES};

/// The codes under which one kind of file reports the faults that any TOML can have.
pub(crate) struct TomlCodes {
    pub(crate) not_utf8: Code,
    pub(crate) syntax: Code,
    pub(crate) too_deep: Code,
    pub(crate) too_many_tables: Code,
    pub(crate) missing_key: Code,
    pub(crate) wrong_type: Code,
    pub(crate) bad_name: Code,
}

/// Parses the report's input. After a syntax error nothing is returned: what follows it is a guess.
pub(crate) fn parse<'t>(report: &mut Report<'t>, toml_codes: &TomlCodes) -> Option<DeTable<'t>> {
    let text = report.text(toml_codes.not_utf8)?;
    let checked = if nesting::is_plainly_within_bounds(text) { Ok(()) } else { nesting::measure(text) };
    match checked.map(|()| DeTable::parse(text)) {
        Ok(Ok(root)) => return Some(root.into_inner()),
        Ok(Err(error)) => syntax::report(report, toml_codes.syntax, text, error),
        Err(Excess::Depth(span)) => {
            let message = format_args!("tables and arrays nest more than {MAX_DEPTH} deep; flatten them");
            report.add(toml_codes.too_deep, &span, message);
        }
        Err(Excess::Tables(span)) => {
            let message = format_args!("there are more than {MAX_TABLES} tables; remove unknown keys");
            report.add(toml_codes.too_many_tables, &span, message);
        }
    }
    None
}

/// A table, and the span to report if a key is missing from it.
#[derive(Clone)]
pub(crate) struct Table<'a> {
    entries: &'a DeTable<'a>,
    pub(crate) span: Range<usize>,
    toml_codes: &'static TomlCodes,
}

impl<'a> Table<'a> {
    pub(crate) fn root(entries: &'a DeTable<'a>, toml_codes: &'static TomlCodes) -> Self {
        Self { entries, span: 0..0, toml_codes }
    }

    pub(crate) fn get(&self, key: &'static str) -> Option<Value<'a>> {
        self.entries.get(key).map(|value| Value { key, value, toml_codes: self.toml_codes })
    }

    /// Reports the key if it is missing, with an example of its value.
    pub(crate) fn require(&self, key: &'static str, example: &str, report: &mut Report<'_>) -> Option<Value<'a>> {
        let value = self.get(key);
        if value.is_none() {
            report.add(
                self.toml_codes.missing_key,
                &self.span,
                format_args!("`{key}` is missing; add a line such as `{key} = {example}`"),
            );
        }
        value
    }

    /// A boolean that is false unless set.
    pub(crate) fn flag(&self, key: &'static str, report: &mut Report<'_>) -> bool {
        self.get(key)
            .and_then(|value| value.expect_kind(bare::FLAG, report, DeValue::as_bool))
            .is_some_and(|flag| flag.value)
    }

    /// The elements of an array that is empty unless set.
    pub(crate) fn items(
        &self,
        key: &'static str,
        report: &mut Report<'_>,
    ) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let toml_codes = self.toml_codes;
        let array = self.get(key).and_then(|value| {
            value.expect_kind("an array, written `[…]` or as `[[tables]]`", report, DeValue::as_array)
        });
        array.map_or(&[][..], |array| array.value).iter().map(move |value| Value { key, value, toml_codes })
    }

    /// The entries of a table whose keys the user chooses. Messages call each value `key`.
    pub(crate) fn entries(&self, key: &'static str) -> impl Iterator<Item = (Located<&'a str>, Value<'a>)> + use<'a> {
        let toml_codes = self.toml_codes;
        self.keys().zip(self.entries.values().map(move |value| Value { key, value, toml_codes }))
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = Located<&'a str>> + use<'a> {
        self.entries.keys().map(|key| Located { value: key.get_ref().as_ref(), span: key.span() })
    }
}

/// The value of a key, or an element of it. Each method reports a value of another type.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    key: &'static str,
    value: &'a Spanned<DeValue<'a>>,
    toml_codes: &'static TomlCodes,
}

impl<'a> Value<'a> {
    pub(crate) fn span(self) -> Range<usize> {
        self.value.span()
    }

    /// The string, if it is one. Reports nothing.
    pub(crate) fn as_str(self) -> Option<&'a str> {
        self.value.get_ref().as_str()
    }

    pub(crate) fn is_array(self) -> bool {
        self.value.get_ref().is_array()
    }

    pub(crate) fn is_empty_array(self) -> bool {
        self.value.get_ref().as_array().is_some_and(|array| array.is_empty())
    }

    pub(crate) fn string(self, report: &mut Report<'_>) -> Option<Located<&'a str>> {
        self.expect_kind("a string in quotes", report, DeValue::as_str)
    }

    pub(crate) fn integer(self, report: &mut Report<'_>) -> Option<Located<i64>> {
        self.expect_kind(bare::kind_of(self.key).unwrap_or(bare::INTEGER), report, |value| {
            let integer = value.as_integer()?;
            i64::from_str_radix(integer.as_str(), integer.radix()).ok()
        })
    }

    pub(crate) fn table(self, report: &mut Report<'_>) -> Option<Table<'a>> {
        let table = self.expect_kind("a table", report, DeValue::as_table)?;
        Some(Table { entries: table.value, span: table.span, toml_codes: self.toml_codes })
    }

    /// An offset date-time (Section 4.1).
    pub(crate) fn timestamp(self, report: &mut Report<'_>) -> Option<Located<Timestamp>> {
        self.expect_kind(bare::TIME, report, |value| {
            let mut datetime = *value.as_datetime()?;
            // TOML may leave the seconds out, and RFC 3339 knows a leap second only at a month's end.
            let second = &mut datetime.time.as_mut()?.second;
            *second = Some(second.unwrap_or(0).min(59));
            datetime.to_string().parse().ok()
        })
    }

    /// An identifier (Section 4.3.1).
    pub(crate) fn name(self, report: &mut Report<'_>) -> Option<Located<&'a str>> {
        let name = self.string(report)?;
        if is_name(name.value) {
            return Some(name);
        }
        let (code, quoted) = (self.toml_codes.bad_name, Quoted(name.value));
        match name.value.chars().find(|&character| !u8::try_from(character).is_ok_and(is_token_byte)) {
            Some(character) => report.add(
                code,
                &name.span,
                format_args!(
                    "the name {quoted} contains {character:?}; use only ASCII letters, digits and !#$%&'*+-.^_`|~"
                ),
            ),
            None => report.add(
                code,
                &name.span,
                format_args!("the name {quoted} has {} characters; use 1 to {MAX_NAME_LENGTH}", name.value.len()),
            ),
        }
        None
    }

    fn expect_kind<T>(
        self,
        kind: &str,
        report: &mut Report<'_>,
        convert: impl FnOnce(&'a DeValue<'a>) -> Option<T>,
    ) -> Option<Located<T>> {
        let (key, span) = (self.key, self.span());
        let value = convert(self.value.get_ref());
        if value.is_none() {
            let found = self.value.get_ref().type_str();
            report.add(
                self.toml_codes.wrong_type,
                &span,
                format_args!("`{key}` cannot take this {found}; write {kind}"),
            );
        }
        Some(Located { value: value?, span })
    }
}
