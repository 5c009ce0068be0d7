//! The table `[policy]`.

use alloc::string::{String, ToString};
use alloc::{boxed::Box, format, vec, vec::Vec};
use core::ops::Range;

use super::settings::{checked_string, checked_strings};
use super::sources::list_url;
use super::{Selection, SourceUse, Sources, refuse_unknown_keys};
use crate::compile::diagnostic::{Located, Report};
use crate::compile::toml_reader::Table;
use crate::{Authority, Cdn, Prefix, SourceKind, cdns, parse_prefix};

pub(super) const KEYS: &[&str] = &["mode", "exempt_paths", "exempt_tokens", "proxies", "cdns", "authorities"];

/// What happens to a claim that is refuted, or that a rule rejects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mode {
    Observe,
    Enforce,
}

impl Mode {
    /// The table's `mode`, if it is present and valid.
    pub(super) fn read(table: &Table<'_>, report: &mut Report<'_>) -> Option<Self> {
        checked_string(table.get("mode")?, report, |mode| match mode.to_ascii_lowercase().as_str() {
            "observe" => Ok(Self::Observe),
            "enforce" => Ok(Self::Enforce),
            _ => {
                Err("write `observe` to only label requests, or `enforce` to also reject impostors and apply the rules")
            }
        })
    }
}

#[derive(Clone, Debug)]
pub(crate) struct PolicySettings {
    pub(crate) mode: Mode,
    /// The span of `mode`. Empty if the key is missing.
    pub(crate) mode_span: Range<usize>,
    pub(crate) exempt_paths: Vec<Box<str>>,
    pub(crate) exempt_tokens: Vec<Box<str>>,
    pub(crate) proxies: Vec<Prefix>,
    pub(crate) proxy_lists: Vec<Selection>,
    pub(crate) cdns: Vec<Cdn>,
    pub(crate) authorities: Vec<Authority>,
}

impl Default for PolicySettings {
    /// `/robots.txt` is exempt by default, because a crawler that is refused it may treat the whole site as allowed
    /// (RFC 9309).
    fn default() -> Self {
        Self {
            mode: Mode::Observe,
            mode_span: 0..0,
            exempt_paths: vec!["/robots.txt".into()],
            exempt_tokens: Vec::new(),
            proxies: Vec::new(),
            proxy_lists: Vec::new(),
            cdns: cdns(),
            authorities: Vec::new(),
        }
    }
}

impl PolicySettings {
    pub(super) fn read(table: Option<Table<'_>>, sources: &mut Sources, report: &mut Report<'_>) -> Self {
        let mut policy = Self::default();
        let Some(table) = table else { return policy };
        refuse_unknown_keys(&table, KEYS, report);
        policy.mode = Mode::read(&table, report).unwrap_or(policy.mode);
        policy.mode_span = table.get("mode").map(|mode| mode.span()).unwrap_or_default();
        if table.get("exempt_paths").is_some() {
            policy.exempt_paths = checked_strings(&table, "exempt_paths", report, exempt_path);
        }
        policy.exempt_tokens =
            table.items("exempt_tokens", report).filter_map(|item| Some(item.name(report)?.value.into())).collect();
        for item in table.items("proxies", report) {
            if !item.as_str().is_some_and(|text| text.contains("://")) {
                policy.proxies.extend(checked_string(item, report, proxy_prefix));
            } else if let Some(url) = checked_string(item, report, list_url) {
                let url = Located { value: url, span: item.span() };
                policy.proxy_lists.extend(sources.add(url, SourceUse::of(SourceKind::List), report));
            }
        }
        policy.proxy_lists.sort_unstable();
        policy.proxy_lists.dedup();
        if table.get("cdns").is_some() {
            let named = checked_strings(&table, "cdns", report, |name| cdn_name(name, &policy.cdns));
            policy.cdns.retain(|cdn| named.contains(&cdn.name));
        }
        policy.authorities = checked_strings(&table, "authorities", report, str::parse);
        policy
    }
}

fn cdn_name(text: &str, known: &[Cdn]) -> Result<&'static str, String> {
    let mut names = known.iter().map(|cdn| cdn.name);
    let all = names.clone().collect::<Vec<_>>().join("`, `");
    names
        .find(|name| name.eq_ignore_ascii_case(text))
        .ok_or(format!("write one of `{all}`, and put others under `proxies`"))
}

/// An address is compared as IPv4 where it is IPv4-mapped, so a mapped prefix would never match.
fn proxy_prefix(text: &str) -> Result<Prefix, String> {
    match parse_prefix(text) {
        Ok(prefix) if prefix.first().to_canonical() == prefix.first() => Ok(prefix),
        Ok(_) => Err("write it as IPv4, without `::ffff:`".into()),
        Err(remedy) => Err(remedy.to_string()),
    }
}

fn exempt_path(path: &str) -> Result<Box<str>, &'static str> {
    if !path.starts_with('/') || path.contains(['?', '#']) {
        Err("write a path that starts with `/` and has no query")
    } else if !path.bytes().all(|byte| byte.is_ascii_graphic()) {
        Err("percent-encode the path as it is in requests, such as `%20` for a space")
    } else if path.ends_with('*') {
        Err("wildcards do not work in `exempt_paths`; list each path in full")
    } else {
        Ok(path.into())
    }
}
