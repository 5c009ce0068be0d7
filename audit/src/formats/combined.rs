//! The combined format of Apache and nginx, the common format, which ends before the referrer, and Traefik's, which
//! ends in a duration:
//!
//! ```text
//! [vhost:port] client ident user [time] "request" status bytes "referrer" "User-Agent" ["X-Forwarded-For"] …
//! ```
//!
//! OpenLiteSpeed puts quotes around the whole line. Hestia puts them around the status in place of the request. Some
//! sites log durations before the request.

use std::net::IpAddr;

use memchr::{memchr, memchr_iter, memmem, memrchr};
use sailcheck_core::client_address;

use super::scan::{self, or_empty, quoted, unescape};
use super::{Entry, Format, Unreadable, times};

/// What stands between the client and the request in nearly every line.
const USUAL: &[u8] = b" - - [01/Dec/2026:10:00:00 +0000] ";

/// A fast path for [`parse`], for a line without a user name or an escape. It relies on the positions of the quotes.
#[inline]
pub fn parse_usual(line: &[u8]) -> Option<Entry<'_>> {
    if !line.first()?.is_ascii_digit() {
        return None;
    }
    let [request, numbers, referrer, joint, user_agent, end] = scan::first_quotes(line)?;
    let (address, middle) = line[..request].split_last_chunk::<{ USUAL.len() }>()?;
    let is_usual = middle.starts_with(b" - - [") && middle.ends_with(b"] ") && user_agent == joint + 2;
    let is_ipv4 = scan::dotted_length(line.first_chunk()?) == address.len();
    if !is_usual
        || line[joint + 1] != b' '
        || !(is_ipv4 || is_bare(address) && !address.iter().any(u8::is_ascii_whitespace))
    {
        return None;
    }
    let (status, [b' ', bytes @ .., b' ']) = line[numbers + 1..referrer].strip_prefix(b" ")?.split_at_checked(3)?
    else {
        return None;
    };
    let (format, forwarded) = after_user_agent(&line[end + 1..]);
    Some(Entry {
        status: Some(scan::status(status)?),
        referrer: or_empty(&line[referrer + 1..joint]).into(),
        user_agent: Some(or_empty(&line[user_agent + 1..end]).into()),
        time: times::any(&middle[6..USUAL.len() - 2]),
        bytes: Some(scan::number(bytes)?),
        address: address.into(),
        forwarded: forwarded.into(),
        target: scan::target(&line[request + 1..numbers]).into(),
        ..Entry::new(format)
    })
}

/// `None` for a line in another format.
pub fn parse(line: &[u8]) -> Option<Result<Entry<'_>, Unreadable>> {
    let line = line.strip_prefix(b"\"").and_then(|line| line.strip_suffix(b"\"")).unwrap_or(line);
    if let Some(entry) = parse_variant(line) {
        return Some(Ok(entry));
    }
    // A client chooses the user name, brackets included, but a quote in it is escaped.
    let (head, rest) = memchr_iter(b'"', line).find_map(|quote| {
        let (head, rest) = line.split_at(quote);
        Some((head.trim_ascii_end().strip_suffix(b"]")?, rest))
    })?;
    let bracket = memrchr(b'[', head)?;
    let Some(sender) = host_and_client(&head[..bracket]) else {
        return Some(Err(Unreadable::AmbiguousClient));
    };
    let entry = from_request(rest).map(|entry| with_head(entry, sender, times::any(&head[bracket + 1..])));
    Some(entry.ok_or(Unreadable::Incomplete))
}

/// A line that has words between its time and its first quote: durations, or Hestia's request.
fn parse_variant(line: &[u8]) -> Option<Entry<'_>> {
    let (head, rest) = line.split_at(memchr(b'"', line)?);
    let (head, timed) = head.split_at(memchr(b'[', head)?);
    let (time, between) = timed[1..].split_at(memchr(b']', &timed[1..])?);
    let between = Some(between[1..].trim_ascii()).filter(|between| !between.is_empty())?;
    let entry = if between.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-' | b' ')) {
        from_request(rest)?
    } else {
        let (status, rest) = quoted(rest)?;
        from_size(between, Some(scan::status(status)?), rest)?
    };
    Some(with_head(entry, host_and_client(head)?, Some(times::any(time)?)))
}

fn with_head<'a>(entry: Entry<'a>, (host, address): (&'a [u8], &'a [u8]), time: Option<i64>) -> Entry<'a> {
    Entry { time, address: address.into(), host: host.into(), ..entry }
}

