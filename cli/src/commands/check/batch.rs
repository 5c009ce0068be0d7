//! `sailcheck check --batch`: one explanation for each line of JSON, in order.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::Context;
use serde::{Deserialize, Deserializer};

use super::checker::Checker;
use super::json::Report;
use super::request::{Request, RequestParts};
use crate::exit::CheckFailed;
use crate::options::Format;
use crate::{files, output};

/// The longest line, in bytes. It fits the longest header that Envoy accepts, even with every byte escaped.
const LONGEST_LINE: usize = 1 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct Line {
    #[serde(default, deserialize_with = "present")]
    ip: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    user_agent: Option<Option<String>>,
    path: Option<String>,
    url: Option<String>,
    method: Option<String>,
    headers: Option<Vec<(String, String)>>,
}

/// Distinguishes a key that is `null` from a missing key.
fn present<'de, D: Deserializer<'de>>(value: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(value).map(Some)
}

/// Stops at the first bad line. Skipping it would put the answers out of line with their requests.
pub fn run(checker: &mut Checker<'_>, path: &Path, format: Format) -> anyhow::Result<()> {
    let mut input = BufReader::new(files::open(path)?);
    let mut out = BufWriter::new(io::stdout().lock());
    let mut bytes = Vec::new();
    for number in 1_u64.. {
        // A program that feeds us line by line waits for each answer.
        if input.buffer().is_empty() {
            out.flush()?;
        }
        bytes.clear();
        let read = input.by_ref().take(LONGEST_LINE as u64 + 1).read_until(b'\n', &mut bytes);
        if read.with_context(|| files::cannot_read(path))? == 0 {
            break;
        }
        let fault = |fault| CheckFailed::Because(format!("{}, line {number}: {fault}", files::name(path)));
        let Some(line) = parse(&bytes).map_err(fault)? else { continue };
        let request = line.into_request().map_err(|why| fault(why.into()))?;
        checker.explain(&request, |explanation, checker| {
            let answer = match format {
                Format::Json => serde_json::to_string(&Report::new(explanation, checker.asks_dns()))?,
                Format::Text => explanation.verdict.header(),
            };
            Ok(writeln!(out, "{answer}")?)
        })?;
    }
    out.flush()?;
    if checker.unanswered > 0 {
        output::warn(format_args!(
            "DNS failed, timed out or reached the limit on lookups for {}",
            output::counted(checker.unanswered, "request")
        ));
    }
    Ok(())
}

impl Line {
    /// `ip` and `userAgent` may be `null`, but must be present unless `url` or `headers` replaces them. Otherwise a
    /// misspelt key would silently give `no-claim`.
    fn into_request(self) -> Result<Request, &'static str> {
        if self.ip.is_none() && self.url.is_none() {
            return Err("missing field `ip`; write null where it is unknown");
        } else if self.user_agent.is_none() && self.headers.is_none() {
            return Err("missing field `userAgent`; write null where there is none");
        }
        let texts = [self.ip.flatten(), self.user_agent.flatten(), self.path, self.url, self.method];
        let [address, user_agent, path, url, method] = texts.map(|text| text.map(String::into_bytes));
        let headers = self.headers.into_iter().flatten().map(|(name, value)| (name.into(), value.into())).collect();
        RequestParts { address, user_agent, path, url, method, headers }.try_into()
    }
}

/// `None` for an empty line.
fn parse(bytes: &[u8]) -> Result<Option<Line>, String> {
    if bytes.strip_suffix(b"\n").unwrap_or(bytes).len() > LONGEST_LINE {
        return Err(format!("it is longer than {LONGEST_LINE} bytes"));
    }
    let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(bytes);
    let json = text.trim();
    (!json.is_empty()).then(|| serde_json::from_str(json)).transpose().map_err(|error| {
        let cause = error.to_string().replace(" at line 1 column", " at column");
        format!(r#"{cause}; write one object a line, such as {{"ip": "192.0.2.1", "userAgent": "ExampleBot"}}"#)
    })
}
