//! One line of the decision log. It holds no query, cookie or signature.

use std::borrow::Cow;
use std::io::{self, Write};
use std::net::IpAddr;

use sailcheck_core::{Timestamp, Verdict};
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::state::report::Time;

/// Text from a client is cut after this many bytes. Most servers allow no longer header line.
const MAX_FIELD_SIZE: usize = 8192;

/// A request and its verdict. A part that is not known is empty.
pub struct Decision<'a> {
    pub time: Timestamp,
    pub ip: Option<IpAddr>,
    pub host: &'a [u8],
    pub method: &'a [u8],
    pub target: &'a [u8],
    pub user_agent: &'a [u8],
    pub verdict: &'a Verdict<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Line<'a> {
    time: Time,
    ip: Option<IpAddr>,
    host: Option<Cow<'a, str>>,
    method: Option<Cow<'a, str>>,
    path: Option<Cow<'a, str>>,
    user_agent: Cow<'a, str>,
    #[serde(flatten)]
    verdict: &'a Verdict<'a>,
}

impl Decision<'_> {
    /// The line as JSON, with its line break.
    pub(super) fn to_line(&self) -> Vec<u8> {
        let known = |bytes| Some(text(bytes)).filter(|text| !text.is_empty());
        let line = Line {
            time: Time(self.time),
            ip: self.ip,
            host: known(self.host),
            method: known(self.method),
            path: self.target.split(|byte| b"?#".contains(byte)).next().and_then(known),
            user_agent: text(self.user_agent),
            verdict: self.verdict,
        };
        let mut json = Vec::with_capacity(512);
        // Writing to memory cannot fail.
        let _ = line.serialize(&mut Serializer::with_formatter(&mut json, EscapeControls));
        json.push(b'\n');
        json
    }
}

fn text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_FIELD_SIZE)])
}

/// Also escapes the control characters from U+007F up. JSON allows them unescaped, but a terminal acts on some of them.
struct EscapeControls;

impl Formatter for EscapeControls {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, mut fragment: &str) -> io::Result<()> {
        while let Some((at, control)) = fragment.char_indices().find(|(_, character)| character.is_control()) {
            write!(writer, "{}\\u{:04x}", &fragment[..at], u32::from(control))?;
            fragment = &fragment[at + control.len_utf8()..];
        }
        writer.write_all(fragment.as_bytes())
    }
}
