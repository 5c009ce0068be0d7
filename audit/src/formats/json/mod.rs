//! JSON Lines: a known layout, one that the user names, or an envelope around another line.

mod compact;
mod found;
mod layouts;
mod pick;

use std::borrow::Cow;
use std::net::IpAddr;

use sailcheck_core::client_address;

use super::decision_log::{self, LoggedVerdict};
use super::envelopes::{Envelope, Stream};
use super::scan::{self, or_empty};
use super::{Entry, Format, Unreadable, times};
use found::{Found, Value};
use layouts::{KNOWN, Keys};
use pick::Picker;

/// Docker splits a longer line into pieces of this size. Only the last ends in a line end.
const DOCKER_PIECE: usize = 16 * 1024;

/// The values of `ClientRequestSource` for what Cloudflare asks while it answers a visitor's request.
const SUBREQUESTS: [&[u8]; 5] =
    [b"edgeWorkerFetch", b"edgeWorkerCacheAPI", b"edgeWorkerKV", b"imageResizing", b"earlyHintsCache"];

/// The field names of a custom JSON log. A dot leads into a nested object.
#[derive(Clone, Debug, Default)]
pub struct FieldNames {
    /// The client's address. Of a list, the last entry counts.
    pub address: String,
    /// `User-Agent`.
    pub user_agent: Option<String>,
    /// The time of the request.
    pub time: Option<String>,
    /// The path, or the whole request line.
    pub path: Option<String>,
    /// The size of the response.
    pub bytes: Option<String>,
    /// The status of the response.
    pub status: Option<String>,
    /// The host that was asked for.
    pub host: Option<String>,
    /// `Referer`.
    pub referrer: Option<String>,
}

pub enum Record<'a> {
    Request(Entry<'a>),
    Envelope(Envelope<'a>),
}

impl Record<'_> {
    pub fn is_envelope(&self) -> bool {
        matches!(self, Self::Envelope(_))
    }
}

/// Keys, by their numbers in the picker.
type Numbers = Vec<usize>;

pub struct Reader {
    picker: Picker,
    layouts: Vec<(Format, Keys<Numbers>)>,
    special: Special,
    without_address: Unreadable,
}

/// The keys that only one layout has a use for.
struct Special {
    caddy_logger: Numbers,
    caddy_client: Numbers,
    cloudflare_source: Numbers,
    cloudflare_subrequest: Numbers,
    cloudflare_parent: Numbers,
    cloudfront_date: Numbers,
    traefik_host: Numbers,
    verdict: Numbers,
    verdict_mention: Numbers,
    content: Numbers,
    content_time: Numbers,
    docker_stream: Numbers,
    journal_partial: Numbers,
}

impl Reader {
    pub fn new(names: Option<&FieldNames>) -> Self {
        let mut paths: Vec<String> = Vec::new();
        let mut number = |names: &[&str]| -> Numbers {
            let index = |name: &&str| {
                paths.iter().position(|path| path == name).unwrap_or_else(|| {
                    paths.push((*name).into());
                    paths.len() - 1
                })
            };
            names.iter().map(index).collect()
        };
        let (layouts, without_address) = match names {
            None => {
                let known = KNOWN.iter().map(|(format, keys)| (*format, keys.map(|names| number(names))));
                (known.collect(), Unreadable::UnknownJson)
            }
            Some(FieldNames { address, user_agent, time, path, bytes, status, host, referrer }) => {
                let address = Some(address.clone());
                let keys = Keys {
                    address: &address,
                    marks: &None,
                    user_agent,
                    forwarded: &None,
                    target: path,
                    time,
                    bytes,
                    status,
                    host,
                    referrer,
                    query: &None,
                };
                (vec![(Format::Json, keys.map(|name| number(name.as_deref().as_slice())))], Unreadable::NoAddressField)
            }
        };
        let special = Special {
            caddy_logger: number(&["logger"]),
            caddy_client: number(&["request.client_ip"]),
            cloudflare_source: number(&["ClientRequestSource"]),
            cloudflare_subrequest: number(&["WorkerSubrequest"]),
            cloudflare_parent: number(&["ParentRayID"]),
            cloudfront_date: number(&["date"]),
            traefik_host: number(&["ClientHost"]),
            verdict: number(&decision_log::KEYS),
            verdict_mention: number(&["mention"]),
            // Those of Docker and Fluent Bit, journald, Google Cloud Logging, and most other collectors.
            content: number(&["log", "MESSAGE", "textPayload", "message"]),
            content_time: number(&["time", "__REALTIME_TIMESTAMP", "timestamp", "@timestamp"]),
            docker_stream: number(&["stream"]),
            journal_partial: number(&["CONTAINER_PARTIAL_MESSAGE"]),
        };
        Self { picker: Picker::new(paths.iter().map(String::as_str)), layouts, special, without_address }
    }

