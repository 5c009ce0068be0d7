//! Which site a signature must be for. Without this check, a signature sent to another site could be replayed here.
//!
//! A signer signs the public scheme and authority, which a proxy may hide. The authority comes from `Host` or from the
//! configuration, never from a forwarding header. The scheme may come from `X-Forwarded-Proto`: a client that forges it
//! gains nothing that it would not get by connecting over TLS.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::{fmt, str::FromStr};

use super::message::{Message, split_before, split_url};
use super::report::Fault;
use crate::Space;

/// A host name's 253 characters, a colon and a port.
const MAX_AUTHORITY_LENGTH: usize = 259;

/// An entry of `authorities`.
///
/// | Entry | Takes signatures for |
/// | --- | --- |
/// | `example.com`, `example.com:8443` | That host and port, on requests to it that came over TLS |
/// | `*.example.com` | Likewise, each host below that one |
/// | `https://example.com` | That host, also where a proxy ended TLS and does not say so |
/// | `example.com via app:8080` | That host, also where a proxy rewrote `Host` to `app:8080` |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Authority {
    text: Box<str>,
    /// The public host and port. `*.example.com` is stored as `.example.com`.
    public: String,
    /// Whether the site is public over TLS whatever the front end sees.
    proxied: bool,
    via: Option<String>,
}

impl Authority {
    /// The entry in its normal form, which parses to an equal entry.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Its public host without the port, such as `example.com` or `*.example.com`.
    #[cfg(feature = "compile")]
    pub(crate) fn host_pattern(&self) -> String {
        [if self.public.starts_with('.') { "*" } else { "" }, self.public.split(':').next().unwrap_or_default()]
            .concat()
    }

    /// The entry for `www.` before its host, if that host is a plain domain without it.
    pub fn with_www(&self) -> Option<Self> {
        let host = self.public.split(':').next()?;
        let is_domain = host.contains('.') && host.parse::<core::net::IpAddr>().is_err();
        let lacks_www = !host.starts_with(['.', '[']) && !host.starts_with("www.");
        let text = self.text.replacen(&self.public, &["www.", &self.public].concat(), 1);
        (is_domain && lacks_www).then(|| text.parse().ok())?
    }

    fn covers(&self, authority: &str) -> bool {
        match self.public.as_bytes() {
            public @ [b'.', ..] => authority.as_bytes().ends_with(public),
            public => authority.as_bytes() == public,
        }
    }
}

impl FromStr for Authority {
    type Err = AuthorityError;

    fn from_str(text: &str) -> Result<Self, AuthorityError> {
        let (public, via) = match split_before(text.as_bytes(), b" ") {
            (public, []) => (public, None),
            (public, rest) => {
                let via = rest.strip_prefix(b" via ").and_then(|via| normal(via, Scheme::Http));
                (public, Some(via.ok_or(AuthorityError::Via)?))
            }
        };
        let (public, proxied) = match split_url(public) {
            ([], [], public) => (public, via.is_some()),
            (scheme, public, [] | [b'/']) if Scheme::of(scheme) == Some(Scheme::Https) => (public, true),
            _ => return Err(AuthorityError::Url),
        };
        let below = public.strip_prefix(b"*.");
        let host = normal(below.unwrap_or(public), Scheme::Https).ok_or(AuthorityError::Host)?;
        if below.is_some() && (via.is_some() || !host.as_bytes().contains(&b'.')) {
            return Err(AuthorityError::Wildcard);
        }
        let text = match &via {
            Some(via) => [&host, " via ", via].concat(),
            None => [if proxied { "https://" } else { "" }, below.map_or("", |_| "*."), &host].concat(),
        };
        Ok(Self { text: text.into(), public: [below.map_or("", |_| "."), &host].concat(), proxied, via })
    }
}

/// Why text is not an entry of `authorities`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AuthorityError {
    /// It is not a host.
    Host,
    /// It is a URL with a path, or with a scheme other than `https`.
    Url,
    /// Its wildcard is too wide, or stands before `via`.
    Wildcard,
    /// The text after the host is not `via` and a second host.
    Via,
}

