//! The default formats of Envoy, and of Istio since 1.9, which adds the fields in braces:
//!
//! ```text
//! [time] "request" status flags {details details "failure"} received sent duration upstream-time
//!   "X-Forwarded-For" "User-Agent" "id" "authority" "upstream" {cluster local local client server-name route}
//! ```
//!
//! Envoy escapes nothing, so a client can write a quote, a space and a quote into a header and shift the fields.
//! A line is read only if it has exactly the four such joints that the format itself makes.

use memchr::{memchr, memchr_iter, memmem};

use super::scan::{self, or_empty};
use super::{Entry, Format, Unreadable, times};

const JOINT: &[u8] = b"\" \"";

/// Reads a line after its opening bracket.
pub fn parse(line: &[u8]) -> Result<Entry<'_>, Unreadable> {
    let mut joints = memchr_iter(b'"', line).filter(|&quote| line[quote..].starts_with(JOINT));
    match [(); 5].map(|()| joints.next()) {
        [Some(first), Some(second), Some(third), Some(last), None] => {
            let user_agent = line.get(first + JOINT.len()..second).ok_or(Unreadable::AmbiguousQuotes)?;
            let host = or_empty(line.get(third + JOINT.len()..last).unwrap_or_default()).into();
            let entry = entry(&line[..first], user_agent, &line[last + JOINT.len()..]);
            entry.map(|entry| Entry { host, ..entry }).ok_or(Unreadable::Incomplete)
        }
        [.., Some(_)] => Err(Unreadable::AmbiguousQuotes),
        [Some(_), ..] => Err(Unreadable::Incomplete),
        _ => Err(Unreadable::UnknownFormat),
    }
}

/// `head` ends with `X-Forwarded-For`, and `tail` starts with the upstream host.
fn entry<'a>(head: &'a [u8], user_agent: &'a [u8], tail: &'a [u8]) -> Option<Entry<'a>> {
    let (time, head) = head.split_at(memchr(b']', head)?);
    let head = head.strip_prefix(b"] \"")?;
    let (head, list) = head.split_at(memmem::rfind(head, b" \"")?);
    let list = or_empty(&list[2..]);

    let tail = &tail[memchr(b'"', tail)? + 1..];
    let (format, address) = if tail.is_empty() {
        (Format::Envoy, list.rsplit(|&byte| byte == b',').next()?)
    } else {
        let has_failure_reason = scan::words(head).nth_back(4)?.ends_with(b"\"");
        let mut fields = scan::words(tail);
        let (client, _route) = (fields.nth(3)?, fields.nth(1)?);
        has_failure_reason.then_some((Format::Istio, client))?
    };
    Some(Entry {
        status: scan::words(head).nth(3).and_then(scan::status),
        user_agent: Some(or_empty(user_agent).into()),
        time: times::any(time),
        bytes: scan::words(head).nth_back(2).and_then(scan::number),
        address: address.into(),
        forwarded: scan::without_last_entry(list).into(),
        target: scan::target(head).into(),
        ..Entry::new(format)
    })
}
