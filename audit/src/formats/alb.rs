//! AWS Application Load Balancer, and the Classic one, which lacks the first field:
//!
//! ```text
//! type time balancer client:port target:port (three durations, two statuses, two sizes) "request" "User-Agent" …
//! ```

use memchr::{memchr, memrchr};

use super::scan::{self, or_empty, quoted, unescape};
use super::{Entry, Format, Unreadable, times};

const FIELDS_BEFORE_STATUS: usize = 4;
const FIELDS_BETWEEN_STATUS_AND_BYTES: usize = 2;

/// `None` for a line in another format.
pub fn parse(line: &[u8]) -> Option<Result<Entry<'_>, Unreadable>> {
    let timed = match line.first()? {
        b'a'..=b'z' => &line[memchr(b' ', line)? + 1..],
        _ => line,
    };
    let is_alb = times::starts_with_date(timed) && timed.get(10) == Some(&b'T');
    let (head, rest) = timed.split_at(is_alb.then(|| memchr(b'"', timed))??);
    let mut fields = scan::words(head);
    let (time, _balancer, client) = (fields.next()?, fields.next()?, fields.next()?);
    // An IPv6 address has no brackets here, so its port would pass for its last group.
    let address = &client[..memrchr(b':', client)?];
    // Another format after a time, such as `time stdout F`, may have as many fields.
    sailcheck_core::client_address(address)?;
    let status = scan::status(fields.nth(FIELDS_BEFORE_STATUS)?);
    let bytes = fields.nth(FIELDS_BETWEEN_STATUS_AND_BYTES).filter(|_| fields.next().is_none())?;
    Some(entry(time, address, bytes, rest).map(|entry| Entry { status, ..entry }).ok_or(Unreadable::Incomplete))
}

fn entry<'a>(time: &[u8], address: &'a [u8], bytes: &[u8], rest: &'a [u8]) -> Option<Entry<'a>> {
    let (request, rest) = quoted(rest)?;
    let (user_agent, _) = quoted(rest)?;
    Some(Entry {
        user_agent: Some(unescape(or_empty(user_agent))),
        time: times::any(time),
        bytes: scan::number(bytes),
        address: address.into(),
        target: unescape(scan::target(request)),
        ..Entry::new(Format::Alb)
    })
}
