//! What the explorer asks, and its answers. Their TypeScript types are generated from these.

use alloc::{string::String, string::ToString, vec::Vec};

use sailcheck_core::{
    AddressList, Bundle, Diagnostic, Origin, Request, Severity, Space, Timestamp, compile_document, parse_prefix,
};
use serde::Serialize;

use crate::outline::{Lifetime, Outline, Place, Places, Reasoning, Sample, Totals};
use crate::{Change, Diff, Import, Remark, diff, lint, lint_creation_time, lint_list};

/// Used while the Origin field is empty or invalid.
const PLACEHOLDER_ORIGIN: &str = "https://your-origin.example";

/// A valid document as received at one time, compiled with every name in it pinned.
pub struct Exploration {
    /// The data for the diagrams.
    pub outline: Outline,
    bundle: Bundle,
}

/// The result of checking a text.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Analysis {
    kind: TextKind,
    problems: Vec<Problem>,
    /// `None` for an invalid document.
    summary: Option<Summary>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
struct Summary {
    totals: Totals,
    lifetime: Lifetime,
    samples: Vec<Sample>,
}

impl Exploration {
    /// Checks a text. There is something to explore if it is a valid document.
    pub fn new(text: &[u8], origin: &str, space: Space, now: Timestamp) -> (Analysis, Option<Self>) {
        let (linted, places) = (lint(text, space, now), Places::new(text));
        let problems = problems(&linted.diagnostics, &places);
        let exploration = linted.value.and_then(|document| {
            let origin: Origin = origin.parse().or_else(|_| PLACEHOLDER_ORIGIN.parse()).ok()?;
            let bundle = Bundle::load(&compile_document(text, &origin, now, space, now).value?).ok()?;
            Some(Self { outline: Outline::new(document, places), bundle })
        });
        let summary = exploration.as_ref().map(|Self { outline, bundle }| Summary {
            totals: outline.totals(),
            lifetime: outline.lifetime(now),
            samples: outline.samples(bundle),
        });
        let kind = if summary.is_some() { TextKind::Document } else { TextKind::of(text) };
        (Analysis { kind, problems, summary }, exploration)
    }

    /// The verdict on a request, with its reasoning.
    pub fn test(&self, address: &str, user_agent: &str, now: Timestamp) -> Reasoning {
        let (address, user_agent) = (address.as_bytes(), user_agent.as_bytes());
        self.outline.reasoning(&self.bundle, &Request { address, user_agent, path: b"/", now })
    }
}

/// What a text was meant to be, whether or not it is valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum TextKind {
    /// A SAIL document.
    Document,
    /// An address list.
    List,
    /// A web page.
    Page,
    /// Nothing but white space.
    Empty,
    /// None of these.
    Other,
}

impl TextKind {
    /// Guesses the kind from the text, without a full parse.
    pub fn of(bytes: &[u8]) -> Self {
        let text = String::from_utf8_lossy(bytes);
        let text = text.trim_start_matches('\u{feff}').trim();
        let starts = ["schema", "[[services]]", "[[prefix_sets]]", "ipv4_prefixes", "ipv6_prefixes"];
        let has_address = || {
            let mut words = text.split(|character: char| !character.is_ascii_hexdigit() && !".:".contains(character));
            words.any(|word| word.len() > 5 && parse_prefix(word).is_ok())
        };
        match text.chars().next() {
            None => Self::Empty,
            Some('<') if AddressList::parse(bytes, Space::Example, &["*".into()]).value.is_some() => Self::List,
            Some('<') => Self::Page,
            _ if text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start))) => {
                Self::Document
            }
            _ if core::str::from_utf8(bytes).is_err() => Self::Other,
            Some(first) if (first == '{' || !text.contains(" = ")) && has_address() => Self::List,
            _ => Self::Other,
        }
    }
}

/// What a new version changes for requests, with the problems of each version apart.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    remarks: Vec<Remark>,
    changes: Vec<Change>,
    /// When a copy of the old version that is received now expires.
    #[cfg_attr(feature = "typescript", ts(type = "number | null"))]
    old_expiry: Option<Timestamp>,
    in_old: Vec<Problem>,
    in_new: Vec<Problem>,
}

impl Comparison {
    /// As [`diff`].
    pub fn new(old: &[u8], new: &[u8], space: Space, now: Timestamp) -> Self {
        let Diff { remarks, changes, diagnostics, old: version, .. } = diff(old, new, space, now);
        let within = |source, text| {
            let found = diagnostics.iter().filter(|diagnostic| diagnostic.source.as_deref() == Some(source));
            problems(found, &Places::new(text))
        };
        let old_expiry = version.map(|version| version.expires);
        Self { remarks, changes, old_expiry, in_old: within(Diff::OLD, old), in_new: within(Diff::NEW, new) }
    }
}

/// A document made from an address list.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Conversion {
    /// `None` where `fault` or a problem says why there is none.
    document: Option<String>,
    fault: Option<String>,
    /// The problems of the list.
    problems: Vec<Problem>,
}

impl Conversion {
    /// Commas or spaces stand between the names of the services. `select` has one label on each line.
    pub fn new(body: &[u8], services: &str, select: &str, exhaustive: bool, space: Space, now: Timestamp) -> Self {
        let names = services.split(|character: char| character == ',' || character.is_whitespace());
        let mut import = Import::new(names.filter(|name| !name.is_empty()).map(String::from).collect());
        import.exhaustive = exhaustive;
        import.select = select.lines().map(str::trim).filter(|label| !label.is_empty()).map(String::from).collect();
        let labels = import.labels();
        let mut read = AddressList::parse(body, space, &labels);
        if let Some(list) = &read.value {
            read.diagnostics.extend(lint_list(list, body, &labels, &[]));
            read.diagnostics.extend(lint_creation_time(list, body, &[]));
        }
        let (document, fault) = match read.value.map(|list| import.document(&[list], now)).transpose() {
            Ok(document) => (document, None),
            Err(fault) => (None, Some(fault.to_string())),
        };
        Self { document, fault, problems: problems(&read.diagnostics, &Places::new(body)) }
    }
}

/// Where an origin's document is.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Location {
    /// At this URL.
    Url(String),
    /// The text is not an origin. The message says how to fix it.
    Fault(String),
}

impl Location {
    /// For an origin as the user typed it.
    pub fn of(origin: &str) -> Self {
        origin.parse().map_or_else(
            |fault: sailcheck_core::OriginError| Self::Fault(fault.to_string()),
            |origin: Origin| Self::Url(origin.document_url()),
        )
    }
}

/// A diagnostic with its place in an editor.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Problem {
    code: &'static str,
    is_error: bool,
    message: String,
    section: Option<&'static str>,
    line: usize,
    column: usize,
    place: Place,
}

fn problems<'d>(diagnostics: impl IntoIterator<Item = &'d Diagnostic>, places: &Places) -> Vec<Problem> {
    let problem = |&Diagnostic { code, severity, ref message, section, line, column, ref span, .. }: &Diagnostic| {
        let is_error = severity == Severity::Error;
        Problem { code, is_error, message: message.clone(), section, line, column, place: places.of(span) }
    };
    diagnostics.into_iter().map(problem).collect()
}
