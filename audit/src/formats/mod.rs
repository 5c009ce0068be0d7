//! From one line of an access log to the request that it records.
//!
//! A line's first bytes are always the server's own, so they tell its format, and one stream may mix formats. A line
//! that fits none may be an envelope around one that does.

mod alb;
mod combined;
mod decision_log;
mod entry;
mod envelopes;
mod envoy;
mod haproxy;
mod json;
mod scan;
mod template;
mod times;
mod w3c;

#[cfg(test)]
mod tests;

use std::mem;

pub use decision_log::LoggedVerdict;
pub use entry::{Entry, Format, Unreadable};
use envelopes::{ESCAPE, Envelope, Stream};
pub use json::FieldNames;
use json::Record;
pub use template::{LogFormat, LogFormatError};

/// Far above a real line: Apache and nginx accept 8 KiB for one header by default, and Envoy 60 KiB for all.
pub const MAX_LINE_LENGTH: usize = 1024 * 1024;

/// Envelopes around one line. Three are a lot in real logs.
const MAX_DEPTH: u8 = 8;

/// How the lines of the logs are laid out.
#[derive(Clone, Debug, Default)]
pub enum Layout {
    /// In any of the known formats.
    #[default]
    Known,
    /// In any of the known text formats, or JSON with these fields.
    Json(FieldNames),
    /// As nginx writes them with this `log_format`.
    Nginx(LogFormat),
}

/// What earlier lines of a log mean for the next.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Context {
    columns: Option<w3c::Columns>,
    /// For each stream of a container, the pieces so far of a line that its runtime has split.
    pieces: [Vec<u8>; 2],
}

impl Context {
    /// The context without any unfinished lines.
    pub fn at_rest(&self) -> Self {
        Self { columns: self.columns, ..Self::default() }
    }

    /// The lines whose last piece has not come.
    pub fn unfinished(&self) -> impl Iterator<Item = &[u8]> {
        self.pieces.iter().map(Vec::as_slice).filter(|pieces| !pieces.is_empty())
    }
}

pub struct Parser<'l> {
    json: json::Reader,
    template: Option<&'l LogFormat>,
    proxy_manager: LogFormat,
}

/// The state of one line while its envelopes are removed.
struct Unwrapping<'c, F> {
    context: &'c mut Context,
    visit: F,
    depth: u8,
    /// The time from the innermost envelope that has one.
    time: Option<i64>,
}

impl<'l> Parser<'l> {
    pub fn new(layout: &'l Layout) -> Self {
        Self {
            json: json::Reader::new(if let Layout::Json(names) = layout { Some(names) } else { None }),
            template: if let Layout::Nginx(template) = layout { Some(template) } else { None },
            proxy_manager: LogFormat::of_proxy_manager(),
        }
    }