/// `"request" status bytes …`
fn from_request(rest: &[u8]) -> Option<Entry<'_>> {
    let (request, rest) = quoted(rest)?;
    let rest = rest.trim_ascii_start();
    let (status, rest) = rest.split_at(rest.iter().position(|&byte| byte == b'"' || byte.is_ascii_whitespace())?);
    from_size(request, scan::status(status), rest)
}

/// `bytes "referrer" "User-Agent" …`
fn from_size<'a>(request: &'a [u8], status: Option<u16>, rest: &'a [u8]) -> Option<Entry<'a>> {
    let (numbers, headers) = rest.split_at(memchr(b'"', rest).unwrap_or(rest.len()));
    let mut numbers = scan::words(numbers);
    let bytes = scan::number(numbers.next()?);
    let entry = Entry { bytes, status, target: unescape(scan::target(request)), ..Entry::new(Format::Common) };
    if headers.is_empty() {
        return Some(entry);
    }
    // Older Traefik writes a missing referrer as a dash without quotes.
    let (referrer, rest) = if numbers.eq([b"-"]) { (&b""[..], headers) } else { quoted(headers)? };
    let (user_agent, rest) = quoted(rest)?;
    let (format, forwarded) = after_user_agent(rest);
    let (user_agent, referrer) = (Some(unescape(or_empty(user_agent))), unescape(or_empty(referrer)));
    Some(Entry { format, user_agent, referrer, forwarded: forwarded.into(), ..entry })
}

/// The format, and `X-Forwarded-For`.
#[inline(always)]
fn after_user_agent(rest: &[u8]) -> (Format, &[u8]) {
    match rest {
        [] => (Format::Combined, b""),
        // Traefik never logs that header and escapes nothing, so anything that looks like it came from the client.
        [.., b'0'..=b'9', b'm', b's'] if is_traefik(rest) => (Format::Traefik, b""),
        _ => (Format::Combined, quoted(rest).map_or(b"", |(list, _)| list)),
    }
}

/// `… count "router" "server" 3ms`
fn is_traefik(rest: &[u8]) -> bool {
    rest.rsplit(|&byte| byte == b'"')
        .nth(4)
        .and_then(|before| scan::words(before).next_back())
        .is_some_and(|count| count.iter().all(u8::is_ascii_digit))
}

/// The virtual host, which may be empty, and the client among the fields before the time.
fn host_and_client(head: &[u8]) -> Option<(&[u8], &[u8])> {
    let (first, rest) = field(head);
    let (second, rest) = field(rest);
    if second == b"-" {
        // `file:192.0.2.1` is a prefix from `grep`. If the first field is a list, a client can forge `192.0.2.9 - x,
        // …`.
        let is_wrapped = first.contains(&b':') && client_address(last_entry(first)).is_none();
        let may_be_list = memmem::find(rest, b", ").is_some() && memmem::find(rest, b" - ").is_some();
        return (!is_wrapped && !may_be_list).then_some((b"", first));
    }
    let (third, rest) = field(rest);
    match (is_bare(first), is_bare(second)) {
        (false, true) if third == b"-" && !rest.is_empty() => Some((without_brackets(first), second)),
        // The second is an answer from identd.
        (true, false) if rest.is_empty() => Some((b"", first)),
        _ => None,
    }
}

/// OpenLiteSpeed writes the virtual host as `["example.com"]`.
fn without_brackets(host: &[u8]) -> &[u8] {
    host.strip_prefix(b"[\"").and_then(|host| host.strip_suffix(b"\"]")).unwrap_or(host)
}

/// Splits off a word, or a list with commas, which stands where a server logs `X-Forwarded-For` as the client.
fn field(text: &[u8]) -> (&[u8], &[u8]) {
    let end = text.windows(2).position(|pair| pair[1].is_ascii_whitespace() && pair[0] != b',');
    let (field, rest) = text.split_at(end.map_or(text.len(), |last| last + 1));
    (field, rest.trim_ascii_start())
}

/// Whether a field ends in an address without a port. A virtual host may be an address too, but has one.
fn is_bare(field: &[u8]) -> bool {
    str::from_utf8(last_entry(field)).is_ok_and(|text| text.parse::<IpAddr>().is_ok())
}

fn last_entry(list: &[u8]) -> &[u8] {
    list.rsplit(|&byte| byte == b',').next().unwrap_or_default().trim_ascii()
}
