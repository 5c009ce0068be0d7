//! Which URLs may be fetched. Each is parsed once, and that result is both checked and connected to.

use alloc::string::ToString;
use core::fmt;
use core::net::IpAddr;

use url::{Position, Url};

use super::Resource;
use super::address::test_address;
use crate::pack::site::WELL_KNOWN_PATH;

/// The longest URL, in bytes: what RFC 9110 (Section 4.1) asks every recipient to support.
pub const MAX_URL_LENGTH: usize = 8000;

/// The limits of DNS (RFC 1035, Section 2.3.4), for a name in text form.
pub(crate) const MAX_HOST_LENGTH: usize = 253;
const MAX_LABEL_LENGTH: usize = 63;

/// A URL that passed every rule that needs no name lookup. It has no fragment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckedUrl(Url);

/// The host of a [`CheckedUrl`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host<'a> {
    /// A name to look up, in lower-case ASCII.
    Name(&'a str),
    /// A public address.
    Address(IpAddr),
}

impl CheckedUrl {
    /// Checks an absolute URL. `ports` are those allowed besides the scheme's own.
    pub fn parse(text: &str, resource: Resource, ports: &[u16]) -> Result<Self, Refusal> {
        Self::check(text, None, resource, ports)
    }

    /// Checks a `Location`, which may be relative to this URL.
    pub fn join(&self, location: &str, resource: Resource, ports: &[u16]) -> Result<Self, Refusal> {
        let next = Self::check(location, Some(&self.0), resource, ports)?;
        if resource == Resource::Discovery && next.host() == self.host() {
            return Err(Refusal::NotWellKnown);
        }
        Ok(next)
    }

    fn check(text: &str, base: Option<&Url>, resource: Resource, ports: &[u16]) -> Result<Self, Refusal> {
        if text.len() > MAX_URL_LENGTH {
            return Err(Refusal::TooLong);
        }
        if let Some(character) = text.chars().find(|&c| c.is_control() || c.is_whitespace() || c == '\\') {
            return Err(Refusal::Character(character));
        }
        let mut url = Url::options().base_url(base).parse(text).map_err(|_| Refusal::Malformed)?;
        url.set_fragment(None);
        match (url.scheme(), resource) {
            ("https", _) | ("http", Resource::Page) => {}
            _ => return Err(Refusal::Scheme(resource)),
        }
        check_spelling(text, &url)?;
        let url = Self(url);
        if url.as_str().len() > MAX_URL_LENGTH {
            return Err(Refusal::TooLong);
        }
        match url.host() {
            Host::Address(address) => test_address(address)?,
            Host::Name(name) if is_host_name(name.strip_suffix('.').unwrap_or(name)) => {}
            Host::Name(_) => return Err(Refusal::Malformed),
        }
        match url.0.port() {
            _ if resource == Resource::Discovery && !url.is_well_known() => Err(Refusal::NotWellKnown),
            Some(port) if !ports.contains(&port) => Err(Refusal::Port(port)),
            _ => Ok(url),
        }
    }

    /// Whether it is exactly `https://NAME/.well-known/sail` (Section 9.1).
    fn is_well_known(&self) -> bool {
        let is_named = matches!(self.host(), Host::Name(name) if name.trim_end_matches('.').contains('.'));
        is_named && self.0.port().is_none() && self.path_and_query() == WELL_KNOWN_PATH
    }

    /// The whole of it, in serialized form.
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// Whether its scheme is `https`.
    pub fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }

    /// What to look up, and what the certificate must be for.
    pub fn host(&self) -> Host<'_> {
        match self.0.host() {
            Some(url::Host::Ipv4(address)) => Host::Address(address.into()),
            Some(url::Host::Ipv6(address)) => Host::Address(address.into()),
            _ => Host::Name(self.0.domain().unwrap_or_default()),
        }
    }

    /// The port to connect to.
    pub fn port(&self) -> u16 {
        self.0.port().unwrap_or(if self.is_https() { 443 } else { 80 })
    }

    /// The request's `Host`.
    pub fn authority(&self) -> &str {
        self.0.authority()
    }

    /// The request's target.
    pub fn path_and_query(&self) -> &str {
        &self.0[Position::BeforePath..]
    }
}

