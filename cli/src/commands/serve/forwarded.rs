//! The client's request, as a proxy describes it to `/verify`.

use std::borrow::Cow;
use std::net::IpAddr;

use hyper::header::{HOST, HeaderName, HeaderValue, USER_AGENT};
use hyper::{HeaderMap, Request};
use sailcheck_core::{Message, SIGNATURE_HEADERS, client_address, forwarded_entry};

use super::heads::unescape;
use super::routes::parameter;

const FOR: HeaderName = HeaderName::from_static("x-forwarded-for");
const METHOD: HeaderName = HeaderName::from_static("x-forwarded-method");
const PROTO: HeaderName = HeaderName::from_static("x-forwarded-proto");
const AUTHORITY: HeaderName = HeaderName::from_static("x-forwarded-host");
const URI: HeaderName = HeaderName::from_static("x-forwarded-uri");
const SIGNATURE_NAMES: [HeaderName; 2] =
    [HeaderName::from_static(SIGNATURE_HEADERS[0]), HeaderName::from_static(SIGNATURE_HEADERS[1])];

/// A proxy appends its values after the client's, so every header is read from the right.
pub struct Forwarded<'r> {
    pub form: Form,
    headers: &'r HeaderMap,
    /// How many entries of `X-Forwarded-For` are the site's own proxies. `None` if the number may have come from the
    /// client.
    hops: Option<usize>,
    // These three are still escaped.
    method: &'r [u8],
    host: &'r [u8],
    target: &'r [u8],
}

/// How the proxy asks. This decides which rejections the proxy can pass on to the client.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// The proxy passes on any rejection.
    Plain,
    /// nginx understands only 401 and 403, and discards the body.
    AuthRequest,
    /// Traefik's failover takes 502 and 504 to mean that `serve` is down.
    Failover,
    /// Envoy takes any 5xx to mean that `serve` is down.
    ExtAuthz,
}

/// The error message for a proxy that is set up wrongly.
type Mistake = &'static str;

const BAD_HOPS: Mistake = "hops takes a whole number, as in /verify?hops=1.\n";

impl<'r> Forwarded<'r> {
    /// `None` unless the request is one to `/verify`.
    pub fn of(request: &'r Request<()>) -> Option<Result<Self, Mistake>> {
        let rest = request.uri().path_and_query()?.as_str().strip_prefix("/verify")?;
        if rest.is_empty() || rest.starts_with('?') {
            return Some(Self::from_headers(request));
        }
        match rest.split_at(rest.find('/')?) {
            ("", target) => Some(Self::from_request(request, "0", target)),
            (option, target) => Some(Self::from_request(request, option.strip_prefix(";hops=")?, target)),
        }
    }

    /// `/verify`, where `X-Forwarded-*` describe the request, and the query has the proxy's options.
    fn from_headers(request: &'r Request<()>) -> Result<Self, Mistake> {
        let headers = request.headers();
        // A client may be able to set `form`, but that changes only how it is rejected.
        let form = match parameter(request, "form").as_deref() {
            Some("auth_request") => Form::AuthRequest,
            Some("failover") => Form::Failover,
            _ => Form::Plain,
        };
        let mut forwarded = Self {
            form,
            headers,
            hops: Some(0),
            method: last_entry(headers, METHOD),
            host: after_last_append(last_line(headers, AUTHORITY)),
            target: last_line(headers, URI),
        };
        if let Some(hops) = parameter(request, "hops").filter(|hops| hops != "0") {
            // Caddy passes on the client's query unless its configuration sets one. So ignore `hops` if it came from
            // the client.
            let clients_query = forwarded.target.splitn(2, |&byte| byte == b'?').nth(1);
            let is_clients =
                clients_query.map(unescape) == request.uri().query().map(|query| unescape(query.as_bytes()));
            forwarded.hops = (!is_clients).then(|| hops.parse()).transpose().map_err(|_| BAD_HOPS)?;
        }
        Ok(forwarded)
    }

    /// Reads `/verify/PATH`. The method, `Host` and everything after `/verify` belong to the client's request.
    fn from_request(request: &'r Request<()>, hops: &str, target: &'r str) -> Result<Self, Mistake> {
        Ok(Self {
            form: Form::ExtAuthz,
            headers: request.headers(),
            hops: Some(hops.parse().map_err(|_| BAD_HOPS)?),
            method: request.method().as_str().as_bytes(),
            host: last_line(request.headers(), HOST),
            target: target.as_bytes(),
        })
    }

    pub fn user_agent(&self) -> Cow<'r, [u8]> {
        let mut lines = lines(self.headers, USER_AGENT).map(unescape);
        let first = lines.next().unwrap_or_default();
        lines.fold(first, |mut joined, line| {
            joined.to_mut().extend(b", ".iter().chain(&*line));
            joined
        })
    }

    pub fn client(&self) -> Option<IpAddr> {
        client_address(&unescape(forwarded_entry(lines(self.headers, FOR), self.hops?)?))
    }

    /// Empty if unknown.
    pub fn method(&self) -> Cow<'r, [u8]> {
        unescape(self.method)
    }

    /// The host that the proxy routes by, with any port. Empty if unknown.
    pub fn host(&self) -> Cow<'r, [u8]> {
        unescape(self.host)
    }

    /// The path and the query. Empty if unknown.
    pub fn target(&self) -> Cow<'r, [u8]> {
        unescape(self.target)
    }

    pub fn is_signed(&self) -> bool {
        SIGNATURE_NAMES.iter().any(|name| self.headers.contains_key(name))
    }

    /// Calls `check` with the parts of the request that a signature can cover.
    pub fn with_message(&self, check: impl FnOnce(&Message<'_>)) {
        let (method, authority, target) = (self.method(), self.host(), self.target());
        // Replace `Host`, because the received value may name this server instead of the site.
        let others = self.headers.iter().filter(|(name, _)| **name != HOST);
        let others: Vec<_> =
            others.map(|(name, value)| (unescape(name.as_ref()), unescape(value.as_bytes()))).collect();
        let mut headers: Vec<_> = others.iter().map(|(name, value)| (&**name, &**value)).collect();
        headers.push((b"host", &authority));
        let scheme = last_entry(self.headers, PROTO);
        check(&Message { method: &method, scheme, authority: &authority, target: &target, headers: &headers });
    }
}

/// The last entry of a header. A proxy appends with a comma and a space. A comma without a space may be part of the
/// client's `Host`, which the proxy routes as one name. So `x,example.com` must not be read as `example.com`.
fn after_last_append(line: &[u8]) -> &[u8] {
    line.windows(2).rposition(|pair| pair == b", ").map_or(line, |at| &line[at + 2..])
}

fn lines(headers: &HeaderMap, name: HeaderName) -> impl DoubleEndedIterator<Item = &[u8]> {
    headers.get_all(name).into_iter().map(HeaderValue::as_bytes)
}

fn last_line(headers: &HeaderMap, name: HeaderName) -> &[u8] {
    lines(headers, name).next_back().unwrap_or_default()
}

fn last_entry(headers: &HeaderMap, name: HeaderName) -> &[u8] {
    forwarded_entry(lines(headers, name), 0).unwrap_or_default()
}
