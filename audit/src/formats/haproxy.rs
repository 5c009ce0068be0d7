//! HAProxy's `option httplog` and `option httpslog`:
//!
//! ```text
//! client:port [time] frontend backend/server timers status bytes cookie cookie state connections queues
//!   {request|headers} {response|headers} "request" …
//! ```
//!
//! The line does not name the headers that the site captures, and HAProxy cuts them to a length. So none of them is
//! ever read as `X-Forwarded-For`: a client could make it end where it likes.

use memchr::{memchr, memrchr};

use super::scan::{self, or_empty};
use super::{Entry, Format, Unreadable, times};

const FIELDS_AFTER_BYTES: usize = 5;

/// `None` for a line in another format.
pub fn parse(line: &[u8]) -> Option<Result<Entry<'_>, Unreadable>> {
    let (client, rest) = line.split_at(memchr(b' ', line)?);
    // An IPv6 address has no brackets here, so its port would pass for its last group.
    let address = &client[..memrchr(b':', client)?];
    let (time, rest) = rest.strip_prefix(b" [")?.split_at_checked("01/Dec/2026:10:00:00".len())?;
    let rest = rest.strip_prefix(b".")?.get("000".len()..)?.strip_prefix(b"] ")?;
    // `file:192.0.2.1:80` is an envelope.
    sailcheck_core::client_address(address)?;
    Some(entry(address, times::without_zone(time), rest))
}

fn entry<'a>(address: &'a [u8], time: Option<i64>, rest: &'a [u8]) -> Result<Entry<'a>, Unreadable> {
    // Without a request, it is a TCP connection or a failed handshake.
    let (head, request) = rest.split_at(memchr(b'"', rest).ok_or(Unreadable::NoRequest)?);
    let (fields, captures) = head.split_at(memchr(b'{', head).unwrap_or(head.len()));
    let mut fields = scan::words(fields);
    let status = fields.nth(3).and_then(scan::status);
    let bytes = fields.next().filter(|_| fields.count() == FIELDS_AFTER_BYTES).ok_or(Unreadable::Incomplete)?;
    let headers = memchr(b'}', captures).map(|end| &captures[1..end]);
    Ok(Entry {
        status,
        user_agent: headers.map(|headers| decode(user_agent(headers)).into()),
        time,
        bytes: scan::number(bytes.strip_prefix(b"+").unwrap_or(bytes)),
        address: address.into(),
        target: decode(or_empty(scan::target(request))).into(),
        ..Entry::new(Format::Haproxy)
    })
}

/// The longest of the headers that is no URL, host, address, media type, language or cookie.
fn user_agent(headers: &[u8]) -> &[u8] {
    let is_other = |value: &[u8]| {
        let starts = ["http://", "https://", "text/", "image/", "application/", "multipart/", "*/*"];
        let is_host = value.iter().all(|byte| byte.is_ascii_alphanumeric() || b".:-[]".contains(byte));
        let is_list = value.iter().all(|byte| byte.is_ascii_hexdigit() || b".:, ".contains(byte));
        let has_parameters = value.split(|&byte| byte == b' ').next().is_some_and(|first| first.contains(&b'='));
        starts.iter().any(|start| value.starts_with(start.as_bytes()))
            || ((is_host || is_list) && value.iter().any(|byte| b".:".contains(byte)))
            || has_parameters
    };
    let values = headers.split(|&byte| byte == b'|');
    values.filter(|value| !is_other(value)).max_by_key(|value| value.len()).unwrap_or_default()
}

/// Undoes `#22`.
fn decode(value: &[u8]) -> Vec<u8> {
    let mut parts = value.split(|&byte| byte == b'#');
    let mut plain = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        match part.split_at_checked(2).and_then(|(digits, rest)| Some((scan::hexadecimal(digits)?, rest))) {
            Some((byte, rest)) => plain.extend([byte].iter().chain(rest)),
            None => plain.extend(b"#".iter().chain(part)),
        }
    }
    plain
}
