//! What a line gives: a request, or the reason why it gives none.

use std::borrow::Cow;
use std::fmt;

use sailcheck_core::client_address;

use super::{LoggedVerdict, MAX_LINE_LENGTH};
use crate::client::Client;
use crate::words::counted;

/// A request, as a log records it.
#[derive(Debug)]
pub struct Entry<'a> {
    pub format: Format,
    /// Without the format's escapes, and empty if the request had none. `None` if the log leaves it out.
    pub user_agent: Option<Cow<'a, [u8]>>,
    /// Seconds since the Unix epoch.
    pub time: Option<i64>,
    /// The size of the response.
    pub bytes: Option<u64>,
    /// The status of the response.
    pub status: Option<u16>,
    /// `Referer`. Empty if the request had none, or the log leaves it out.
    pub referrer: Cow<'a, [u8]>,
    /// Only the decision log has one.
    pub verdict: Option<Box<LoggedVerdict>>,
    /// The address that the server took as the client's. If it is a list, the last entry counts. Empty if a client may
    /// have forged it.
    pub(super) address: Cow<'a, [u8]>,
    /// `X-Forwarded-For` as the server received it.
    pub(super) forwarded: Cow<'a, [u8]>,
    pub(super) target: Cow<'a, [u8]>,
    /// It may have a port.
    pub(super) host: Cow<'a, [u8]>,
}

impl Entry<'_> {
    /// An entry with only its format set.
    #[inline]
    pub(super) fn new(format: Format) -> Self {
        let empty = || Cow::Borrowed(&b""[..]);
        Self {
            format,
            user_agent: None,
            time: None,
            bytes: None,
            status: None,
            referrer: empty(),
            verdict: None,
            address: empty(),
            forwarded: empty(),
            target: empty(),
            host: empty(),
        }
    }

    /// The client's address, for a server behind that many proxies. It is never one further to the left in
    /// `X-Forwarded-For`, where clients write what they like. Empty if the log does not have it.
    #[inline]
    pub fn client(&self, trusted_hops: usize) -> &[u8] {
        self.chain().nth(trusted_hops).unwrap_or_default()
    }

    /// [`Self::client`], parsed.
    #[inline]
    pub fn read_client(&self, trusted_hops: usize) -> Client {
        match (trusted_hops == 0).then(|| client_address(&self.address)) {
            Some(Some(address)) => Client::Address(address),
            _ => Client::read(self.client(trusted_hops)),
        }
    }

    /// Whether Caddy logged an address that the client could have forged. The entry then has no address.
    #[inline]
    pub fn is_caddy_without_address(&self) -> bool {
        self.format == Format::Caddy && self.address.is_empty()
    }

    fn chain(&self) -> impl Iterator<Item = &[u8]> {
        let lists = [&self.address, &self.forwarded].into_iter();
        lists.flat_map(|list| list.rsplit(|&byte| byte == b',')).map(<[u8]>::trim_ascii)
    }

    /// The path, perhaps with its query. Empty if the log does not have it.
    #[inline]
    pub fn path(&self) -> &[u8] {
        self.absolute_target().map_or(&self.target, |(_, path)| path)
    }

    /// The host, perhaps with its port. Empty if the log does not have it.
    pub fn host(&self) -> &[u8] {
        self.absolute_target().filter(|_| self.host.is_empty()).map_or(&self.host, |(host, _)| host)
    }

    /// The host and the path, where the target is a whole URL.
    #[inline]
    fn absolute_target(&self) -> Option<(&[u8], &[u8])> {
        let absolute = self.target.strip_prefix(b"https://").or_else(|| self.target.strip_prefix(b"http://"))?;
        Some(memchr::memchr(b'/', absolute).map_or((absolute, b"/"), |slash| absolute.split_at(slash)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Combined,
    Common,
    Envoy,
    EnvoyGateway,
    EnvoyExample,
    Istio,
    Alb,
    CloudFront,
    W3c,
    Caddy,
    Cloudflare,
    DecisionLog,
    GoogleCloud,
    Haproxy,
    NginxJson,
    NginxProxyManager,
    Traefik,
    Json,
    Template,
}

impl Format {
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Combined => "combined",
            Self::Common => "common",
            Self::Envoy => "envoy",
            Self::EnvoyGateway => "envoy-gateway",
            Self::EnvoyExample => "envoy-json",
            Self::Istio => "istio",
            Self::Alb => "alb",
            Self::CloudFront => "cloudfront",
            Self::W3c => "w3c",
            Self::Caddy => "caddy",
            Self::Cloudflare => "cloudflare",
            Self::DecisionLog => "decision-log",
            Self::GoogleCloud => "google-cloud",
            Self::Haproxy => "haproxy",
            Self::NginxJson => "nginx-json",
            Self::NginxProxyManager => "nginx-proxy-manager",
            Self::Traefik => "traefik",
            Self::Json => "json",
            Self::Template => "log-format",
        }
    }
}

/// Why a line gives no request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unreadable {
    UnknownFormat,
    TooLong,
    Incomplete,
    AmbiguousClient,
    AmbiguousQuotes,
    NoHeader,
    NoClientColumn,
    WrongColumns,
    TerminalCodes,
    JsonArray,
    InvalidJson,
    UnknownJson,
    NoAddressField,
    NoRequest,
    NoVerdict,
    NotTemplate,
    AmbiguousTemplate,
    /// Not an error: another line records the same request.
    Subrequest,
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UnknownFormat => "it is in none of the known formats: give nginx's log_format as --log-format",
            Self::TooLong => return write!(f, "it is longer than {}", counted(MAX_LINE_LENGTH as u64, "byte")),
            Self::Incomplete => "it is cut short, or lacks a field",
            Self::AmbiguousClient => {
                "it is not clear which field is the client: give nginx's log_format as --log-format"
            }
            Self::AmbiguousQuotes => "its quotes make it unclear which field is the client's address",
            Self::NoHeader => "no #Fields line above it names the columns, and no --log-format does",
            Self::NoClientColumn => "the #Fields line above it has no c-ip",
            Self::WrongColumns => "it does not fit the #Fields line above it",
            Self::TerminalCodes => "it holds a terminal's control codes",
            Self::JsonArray => "it opens a JSON array: convert it to one object per line with `jq -c '.[]'`",
            Self::InvalidJson => "it is not one whole JSON object",
            Self::UnknownJson => {
                "its JSON has no known layout: give --address-field and --user-agent-field, or --log-format"
            }
            Self::NoAddressField => "it lacks the field that --address-field names",
            Self::NoRequest => "it is a message of the server, not an entry of its access log",
            Self::NoVerdict => "it looks like a line of the decision log, but has no valid verdict",
            Self::NotTemplate => "it does not fit --log-format",
            Self::AmbiguousTemplate => "it fits --log-format in several ways, so the client's address is unclear",
            Self::Subrequest => "it repeats the request of another line",
        })
    }
}
