//! The W3C extended format, whose `#Fields` directive names the columns.
//!
//! IIS separates columns with spaces, and writes a space in a value as `+`. CloudFront separates them with tabs, and
//! percent-encodes values. Other servers put a value in quotes.

use std::borrow::Cow;
use std::iter;

use super::scan::{self, or_empty};
use super::{Entry, Format, Unreadable, times};

/// The columns that matter, in the order of [`Columns::indexes`].
const NAMES: [&str; 13] = [
    "date",
    "time",
    "c-ip",
    "cs-uri-stem",
    "cs(User-Agent)",
    "x-forwarded-for",
    "sc-bytes",
    "sc-status",
    "cs(Referer)",
    "cs-uri-query",
    "x-host-header",
    "cs-host",
    "cs(Host)",
];

/// Where all of CloudFront's standard logs have those columns. It has no `cs-host`, so `x-host-header` stands twice.
const CLOUDFRONT_INDEXES: [usize; NAMES.len()] = [0, 1, 4, 7, 10, 19, 3, 8, 9, 11, 15, 15, 6];
const CLOUDFRONT_COLUMNS: usize = 33;

/// A longer first column has an envelope's time before the date.
const DATE_LENGTH: usize = "2026-12-01".len();

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Columns {
    indexes: [Option<usize>; NAMES.len()],
    count: usize,
    /// Whether a name is one of CloudFront's own.
    of_cloudfront: bool,
}

impl Columns {
    /// Reads what follows a `#`. `None` for another directive.
    pub fn of_directive(directive: &[u8]) -> Option<Self> {
        let (keyword, names) = directive.trim_ascii_start().split_at_checked("Fields:".len())?;
        if !keyword.eq_ignore_ascii_case(b"Fields:") {
            return None;
        }
        let is = |name: &[u8], wanted: &str| {
            let header = name.strip_prefix(b"cs(").and_then(|name| name.strip_suffix(b")"));
            [Some(name), header].into_iter().flatten().any(|name| name.eq_ignore_ascii_case(wanted.as_bytes()))
        };
        Some(Self {
            indexes: NAMES.map(|wanted| scan::words(names).position(|name| is(name, wanted))),
            count: scan::words(names).count(),
            of_cloudfront: scan::words(names).any(|name| name.starts_with(b"x-edge-")),
        })
    }

    /// `None` for a line that does not fit the columns.
    pub fn parse(self, line: &[u8]) -> Option<Result<Entry<'_>, Unreadable>> {
        let has_tabs = memchr::memchr(b'\t', line).is_some();
        let separator = if has_tabs { b'\t' } else { b' ' };
        let plain = line.split(|&byte| byte == separator).filter(|value| has_tabs || !value.is_empty());
        // A client of IIS can send a quote, but no space. So quotes join words only where there are too many words.
        let values = self.pick(plain).or_else(|| self.pick(quoted_values(line)).filter(|_| !has_tabs))?;
        let is_quoted = values.iter().flatten().any(|value| value.starts_with(b"\"") && value.contains(&b' '));
        let [date, time, address, path, user_agent, forwarded, bytes, status, referrer, query, hosts @ ..] =
            values.map(|value| value.map(|value| or_empty(without_quotes(value))));
        if date.is_some_and(|date| !times::starts_with_date(date) || date.len() != DATE_LENGTH) {
            return None;
        }
        let Some(address) = address else {
            return Some(Err(Unreadable::NoClientColumn));
        };
        let (format, decode): (_, Decode) = match (has_tabs || self.of_cloudfront, is_quoted) {
            (true, _) => (Format::CloudFront, scan::percent_decode),
            (false, true) => (Format::W3c, |value| value.into()),
            (false, false) => (Format::W3c, plus_to_space),
        };
        Some(Ok(Entry {
            user_agent: user_agent.map(decode),
            time: date.zip(time).and_then(|(date, time)| times::date_and_time(date, time)),
            bytes: bytes.and_then(scan::number),
            status: status.and_then(scan::status),
            referrer: referrer.unwrap_or_default().into(),
            address: address.into(),
            forwarded: forwarded.map(decode).unwrap_or_default(),
            target: scan::with_query(path.unwrap_or_default().into(), query.unwrap_or_default()),
            host: hosts.into_iter().flatten().next().unwrap_or_default().into(),
            ..Entry::new(format)
        }))
    }

    /// The value of each of [`NAMES`]. `None` if there are more or fewer values than columns.
    fn pick<'a>(&self, values: impl Iterator<Item = &'a [u8]>) -> Option<[Option<&'a [u8]>; NAMES.len()]> {
        let (mut picked, mut count) = ([None; NAMES.len()], 0);
        for value in values {
            if let Some(column) = self.indexes.iter().position(|&index| index == Some(count)) {
                picked[column] = Some(value);
            }
            count += 1;
        }
        (count == self.count).then_some(picked)
    }
}

/// The values between the spaces that stand outside quotes. A quote within a value is doubled.
fn quoted_values(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = line;
    iter::from_fn(move || {
        rest = Some(rest.trim_ascii_start()).filter(|rest| !rest.is_empty())?;
        let (may_have_spaces, mut is_inside) = (rest.starts_with(b"\""), false);
        let end = rest.iter().position(|&byte| {
            is_inside ^= may_have_spaces && byte == b'"';
            byte == b' ' && !is_inside
        });
        let value;
        (value, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(value)
    })
}

fn without_quotes(value: &[u8]) -> &[u8] {
    value.strip_prefix(b"\"").and_then(|value| value.strip_suffix(b"\"")).unwrap_or(value)
}

type Decode = fn(&[u8]) -> Cow<'_, [u8]>;

/// After `grep` or `tail`, the directives are gone. CloudFront's full set of columns is known; a site chooses IIS's.
pub fn parse_without_header(line: &[u8]) -> Result<Entry<'_>, Unreadable> {
    if !times::starts_with_date(line) || !line.get(DATE_LENGTH).is_some_and(u8::is_ascii_whitespace) {
        return Err(Unreadable::UnknownFormat);
    }
    let columns = Columns { indexes: CLOUDFRONT_INDEXES.map(Some), count: CLOUDFRONT_COLUMNS, of_cloudfront: true };
    (line[DATE_LENGTH] == b'\t').then(|| columns.parse(line)).flatten().unwrap_or(Err(Unreadable::NoHeader))
}

/// A plus that the client wrote looks the same, and is lost.
fn plus_to_space(value: &[u8]) -> Cow<'_, [u8]> {
    value.iter().map(|&byte| if byte == b'+' { b' ' } else { byte }).collect()
}
