//! The values of a rule's `hosts`, `paths`, `query_keys` and `networks`. Each error says how to fix the value.

use alloc::string::{String, ToString};
use alloc::{boxed::Box, format};

use crate::verify::rules::host;
use crate::{Prefix, parse_prefix};

/// Returns the host pattern in lower case, without a final dot.
pub(crate) fn host(text: &str) -> Result<Box<str>, &'static str> {
    let (wildcard, domain) = text.split_at(if text.starts_with("*.") { 2 } else { 0 });
    let name = host::name(domain.as_bytes()).and_then(|name| str::from_utf8(name).ok());
    match name {
        _ if !text.is_ascii() => Err("write an international name in its `xn--` form"),
        _ if text.contains('/') => Err("write the host alone, such as `example.com`, without a scheme or a path"),
        Some(name) if name == domain.trim_end_matches('.') => Ok([wildcard, name].concat().to_ascii_lowercase().into()),
        Some(_) => Err("leave out the port: a rule applies to every port of its host"),
        None => Err("write a host such as `example.com`, or `*.example.com` for every host below it"),
    }
}

pub(super) fn path(text: &str) -> Result<Box<str>, &'static str> {
    if text.contains('?') {
        Err("a path cannot contain a query; list the query's parameters under `query_keys`")
    } else if !text.starts_with('/') || text.contains('#') {
        Err("write a path that starts with `/`, such as `/api/*` or `/*.pdf`")
    } else if !text.bytes().all(|byte| byte.is_ascii_graphic()) {
        Err("percent-encode the path as it is in requests, such as `%20` for a space")
    } else {
        Ok(text.into())
    }
}

pub(super) fn query_key(text: &str) -> Result<Box<str>, &'static str> {
    let is_odd = |character: char| character.is_control() || "?&=#;%+* ".contains(character);
    match text.is_empty() || text.contains(is_odd) {
        true => Err("write the name of one parameter, such as `sort`, without a value, an escape or a wildcard"),
        false => Ok(text.into()),
    }
}

/// Parses a hand-typed prefix strictly. A typo such as `198.51.100.7/8` would let in millions of addresses.
pub(super) fn network(text: &str) -> Result<Prefix, String> {
    let prefix = parse_prefix(text).map_err(|remedy| remedy.to_string())?;
    let written = text.split('/').next().and_then(|address| address.parse().ok());
    if prefix.first().to_canonical() != prefix.first() {
        Err("write it as IPv4, without `::ffff:`".into())
    } else if written != Some(prefix.first()) {
        Err(format!("it has host bits set; write `{prefix}` if you mean that"))
    } else {
        Ok(prefix)
    }
}