    #[inline]
    pub fn parse<'a>(&self, line: &'a str) -> Result<Record<'a>, Unreadable> {
        let mut object = Object(Found::new());
        self.picker.pick(line, &mut object.0).map_err(|_| Unreadable::InvalidJson)?;
        let fits =
            |keys: &Keys<Numbers>| object.0.has(&keys.address) && (keys.marks.is_empty() || object.0.has(&keys.marks));
        match self.layouts.iter().find(|(_, keys)| fits(keys)) {
            Some((format, keys)) => self.entry(*format, keys, &object).map(Record::Request),
            None => self.envelope(&object).map(Record::Envelope).ok_or(self.without_address),
        }
    }

    fn envelope<'a>(&self, object: &Object<'a>) -> Option<Envelope<'a>> {
        let content = object.text(&self.special.content).filter(|content| !content.is_empty())?;
        let stream = match object.text(&self.special.docker_stream) {
            Some(name) => Stream::new(&name, content.len() >= DOCKER_PIECE && !content.ends_with(b"\n")),
            None => Stream::new(b"", object.text(&self.special.journal_partial).is_some_and(|flag| *flag == *b"true")),
        };
        Some(Envelope { content, time: object.time(&self.special.content_time), stream: Some(stream) })
    }

    #[inline]
    fn entry<'a>(&self, format: Format, keys: &Keys<Numbers>, object: &Object<'a>) -> Result<Entry<'a>, Unreadable> {
        let special = &self.special;
        let mut entry = Entry {
            format,
            user_agent: object.text(&keys.user_agent),
            time: match format {
                Format::CloudFront => (object.text(&special.cloudfront_date).zip(object.text(&keys.time)))
                    .and_then(|(date, time)| times::date_and_time(&date, &time)),
                _ => object.time(&keys.time),
            },
            bytes: object.number(&keys.bytes),
            address: object.text(&keys.address).unwrap_or_default(),
            forwarded: object.text(&keys.forwarded).unwrap_or_default(),
            target: object.text(&keys.target).unwrap_or_default(),
            status: object
                .number(&keys.status)
                .filter(|status| (100..1000).contains(status))
                .map(|status| status as u16),
            host: object.text(&keys.host).unwrap_or_default(),
            referrer: object.text(&keys.referrer).unwrap_or_default(),
            verdict: None,
        };
        match format {
            Format::Caddy => {
                // Caddy's error log repeats the request.
                if object.text(&special.caddy_logger).is_some_and(|name| !name.starts_with(b"http.log.access")) {
                    return Err(Unreadable::NoRequest);
                }
                // Caddy logs every header, so a missing one was not sent.
                entry.user_agent.get_or_insert_default();
                if let Some(client) = object.text(&special.caddy_client) {
                    let is_reliable = entry.forwarded.is_empty() || is_unforgeable_caddy_client(&client, &entry);
                    entry.address = if is_reliable { client } else { Cow::default() };
                }
            }
            Format::Cloudflare => {
                let source = object.text(&special.cloudflare_source);
                if source.is_some_and(|source| SUBREQUESTS.contains(&&*source))
                    || matches!(object.0.get(&special.cloudflare_subrequest), Some(Value::Flag(true)))
                    || object.text(&special.cloudflare_parent).is_some_and(|ray| ray.iter().any(|&byte| byte != b'0'))
                {
                    return Err(Unreadable::Subrequest);
                }
            }
            Format::DecisionLog => {
                let is_mention = matches!(object.0.get(&special.verdict_mention), Some(Value::Flag(true)));
                let verdict = LoggedVerdict::read(is_mention, entry.status, |field| {
                    let text = object.text(&[special.verdict[field as usize]]).filter(|text| !text.is_empty())?;
                    Some(String::from_utf8_lossy(&text).into_owned())
                });
                entry.verdict = Some(Box::new(verdict.ok_or(Unreadable::NoVerdict)?));
            }
            Format::Istio | Format::EnvoyGateway => {
                entry.forwarded = scan::without_last_entry(&entry.forwarded).to_vec().into();
            }
            Format::CloudFront => {
                let decode = |value: &[u8]| Cow::Owned(scan::percent_decode(value).into_owned());
                (entry.user_agent, entry.forwarded) =
                    (entry.user_agent.as_deref().map(decode), decode(&entry.forwarded));
            }
            // Google Cloud leaves out a header that was not sent.
            Format::GoogleCloud => _ = entry.user_agent.get_or_insert_default(),
            // `ClientHost` is the peer, or else the header, whoever wrote that.
            Format::Traefik if entry.forwarded.is_empty() => {
                let host = object.text(&special.traefik_host);
                let header = host.filter(|host| client_address(host) != client_address(&entry.address));
                entry.forwarded = header.unwrap_or_default();
            }
            Format::NginxJson | Format::Json if !entry.target.starts_with(b"/") && entry.target.contains(&b' ') => {
                entry.target = scan::target(&entry.target).to_vec().into();
            }
            _ => {}
        }
        if let Some(query) = object.text(&keys.query) {
            entry.target = scan::with_query(entry.target, &query);
        }
        Ok(entry)
    }
}

