//! A request as the user describes it, by options or in a line of a batch.

use sailcheck_core::{Message, SIGNATURE_HEADERS};

const USER_AGENT: &str = "user-agent";
const SIGNATURE_INPUT_HEADER: &str = SIGNATURE_HEADERS[0];

/// A header's name and value.
pub type Header = (Vec<u8>, Vec<u8>);

#[derive(Default)]
pub struct RequestParts {
    pub address: Option<Vec<u8>>,
    pub user_agent: Option<Vec<u8>>,
    pub path: Option<Vec<u8>>,
    pub url: Option<Vec<u8>>,
    pub method: Option<Vec<u8>>,
    pub headers: Vec<Header>,
}

/// A request description that has been checked for contradictions.
pub struct Request {
    pub address: Vec<u8>,
    pub user_agent: Vec<u8>,
    /// `host` and `target` are empty if they are unknown.
    pub host: Vec<u8>,
    pub target: Vec<u8>,
    url: Vec<u8>,
    method: Vec<u8>,
    headers: Vec<Header>,
}

impl TryFrom<RequestParts> for Request {
    type Error = &'static str;

    fn try_from(
        RequestParts { address, user_agent, path, url, method, mut headers }: RequestParts,
    ) -> Result<Self, Self::Error> {
        let located = Message::from_url(b"", url.as_deref().unwrap_or_default(), &[]);
        if url.is_some() && (located.scheme.is_empty() || located.authority.is_empty()) {
            return Err("the URL needs a scheme and a host, as in https://example.com/page");
        }
        if url.is_none() && field(&headers, SIGNATURE_INPUT_HEADER).is_some() {
            return Err("a signature is made for one site, so a signed request needs its URL");
        }
        let target = path.unwrap_or_else(|| match located.target {
            [] | [b'?', ..] if url.is_some() => [b"/", located.target].concat(),
            target => target.into(),
        });
        let host = if url.is_some() { located.authority.into() } else { field(&headers, "host").unwrap_or_default() };
        let user_agent = match (user_agent, field(&headers, USER_AGENT)) {
            (Some(given), Some(sent)) if given != sent => {
                return Err("the User-Agent is given twice, with different values; give it once");
            }
            (Some(given), None) => {
                // Add it as a header too, because a signature may cover it.
                headers.push((USER_AGENT.into(), given.clone()));
                given
            }
            (_, sent) => sent.unwrap_or_default(),
        };
        let (address, url) = (address.unwrap_or_default(), url.unwrap_or_default());
        Ok(Self { address, user_agent, host, target, url, method: method.unwrap_or_else(|| b"GET".into()), headers })
    }
}

impl Request {
    pub fn is_signed(&self) -> bool {
        field(&self.headers, SIGNATURE_INPUT_HEADER).is_some()
    }

    pub fn with_message(&self, take: impl FnOnce(&Message<'_>)) {
        let headers: Vec<_> = self.headers.iter().map(|(name, value)| (&name[..], &value[..])).collect();
        take(&Message::from_url(&self.method, &self.url, &headers));
    }
}

/// The value of a header. Repeated headers are joined with commas.
fn field(headers: &[Header], name: &str) -> Option<Vec<u8>> {
    let named = headers.iter().filter(|(sent, _)| sent.eq_ignore_ascii_case(name.as_bytes()));
    let lines: Vec<_> = named.map(|(_, value)| &value[..]).collect();
    (!lines.is_empty()).then(|| lines.join(&b", "[..]))
}

/// Reads `Name: value`.
pub fn header(line: &str) -> Result<Header, &'static str> {
    let parts = line.split_once(':').filter(|(name, _)| name.parse::<hyper::header::HeaderName>().is_ok());
    parts.map(|(name, value)| (name.into(), value.trim_ascii().into())).ok_or("write a header as 'Name: value'")
}
