//! Which host patterns a site may trust. A pattern is unsafe if anyone can get a host name that matches it.

use alloc::string::String;
use core::fmt;

use crate::HostPattern;

const CUSTOMER_DOMAINS: &str = include_str!("customer-domains.txt");

/// Second-level labels under which many countries' registries give out names, as in `co.uk` and `com.br`.
const REGISTRY_LABELS: &str =
    "ac ad biz co com ed edu firm gen go gob gouv gov gr id in ind info ltd me mil name ne net nom or org plc sch";

/// A pattern that anyone could match. `Display` gives the cause and how to fix it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OpenPattern {
    /// Anyone can register a domain that it matches.
    PublicSuffix,
    /// It matches names under this domain, which gives names to its customers.
    CustomerDomain(String),
}

/// Refuses a pattern under which a stranger can get a name that resolves to an address of theirs.
pub fn check_site_pattern(pattern: &HostPattern) -> Result<(), OpenPattern> {
    let text = pattern.as_str();
    // The whole labels that every matching name ends in.
    let fixed = match text.rsplit_once('*') {
        Some((_, after)) => after.split_once('.').map_or("", |(_, fixed)| fixed),
        None => text.trim_start_matches('.'),
    };
    // An exact name, such as `gov.uk`, is safe even if it is a public suffix.
    if is_public_suffix(fixed) && (fixed != text || !text.contains('.')) {
        return Err(OpenPattern::PublicSuffix);
    }
    let reaches = |domain: &&str| is_within(fixed, domain) || (fixed != text && is_within(domain, fixed));
    let lines = CUSTOMER_DOMAINS.lines().filter(|line| !line.starts_with('#'));
    match lines.flat_map(str::split_ascii_whitespace).find(reaches) {
        Some(domain) => Err(OpenPattern::CustomerDomain(domain.into())),
        None => Ok(()),
    }
}

fn is_public_suffix(domain: &str) -> bool {
    domain.split_once('.').is_none_or(|(label, top)| {
        top.len() == 2 && REGISTRY_LABELS.split_ascii_whitespace().any(|known| known == label)
    })
}

fn is_within(name: &str, domain: &str) -> bool {
    name.strip_suffix(domain).is_some_and(|before| before.is_empty() || before.ends_with('.'))
}

impl fmt::Display for OpenPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PublicSuffix => f.write_str(
                "anyone can register a name that matches it; end the pattern with the operator's own domain, \
                 without a `*` in the domain",
            ),
            Self::CustomerDomain(domain) => write!(
                f,
                "any customer can get a name under {domain}; use the operator's own domain, or list its addresses"
            ),
        }
    }
}

impl core::error::Error for OpenPattern {}
