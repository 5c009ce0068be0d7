//! nginx's `log_format`, as the user has it: text, and `$variables` between.

mod fit;

use std::str::FromStr;
use std::{error, fmt, mem};

use super::scan::{self, or_empty};
use super::{Entry, Format, Unreadable, times};

/// Far more than any real format has. It bounds the depth of the search.
const MAX_VARIABLES: usize = 200;

/// What Nginx Proxy Manager's two formats have in common.
const PROXY_MANAGER: &str = r#"[$time_local] $status - $request_method $scheme $host "$request_uri" [Client $remote_addr] [Length $body_bytes_sent] [$gzip] "$http_user_agent" "$http_referer""#;

/// The variables that a request is read from. Of several for one purpose, the earliest here counts.
const PURPOSES: [&[&str]; 10] = [
    &["remote_addr", "realip_remote_addr", "proxy_protocol_addr"],
    &["http_x_forwarded_for", "proxy_add_x_forwarded_for"],
    &["http_user_agent"],
    &["request_uri", "request", "uri", "document_uri"],
    &["time_iso8601", "time_local", "msec"],
    &["body_bytes_sent", "bytes_sent"],
    &["status"],
    &["host", "http_host", "server_name"],
    &["http_referer"],
    &["args", "query_string"],
];
const ADDRESS: usize = 0;
const FORWARDED: usize = 1;
const USER_AGENT: usize = 2;
const TARGET: usize = 3;

/// A line's value for each of [`PURPOSES`].
type Values<'a> = [Option<&'a [u8]>; PURPOSES.len()];

/// A `log_format` of nginx. Parse it from the format's text, or from the whole directive with its quotes.
#[derive(Clone, Debug, Default)]
pub struct LogFormat {
    /// The text before the first variable.
    start: Vec<u8>,
    variables: Vec<Variable>,
    /// Whether values have backslash escapes, as they do without `escape=none`.
    is_escaped: bool,
}

#[derive(Clone, Debug)]
struct Variable {
    name: String,
    shape: Shape,
    /// An index into [`PURPOSES`].
    purpose: Option<usize>,
    /// The text up to the next variable.
    after: Vec<u8>,
}

/// What a value can look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    /// Up to the next quote that is not escaped.
    Quoted,
    Address,
    Number,
    /// With exactly that many spaces.
    Words(u8),
    /// A value for each upstream server, as in `502, 200 : 200`.
    Upstreams,
    /// Whatever a client sent.
    Free,
}

/// Why text is not a usable `log_format`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LogFormatError {
    /// A quote or a brace is not closed.
    Unclosed(char),
    /// It has no variable for the client's address.
    NoAddress,
    /// It has no `$http_user_agent`.
    NoUserAgent,
    /// It has more variables than the limit.
    TooLong,
}

impl fmt::Display for LogFormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unclosed(mark) => write!(f, "a {mark} is not closed"),
            Self::NoAddress => f.write_str(
                "it has no $remote_addr. Use nginx's variables, inside single quotes so that the shell keeps them",
            ),
            Self::NoUserAgent => f.write_str("it has no $http_user_agent, which is needed to recognise crawlers"),
            Self::TooLong => write!(f, "it has more than {MAX_VARIABLES} variables"),
        }
    }
}

impl error::Error for LogFormatError {}

impl FromStr for LogFormat {
    type Err = LogFormatError;

    fn from_str(text: &str) -> Result<Self, LogFormatError> {
        let text = text.trim();
        let is_directive = text.starts_with('\'') || text.split_whitespace().next() == Some("log_format");
        let (text, is_escaped) = if is_directive { directive(text)? } else { (unescaped(text), true) };
        let mut format = Self { is_escaped, ..Self::default() };
        format.split(text.trim())?;
        for (purpose, names) in PURPOSES.iter().enumerate() {
            let index = |name: &&str| format.variables.iter().position(|variable| variable.name == *name);
            if let Some(index) = names.iter().find_map(index) {
                format.variables[index].purpose = Some(purpose);
            }
        }
        match [ADDRESS, FORWARDED, USER_AGENT].map(|purpose| format.name_for(purpose).is_some()) {
            _ if format.variables.len() > MAX_VARIABLES => Err(LogFormatError::TooLong),
            [false, false, _] => Err(LogFormatError::NoAddress),
            [.., false] => Err(LogFormatError::NoUserAgent),
            _ => Ok(format),
        }
    }
}

impl LogFormat {
    pub(super) fn of_proxy_manager() -> Self {
        let mut format: Self = PROXY_MANAGER.parse().unwrap_or_default();
        // One of the two formats logs the cache's and the upstream's status before nginx's own.
        format.variables.iter_mut().filter(|it| it.name == "status").for_each(|it| it.shape = Shape::Free);
        format
    }