/// Whether the client could not have forged `client_ip`. Behind one of its `trusted_proxies`, Caddy takes the first
/// address in `X-Forwarded-For`, unless `trusted_proxies_strict` is set. A proxy wrote that entry only if it is also
/// the last.
fn is_unforgeable_caddy_client(client: &[u8], entry: &Entry<'_>) -> bool {
    let client = client_address(client);
    let first = entry.forwarded.split(|&byte| byte == b',').next().unwrap_or_default().trim_ascii();
    // Caddy skips an entry that it cannot parse. So only a valid first address proves that Caddy chose another entry.
    let first = str::from_utf8(first).ok().and_then(|first| first.parse::<IpAddr>().ok());
    [0, 1].into_iter().any(|hops| client_address(entry.client(hops)) == client)
        || first.is_some_and(|first| Some(first.to_canonical()) != client)
}

struct Object<'a>(Found<'a>);

impl<'a> Object<'a> {
    #[inline(always)]
    fn text(&self, keys: &[usize]) -> Option<Cow<'a, [u8]>> {
        Some(match self.0.get(keys)? {
            Value::Text(Cow::Borrowed(text)) => or_empty(text.as_bytes()).into(),
            Value::Text(Cow::Owned(text)) => text.into_bytes().into(),
            Value::Bytes(bytes) => bytes.into(),
            Value::Number(_) | Value::Flag(_) | Value::Other => Cow::default(),
        })
    }

    fn time(&self, keys: &[usize]) -> Option<i64> {
        match self.0.get(keys)? {
            Value::Number(number) => times::unix(number),
            Value::Text(text) => times::any(text.as_bytes()),
            _ => None,
        }
    }

    #[inline(always)]
    fn number(&self, keys: &[usize]) -> Option<u64> {
        match self.0.get(keys)? {
            Value::Number(number) => (0.0..1e15).contains(&number).then_some(number as u64),
            Value::Text(text) => scan::number(text.as_bytes()),
            _ => None,
        }
    }
}
