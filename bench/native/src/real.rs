//! The real headers and lists, read from `shared/` beside the checkout.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::net::IpAddr;
use std::path::Path;

use anyhow::Context;
use ipnet::IpNet;
use sailcheck_core::Space;

pub struct RealData {
    pub browsers: Vec<String>,
    pub crawlers: Vec<String>,
    /// The files, by the URL that they were published at.
    pub published: BTreeMap<String, String>,
    /// The distinct prefixes of all of them.
    pub prefixes: Vec<IpNet>,
}

impl RealData {
    pub fn read() -> anyhow::Result<Self> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data");
        let read = |name: &str| {
            fs::read_to_string(folder.join(name)).with_context(|| format!("the benchmarks need ../shared/data/{name}"))
        };
        // Every runtime hands a header of printable ASCII on unchanged.
        let headers = |text: String| {
            let plain = text.lines().map(str::trim).filter(|line| line.bytes().all(|byte| matches!(byte, b' '..=b'~')));
            plain.map(String::from).collect()
        };
        let mut published = BTreeMap::new();
        for row in read("SOURCES.md")?.lines() {
            let cells: Vec<&str> = row.split('|').map(|cell| cell.trim_matches([' ', '`'])).collect();
            if let [_, file, _, url, ..] = cells[..]
                && (file.starts_with("ip-lists/") || file == "sail/claude.com.toml")
            {
                published.insert(url.to_owned(), read(file)?);
            }
        }
        let prefixes: BTreeSet<IpNet> = published.values().flat_map(|text| prefixes_in(text)).collect();
        Ok(Self {
            browsers: headers(read("user-agents/browsers.txt")?),
            crawlers: headers(read("user-agents/bots.txt")?),
            published,
            prefixes: prefixes.into_iter().collect(),
        })
    }
}

/// Whatever in a text looks like a public prefix.
pub fn prefixes_in(text: &str) -> impl Iterator<Item = IpNet> {
    let words = text.split(|c: char| !c.is_ascii_hexdigit() && !".:/".contains(c));
    let prefixes = words.filter_map(|word| word.parse().ok().or_else(|| word.parse::<IpAddr>().ok().map(IpNet::from)));
    prefixes.map(|prefix: IpNet| prefix.trunc()).filter(|prefix| Space::Public.holds_client(prefix.addr()))
}

/// The longest runs of RFC 9110's token characters.
pub fn tokens(header: &str) -> impl Iterator<Item = &str> {
    header.split(|c: char| !u8::try_from(c).is_ok_and(is_token_byte)).filter(|token| !token.is_empty())
}

pub fn is_token_byte(byte: u8) -> bool {
    matches!(byte, b'0'..=b'9' | b'A'..=b'Z' | b'^'..=b'z' | b'!' | b'#'..=b'\'' | b'*' | b'+' | b'-' | b'.' | b'|' | b'~')
}
