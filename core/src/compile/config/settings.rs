//! The tables `[dns]` and `[fetch]`.

use alloc::{string::String, vec::Vec};

use url::Url;

use super::{codes, refuse_unknown_keys};
use crate::compile::diagnostic::{Quoted, Report};
use crate::compile::toml_reader::{Table, Value};

/// The longest DNS wait. After a longer wait the client has given up, and a proxy in front would time out.
const MAX_WAIT_MS: u32 = 5000;

#[derive(Clone, Debug)]
pub(crate) struct DnsSettings {
    pub(crate) enabled: bool,
    pub(crate) wait_ms: u32,
}

impl Default for DnsSettings {
    fn default() -> Self {
        Self { enabled: true, wait_ms: 500 }
    }
}

impl DnsSettings {
    pub(super) fn read(table: Option<Table<'_>>, report: &mut Report<'_>) -> Self {
        let mut settings = Self::default();
        let Some(table) = table else { return settings };
        refuse_unknown_keys(&table, &["enabled", "wait_ms"], report);
        settings.enabled = table.get("enabled").is_none() || table.flag("enabled", report);
        if let Some(wait) = table.get("wait_ms").and_then(|value| value.integer(report)) {
            match u32::try_from(wait.value) {
                Ok(wait_ms @ ..=MAX_WAIT_MS) => settings.wait_ms = wait_ms,
                _ => report.add(codes::BAD_VALUE, &wait.span, format_args!("write 0 to {MAX_WAIT_MS} milliseconds")),
            }
        }
        settings
    }
}

/// The `[fetch]` table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FetchSettings {
    /// The ports that are allowed besides the scheme's own.
    pub ports: Vec<u16>,
    /// The `http` URL of a proxy to tunnel through.
    pub proxy: Option<String>,
}

impl FetchSettings {
    pub(super) fn read(table: Option<Table<'_>>, report: &mut Report<'_>) -> Self {
        let Some(table) = table else { return Self::default() };
        refuse_unknown_keys(&table, &["ports", "proxy"], report);
        Self {
            ports: table.items("ports", report).filter_map(|item| port(item, report)).collect(),
            proxy: table.get("proxy").and_then(|value| checked_string(value, report, proxy)),
        }
    }
}

fn port(item: Value<'_>, report: &mut Report<'_>) -> Option<u16> {
    let number = item.integer(report)?;
    let port = u16::try_from(number.value).ok().filter(|&port| port != 0);
    if port.is_none() {
        report.add(codes::BAD_VALUE, &number.span, format_args!("{} is not a port; write 1 to 65535", number.value));
    }
    port
}

fn proxy(text: &str) -> Result<String, &'static str> {
    let url = Url::parse(text)
        .ok()
        .filter(|url| url.scheme() == "http" && url.path() == "/" && !url.as_str().contains(['@', '?', '#']));
    url.map(String::from).ok_or("write a proxy as `http://host:port`, without a user or a path")
}

/// Reads a string and converts it. The conversion's error must say how to fix the value.
pub(super) fn checked_string<T, E: core::fmt::Display>(
    value: Value<'_>,
    report: &mut Report<'_>,
    convert: impl FnOnce(&str) -> Result<T, E>,
) -> Option<T> {
    let text = value.string(report)?;
    let converted = convert(text.value).map_err(|remedy| {
        report.add(codes::BAD_VALUE, &text.span, format_args!("{} cannot be used here; {remedy}", Quoted(text.value)));
    });
    converted.ok()
}

/// The same for each item of an array.
pub(super) fn checked_strings<T, E: core::fmt::Display>(
    table: &Table<'_>,
    key: &'static str,
    report: &mut Report<'_>,
    convert: impl Fn(&str) -> Result<T, E>,
) -> Vec<T> {
    table.items(key, report).filter_map(|item| checked_string(item, report, &convert)).collect()
}
