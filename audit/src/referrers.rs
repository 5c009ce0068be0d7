//! Which operator's product sent a visitor.

use foldhash::HashMap;
use memchr::{memchr, memmem};
use sailcheck_core::referrers;

/// No host in the catalogue is longer.
const MAX_HOST_LENGTH: usize = 48;

const SIEVE_SIZE: usize = 4096;

const UTM_SOURCE: &[u8] = b"utm_source=";

pub struct Referrers {
    /// The operators, in the order of the catalogue.
    pub origins: Vec<String>,
    /// Each of these leads to an index in `origins`.
    hosts: HashMap<Vec<u8>, usize>,
    /// Names under any country's domain, each with its dot, such as `google.`.
    in_any_country: Vec<(Vec<u8>, usize)>,
    utm_sources: HashMap<Vec<u8>, usize>,
    /// A filter on the hash of a host's first three bytes. It rules out nearly every other referrer cheaply.
    sieve: [bool; SIEVE_SIZE],
    utm_source: memmem::Finder<'static>,
}

fn sieve_index(host: &[u8]) -> usize {
    host.first_chunk()
        .map_or(0, |&[a, b, c]| (usize::from(a) * 961 + usize::from(b) * 31 + usize::from(c)) % SIEVE_SIZE)
}

impl Referrers {
    pub fn new() -> Self {
        let (origins, hosts, in_any_country, utm_sources) = Default::default();
        let mut this = Self {
            origins,
            hosts,
            in_any_country,
            utm_sources,
            sieve: [false; SIEVE_SIZE],
            utm_source: memmem::Finder::new(UTM_SOURCE),
        };
        for (index, referrer) in referrers().into_iter().enumerate() {
            this.origins.push(referrer.origin);
            this.utm_sources.extend(referrer.utm_sources.into_iter().map(|name| (name.into_bytes(), index)));
            for host in referrer.hosts {
                this.sieve[sieve_index(host.as_bytes())] = true;
                match host.strip_suffix('*') {
                    Some(name) => this.in_any_country.push((name.into(), index)),
                    None => _ = this.hosts.insert(host.into_bytes(), index),
                }
            }
        }
        this
    }

    /// The operator's index in [`Self::origins`].
    #[inline]
    pub fn sender(&self, referrer: &[u8], target: &[u8]) -> Option<usize> {
        self.by_referrer(referrer).or_else(|| self.by_utm_source(target))
    }

    #[inline]
    fn by_referrer(&self, url: &[u8]) -> Option<usize> {
        let rest = url.strip_prefix(b"https://").or_else(|| url.strip_prefix(b"http://"));
        let rest = rest.or_else(|| url.strip_prefix(b"android-app://"))?;
        if !self.sieve[sieve_index(rest.strip_prefix(b"www.").unwrap_or(rest))] {
            return None;
        }
        // Browsers write the host in lower case.
        self.by_host(&rest[..memchr(b'/', rest).unwrap_or(rest.len())])
    }

    fn by_utm_source(&self, target: &[u8]) -> Option<usize> {
        let query = &target[memchr(b'?', target)?..];
        let start = self.utm_source.find_iter(query).find(|&start| matches!(query[..start], [.., b'?' | b'&']))?;
        let value = query[start + UTM_SOURCE.len()..].split(|&byte| byte == b'&').next()?;
        let value = (value.len() <= MAX_HOST_LENGTH).then(|| value.to_ascii_lowercase())?;
        self.utm_sources.get(&value).copied().or_else(|| self.by_host(&value))
    }

    fn by_host(&self, host: &[u8]) -> Option<usize> {
        let host = host.strip_prefix(b"www.").unwrap_or(host);
        let in_a_country = |(name, index): &(Vec<u8>, usize)| {
            let domain = host.strip_prefix(&name[..])?;
            let country = domain.strip_prefix(b"co.").or_else(|| domain.strip_prefix(b"com.")).unwrap_or(domain);
            (domain == b"com" || country.len() == 2).then_some(*index)
        };
        self.hosts.get(host).copied().or_else(|| self.in_any_country.iter().find_map(in_a_country))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_operators_own_hosts_count() {
        let referrers = Referrers::new();
        for (referrer, target, origin) in [
            ("https://chatgpt.com/", "/", "https://openai.com"),
            ("", "/a?x=1&utm_source=ChatGPT.com&y", "https://openai.com"),
            ("https://t.example/", "/a?utm_source=perplexity", "https://www.perplexity.ai"),
            ("https://www.google.co.uk/search?q=a", "/", "https://www.google.com"),
            ("https://www.google.de", "/", "https://www.google.com"),
            ("android-app://com.google.android.googlequicksearchbox/", "/", "https://www.google.com"),
            ("https://copilot.microsoft.com/", "/", "https://www.bing.com"),
            ("https://mail.google.com/", "/", ""),
            ("https://google.example.com/", "/", ""),
            ("https://chatgpt.com.example/", "/", ""),
            ("https://example.com/?utm_source=chatgpt.com", "/style.css", ""),
            ("", "/?not_utm_source=chatgpt.com", ""),
        ] {
            let found = referrers.sender(referrer.as_bytes(), target.as_bytes());
            assert_eq!(found.map_or("", |index| &referrers.origins[index]), origin, "{referrer} {target}");
        }
    }
}