    /// Reads a line without its line end, and calls `visit` with its request. An empty line, a comment, a directive
    /// and a piece of a longer line have none. Without `may_have_codes`, the caller has found no [`ESCAPE`] in it.
    #[inline]
    pub fn parse(
        &self,
        context: &mut Context,
        line: &[u8],
        may_have_codes: bool,
        mut visit: impl FnMut(&Entry<'_>),
    ) -> Result<(), Unreadable> {
        let is_plain = !may_have_codes && line.len() <= MAX_LINE_LENGTH && self.template.is_none();
        if is_plain && let Some(entry) = combined::parse_usual(line) {
            visit(&entry);
            return Ok(());
        }
        self.read(&mut Unwrapping { context, visit, depth: 0, time: None }, line, may_have_codes)
    }

    fn read<F: FnMut(&Entry<'_>)>(
        &self,
        state: &mut Unwrapping<'_, F>,
        line: &[u8],
        may_have_codes: bool,
    ) -> Result<(), Unreadable> {
        if line.len() > MAX_LINE_LENGTH {
            return Err(Unreadable::TooLong);
        }
        if may_have_codes && has_codes(line) {
            return self.read(state, &envelopes::without_colours(line).ok_or(Unreadable::TerminalCodes)?, false);
        }
        // The space at the end of a piece belongs to the line that it is a piece of.
        let padded = without_leading_padding(line);
        let line = padded.trim_ascii_end();
        let as_utf8;
        let record = match (line, self.template) {
            ([], _) => return Ok(()),
            ([b'#', directive @ ..], _) => {
                state.context.columns = w3c::Columns::of_directive(directive).or(state.context.columns);
                return Ok(());
            }
            (_, Some(template)) => match template.parse(line, Format::Template) {
                Err(reason) if line.starts_with(b"{") => {
                    as_utf8 = String::from_utf8_lossy(line);
                    self.json.parse(&as_utf8).ok().filter(Record::is_envelope).ok_or(reason)
                }
                entry => entry.map(Record::Request),
            },
            ([b'{', ..], None) => {
                // nginx copies a header's bytes as they are. Those past ASCII are no part of a name.
                as_utf8 = simdutf8::basic::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Into::into);
                self.json.parse(&as_utf8)
            }
            (_, None) => self.parse_text(state.context, line).map(Record::Request),
        };
        match record {
            Ok(Record::Request(mut entry)) => {
                entry.time = entry.time.or(state.time);
                (state.visit)(&entry);
                Ok(())
            }
            Ok(Record::Envelope(envelope)) => self.open(state, &envelope),
            Err(_) if envelopes::is_divider(line) => Ok(()),
            Err(outer) => match self.open(state, &envelopes::prefixed(padded).ok_or(outer)?) {
                Err(Unreadable::UnknownFormat) if outer != Unreadable::AmbiguousClient => Err(outer),
                inner => inner,
            },
        }
    }

    fn open<F: FnMut(&Entry<'_>)>(
        &self,
        state: &mut Unwrapping<'_, F>,
        envelope: &Envelope<'_>,
    ) -> Result<(), Unreadable> {
        if state.depth == MAX_DEPTH {
            return Err(Unreadable::UnknownFormat);
        }
        state.depth += 1;
        state.time = envelope.time.or(state.time);
        let Some(Stream { number, goes_on }) = envelope.stream else {
            return self.read(state, &envelope.content, true);
        };
        let pieces = &mut state.context.pieces[number];
        if pieces.is_empty() && !goes_on {
            return self.read(state, &envelope.content, true);
        }
        let room = MAX_LINE_LENGTH + 1 - pieces.len();
        pieces.extend_from_slice(&envelope.content[..envelope.content.len().min(room)]);
        if goes_on {
            return Ok(());
        }
        let whole = mem::take(pieces);
        self.read(state, &whole, true)
    }

    fn parse_text<'a>(&self, context: &Context, line: &'a [u8]) -> Result<Entry<'a>, Unreadable> {
        match line {
            [b'[', timed @ ..] if times::starts_with_date(timed) => return envoy::parse(timed),
            [b'[', b'0'..=b'3', _, b'/', ..] => {
                return self.proxy_manager.parse(line, Format::NginxProxyManager).or(Err(Unreadable::UnknownFormat));
            }
            [b'['] | [b'[', b'{', ..] => return Err(Unreadable::JsonArray),
            _ => {}
        }
        if let Some(entry) = context.columns.and_then(|columns| columns.parse(line)) {
            return entry;
        }
        if let Some(entry) = alb::parse(line) {
            return entry;
        }
        haproxy::parse(line).or_else(|| combined::parse(line)).unwrap_or_else(|| match context.columns {
            Some(_) => Err(Unreadable::WrongColumns),
            None => w3c::parse_without_header(line),
        })
    }
}

/// Whether some lines hold a terminal's codes. Servers escape these, so they come from `grep` or the like.
pub fn has_codes(lines: &[u8]) -> bool {
    memchr::memchr(ESCAPE, lines).is_some()
}

/// Joining files leaves byte order marks before lines, and truncating a file in use leaves zero bytes.
fn without_leading_padding(mut line: &[u8]) -> &[u8] {
    while let [0, rest @ ..] | [0xef, 0xbb, 0xbf, rest @ ..] = line {
        line = rest;
    }
    line.trim_ascii_start()
}