impl fmt::Display for CheckedUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Refuses a URL that the parser had to repair or reinterpret, because another parser might read it differently.
fn check_spelling(text: &str, url: &Url) -> Result<(), Refusal> {
    let after_scheme = text.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case(url.scheme()));
    let rest = match after_scheme {
        Some((_, rest)) => rest.strip_prefix("//").ok_or(Refusal::Malformed)?,
        None => match text.strip_prefix("//") {
            Some(rest) => rest,
            // A path: the host is that of a URL which has passed already.
            None => return Ok(()),
        },
    };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    if authority.contains('@') {
        return Err(Refusal::UserInformation);
    }
    let port = url.port_or_known_default().unwrap_or_default().to_string();
    let written = authority.strip_suffix(&port).and_then(|host| host.strip_suffix(':')).unwrap_or(authority);
    let is_plain = match url.host() {
        Some(url::Host::Ipv4(address)) => written.parse() == Ok(address),
        Some(url::Host::Ipv6(address)) => {
            written.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.parse().ok()) == Some(address)
        }
        Some(url::Host::Domain(name)) => {
            // Only ASCII letters may differ in case: the tables for the others would be 7 KB of the full build.
            written.eq_ignore_ascii_case(name) || written.eq_ignore_ascii_case(&url::quirks::domain_to_unicode(name))
        }
        None => false,
    };
    if is_plain { Ok(()) } else { Err(Refusal::Spelling) }
}

/// Whether DNS can hold the name, and a resolver has no other way to read it.
pub(crate) fn is_host_name(name: &str) -> bool {
    let is_label = |label: &str| {
        (1..=MAX_LABEL_LENGTH).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
    };
    name.len() <= MAX_HOST_LENGTH && name.split('.').all(is_label)
}

/// The rule that a URL or an address breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// It is longer than [`MAX_URL_LENGTH`].
    TooLong,
    /// It holds white space, a control character or a backslash.
    Character(char),
    /// It is not a URL with a valid host.
    Malformed,
    /// Its scheme is not allowed for this resource.
    Scheme(Resource),
    /// It has a user or a password.
    UserInformation,
    /// Its host or port is in a form that parsers read differently, such as octal.
    Spelling,
    /// Its port is neither the scheme's own nor listed.
    Port(u16),
    /// Discovery would leave the well-known path on a named host (Section 9.1).
    NotWellKnown,
    /// The address is outside the permitted space (Section 4.4.2).
    NotPublic(IpAddr),
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TooLong => write!(f, "a URL may have {MAX_URL_LENGTH} bytes at most"),
            Self::Character(character) => {
                write!(f, "a URL may not contain U+{:04X}; remove or percent-encode it", u32::from(character))
            }
            Self::Malformed => f.write_str("this is not a whole URL with a valid host, such as `https://example.com/`"),
            Self::Scheme(Resource::Page) => f.write_str("a page is fetched only over `https` or `http`"),
            Self::Scheme(resource) => write!(f, "a {} is fetched only over `https`", resource.noun()),
            Self::UserInformation => f.write_str("a URL may not contain a user name or a password"),
            Self::Spelling => f.write_str(
                "parsers read this host or port in different ways; write a plain name, or an address in its usual form",
            ),
            Self::Port(port) => write!(f, "port {port} is not allowed unless `fetch.ports` lists it"),
            Self::NotWellKnown => {
                write!(f, "discovery goes only to {WELL_KNOWN_PATH} on port 443 of another named host (Section 9.1)")
            }
            Self::NotPublic(address) => super::address::write_refusal(f, address),
        }
    }
}

impl core::error::Error for Refusal {}
