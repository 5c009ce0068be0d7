//! `sailcheck check --batch`: one explanation for each line of JSON, in order.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::Context;
use sailcheck_core::{Bundle, Request, Timestamp};

use crate::exit::Wanting;
use crate::files;
use crate::options::Format;

/// In bytes: room for the longest header that Envoy takes, with every byte of it escaped.
const LONGEST_LINE: usize = 1 << 20;

/// A key must be there, though it may be `null`: a misspelt one would silently give `no-claim`.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct Line {
    #[serde(deserialize_with = "Option::deserialize")]
    ip: Option<String>,
    #[serde(deserialize_with = "Option::deserialize")]
    user_agent: Option<String>,
    path: Option<String>,
}

/// Stops at the first bad line, since a gap would shift the answers against their requests.
pub fn run(bundle: &Bundle, path: &Path, now: Timestamp, format: Format) -> anyhow::Result<()> {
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
        let fault = |fault| Wanting::Because(format!("{}, line {number}: {fault}", files::name(path)));
        let Some(line) = parse(&bytes).map_err(fault)? else { continue };
        let [address, user_agent, path] =
            [&line.ip, &line.user_agent, &line.path].map(|text| text.as_deref().unwrap_or_default().as_bytes());
        let explanation = bundle.explain(&Request { address, user_agent, path, now });
        match format {
            Format::Json => writeln!(out, "{}", explanation.to_json())?,
            Format::Text => writeln!(out, "{}", explanation.verdict.header())?,
        }
    }
    Ok(out.flush()?)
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
