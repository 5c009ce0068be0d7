//! The well-known CDNs. A site behind a CDN sees the CDN's proxies instead of the clients.

use alloc::vec::Vec;

use crate::{Prefix, parse_prefix};

/// A CDN's proxies.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cdn {
    /// The name used in `cdns` in the configuration.
    pub name: &'static str,
    /// The networks from which the CDN connects to a site's server.
    pub prefixes: Vec<Prefix>,
}

/// The CDNs that this release knows.
pub fn cdns() -> Vec<Cdn> {
    let mut cdns: Vec<Cdn> = Vec::new();
    for word in include_str!("cdns.txt").lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace) {
        match (parse_prefix(word), cdns.last_mut()) {
            (Ok(prefix), Some(cdn)) => cdn.prefixes.push(prefix),
            _ => cdns.push(Cdn { name: word, prefixes: Vec::new() }),
        }
    }
    cdns
}