impl fmt::Display for AuthorityError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Host => "write a host in ASCII, such as `example.com`, `example.com:8443` or `*.example.com`",
            Self::Url => "write the host alone, such as `example.com`, with no path and no scheme but `https://`",
            Self::Wildcard => "a wildcard needs a domain of your own, such as `*.example.com`, and takes no `via`",
            Self::Via => {
                "give each host its own entry; where a proxy rewrites `Host`, write `example.com via app:8080`"
            }
        })
    }
}

impl core::error::Error for AuthorityError {}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scheme {
    Https,
    Http,
}

impl Scheme {
    pub(super) fn of(text: &[u8]) -> Option<Self> {
        [Self::Https, Self::Http].into_iter().find(|scheme| text.eq_ignore_ascii_case(scheme.as_str().as_bytes()))
    }

    pub(super) fn as_str(self) -> &'static str {
        if self == Self::Https { "https" } else { "http" }
    }
}

/// Where a signer may have sent the request.
pub(super) struct Site {
    pub(super) scheme: Scheme,
    pub(super) authority: String,
}

/// Step 5. There are several only where a proxy gives several public hosts one `Host`.
pub(super) fn public_sites(message: &Message<'_>, authorities: &[Authority], space: Space) -> Result<Vec<Site>, Fault> {
    let secure = normal(message.authority, Scheme::Https).ok_or(Fault::NoHost)?;
    let plain = normal(message.authority, Scheme::Http).unwrap_or_default();
    let forwarded = message.lines("x-forwarded-proto").next().map(|line| split_before(line, b", ").0);
    let over_tls = [message.scheme, forwarded.unwrap_or_default()].map(Scheme::of).contains(&Some(Scheme::Https));
    let admits_http = space == Space::Example && Scheme::of(message.scheme) == Some(Scheme::Http);

    let mut sites: Vec<Site> = Vec::new();
    let mut lacks_tls = false;
    for entry in authorities {
        let (scheme, authority) = if entry.via.as_ref().is_some_and(|via| *via == plain || *via == secure) {
            (Scheme::Https, &entry.public)
        } else if over_tls || entry.proxied {
            (Scheme::Https, &secure)
        } else {
            (Scheme::Http, &plain)
        };
        if !entry.covers(authority) {
            continue;
        }
        if scheme == Scheme::Http && !admits_http {
            lacks_tls = true;
        } else if !sites.iter().any(|site| site.scheme == scheme && site.authority == *authority) {
            sites.push(Site { scheme, authority: authority.clone() });
        }
    }
    match (sites.is_empty(), lacks_tls) {
        (false, _) => Ok(sites),
        (true, true) => Err(Fault::NotHttps { host: secure }),
        (true, false) => Err(Fault::OtherSite { host: secure }),
    }
}

/// In lower case and without the scheme's default port (RFC 9421, Section 2.2.3). `None` if it is no host and port.
///
/// The test is strict because `other.example/.example.com` must not pass for a host below `example.com`.
pub(super) fn normal(authority: &[u8], scheme: Scheme) -> Option<String> {
    let (is_host, host, port) = if let [b'[', rest @ ..] = authority {
        let address = split_before(rest, b"]").0;
        let (host, port) = authority.split_at_checked(address.len() + 2)?;
        let is_part = |byte: &u8| byte.is_ascii_hexdigit() || matches!(byte, b':' | b'.');
        (!address.is_empty() && address.iter().all(is_part), host, port)
    } else {
        let (host, port) = split_before(authority, b":");
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        (host.split(|&byte| byte == b'.').all(|label| !label.is_empty() && label.iter().all(is_part)), host, port)
    };
    let port = match (port, scheme) {
        (b"" | b":", _) | (b":443", Scheme::Https) | (b":80", Scheme::Http) => &[],
        ([b':', digits @ ..], _) if digits.len() <= 5 && digits.iter().all(u8::is_ascii_digit) => port,
        _ => return None,
    };
    (is_host && authority.len() <= MAX_AUTHORITY_LENGTH)
        .then(|| host.iter().chain(port).map(|byte| char::from(byte.to_ascii_lowercase())).collect())
}
