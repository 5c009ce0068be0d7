//! The hosts that a `User-Agent` names.

use alloc::{string::String, vec::Vec};

use url::Url;

use crate::Origin;
use crate::compile::url::{MAX_HOST_LENGTH, MAX_URL_LENGTH, is_host_name};
use crate::pack::site::WELL_KNOWN_PATH;
use crate::verify::claims::syntax::is_separator;

/// The most hosts that are taken from one header. A real one names one or two.
pub const MAX_HOSTS_PER_HEADER: usize = 4;

/// An `http` or `https` URL in a header, whose host is a name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Link<'h> {
    /// The URL as the header writes it. It is a stranger's text, and discovery uses only its host.
    pub url: &'h [u8],
    /// The host, in lower-case ASCII and without a final dot.
    pub host: String,
    /// That host with `https` and port 443, whatever the URL has (Section 9.1).
    pub origin: Origin,
}

/// The first link to each host that a header names, in linear time.
///
/// Other schemes, address literals in any spelling, and names of one label are ignored.
///
/// ```
/// let links = sailcheck_core::links(b"ExampleBot/1.0 (+http://Example.com:8080/bot; http://0x7f.1/)");
/// assert_eq!(links.iter().map(|link| link.origin.as_str()).collect::<Vec<_>>(), ["https://example.com"]);
/// ```
pub fn links(user_agent: &[u8]) -> Vec<Link<'_>> {
    let mut found: Vec<Link<'_>> = Vec::new();
    for link in user_agent.split(|&byte| is_separator(byte)).filter_map(link_in) {
        if found.iter().all(|earlier| earlier.host != link.host) {
            found.push(link);
        }
        if found.len() == MAX_HOSTS_PER_HEADER {
            break;
        }
    }
    found
}

/// Whether one of a page's links leads to a well-known SAIL URI, of any host (Section 3).
///
/// `base` is the target of its `base` element, if it has one.
pub fn links_to_document(page_url: &str, base: Option<&str>, hrefs: &[String]) -> bool {
    let Ok(page) = Url::parse(page_url) else { return false };
    // Each link copies the base, so an endless one would make the work quadratic.
    let base = base.filter(|base| base.len() <= MAX_URL_LENGTH).and_then(|base| page.join(base).ok()).unwrap_or(page);
    let mut targets = hrefs.iter().filter_map(|href| base.join(href).ok());
    targets.any(|url| matches!(url.scheme(), "https" | "http") && url.path() == WELL_KNOWN_PATH)
}

/// Only a word's first URL counts: a later one is part of its path or query.
fn link_in(word: &[u8]) -> Option<Link<'_>> {
    let (before, after) = word.split_at(word.windows(3).position(|window| window == b"://")?);
    let scheme = before.rsplit(|byte| !byte.is_ascii_alphabetic()).next()?;
    if !scheme.eq_ignore_ascii_case(b"http") && !scheme.eq_ignore_ascii_case(b"https") {
        return None;
    }
    let authority = after.get(3..)?.split(|byte| b"/?#\\".contains(byte)).next()?;
    let written = authority.rsplit(|&byte| byte == b'@').next()?.split(|&byte| byte == b':').next()?;
    let host = host_name(core::str::from_utf8(written).ok()?)?;
    Some(Link { url: word.get(before.len() - scheme.len()..)?, origin: host.parse().ok()?, host })
}

fn host_name(written: &str) -> Option<String> {
    // A header is prose, in which a full stop or a quotation mark may follow the URL.
    let written = written.trim_end_matches(|character: char| character.is_ascii_punctuation());
    if written.chars().count() > MAX_HOST_LENGTH {
        return None;
    }
    let url::Host::Domain(name) = url::Host::parse(written).ok()? else { return None };
    let name = name.strip_suffix('.').unwrap_or(&name);
    (name.contains('.') && is_host_name(name)).then(|| name.into())
}