    pub(super) fn parse<'a>(&self, line: &'a [u8], format: Format) -> Result<Entry<'a>, Unreadable> {
        let [address, forwarded, user_agent, target, time, bytes, status, host, referrer, query] =
            fit::values(self, line)?;
        let plain =
            |value: &'a [u8]| if self.is_escaped { scan::unescape(or_empty(value)) } else { or_empty(value).into() };
        let target = if self.name_for(TARGET) == Some("request") { target.map(scan::target) } else { target };
        let (address, forwarded) = match (address, forwarded.unwrap_or_default()) {
            // This variable holds the `X-Forwarded-For` header, followed by the peer's address.
            (_, list) if self.name_for(FORWARDED) == Some("proxy_add_x_forwarded_for") => (list, &b""[..]),
            (address, list) => (address.unwrap_or_default(), list),
        };
        Ok(Entry {
            status: status.and_then(|words| scan::words(words).next_back()).and_then(scan::status),
            host: host.map(plain).unwrap_or_default(),
            referrer: referrer.map(plain).unwrap_or_default(),
            user_agent: user_agent.map(plain),
            time: time.and_then(times::any),
            bytes: bytes.and_then(scan::number),
            address: address.into(),
            forwarded: forwarded.into(),
            target: scan::with_query(target.map(plain).unwrap_or_default(), &query.map(plain).unwrap_or_default()),
            ..Entry::new(format)
        })
    }

    fn name_for(&self, purpose: usize) -> Option<&str> {
        self.variables.iter().find(|variable| variable.purpose == Some(purpose)).map(|variable| &*variable.name)
    }

    fn split(&mut self, text: &str) -> Result<(), LogFormatError> {
        let mut parts = text.split('$');
        let mut before = parts.next().unwrap_or_default();
        self.start = before.into();
        for part in parts {
            let (name, after) = match part.strip_prefix('{') {
                Some(braced) => braced.split_once('}').ok_or(LogFormatError::Unclosed('{'))?,
                None => {
                    part.split_at(part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(part.len()))
                }
            };
            let name = name.to_ascii_lowercase();
            let is_quoted =
                self.is_escaped && mem::replace(&mut before, after).ends_with('"') && after.starts_with('"');
            let shape = match shape_of(&name) {
                Shape::Address => Shape::Address,
                _ if is_quoted => Shape::Quoted,
                shape => shape,
            };
            self.variables.push(Variable { name, shape, purpose: None, after: after.into() });
        }
        Ok(())
    }
}

fn shape_of(name: &str) -> Shape {
    let has = |names: &str| names.split(' ').any(|known| known == name);
    match name {
        _ if PURPOSES[ADDRESS].contains(&name) => Shape::Address,
        "time_local" => Shape::Words(1),
        "request" => Shape::Words(2),
        _ if has("status body_bytes_sent bytes_sent request_length request_time msec gzip_ratio")
            || has("connection connection_requests connection_time pid remote_port server_port") =>
        {
            Shape::Number
        }
        _ if has("time_iso8601 request_method request_uri request_id args query_string scheme server_protocol")
            || has(
                "host hostname server_name server_addr pipe https ssl_protocol ssl_cipher upstream_cache_status",
            ) =>
        {
            Shape::Words(0)
        }
        _ if has(
            "upstream_addr upstream_status upstream_response_length upstream_bytes_sent upstream_bytes_received",
        ) || has("upstream_response_time upstream_connect_time upstream_header_time") =>
        {
            Shape::Upstreams
        }
        _ => Shape::Free,
    }
}

/// The format in `log_format main escape=json '…' '…';`, or in its strings alone, and whether values are escaped.
fn directive(text: &str) -> Result<(String, bool), LogFormatError> {
    let (mut format, mut is_escaped) = (String::new(), true);
    let mut rest = text.strip_prefix("log_format").map_or(text, |rest| {
        let name_onward = rest.trim_start();
        name_onward.trim_start_matches(|c: char| !c.is_whitespace())
    });
    loop {
        rest = rest.trim_start();
        match rest.chars().next() {
            None | Some(';') => return Ok((format, is_escaped)),
            Some('#') => rest = rest.trim_start_matches(|c| c != '\n'),
            Some(quote @ ('\'' | '"')) => {
                let mut after_backslash = false;
                let closes = |c: char| !mem::replace(&mut after_backslash, c == '\\') && c == quote;
                let end = rest[1..].find(closes).ok_or(LogFormatError::Unclosed(quote))?;
                format += &unescaped(&rest[1..=end]);
                rest = &rest[end + 2..];
            }
            Some(_) => {
                let word;
                (word, rest) = rest.split_at(rest.find(|c: char| c.is_whitespace() || c == ';').unwrap_or(rest.len()));
                match word.strip_prefix("escape=") {
                    Some(kind) => is_escaped = kind != "none",
                    None => format += &unescaped(word),
                }
            }
        }
    }
}

/// Undoes the escapes of nginx's configuration.
fn unescaped(text: &str) -> String {
    let parts = text.split(r"\\").map(|part| part.replace(r"\t", "\t").replace("\\\"", "\"").replace(r"\'", "'"));
    parts.collect::<Vec<_>>().join(r"\")
}
