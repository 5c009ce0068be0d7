//! Whether a live publisher can be found and used, as Sections 3 and 5 ask. Each finding says what to change.

mod directory;
mod freshness;
mod user_agent;

use alloc::{string::String, string::ToString, vec, vec::Vec};
use core::fmt::Display;

use sailcheck_core::{Checked, Document, Origin, Quoted, Space, Timestamp};
use sailcheck_holder::{Failure, FailureKind, MAX_REDIRECTS, Redirect, ShownUrl};
use serde::Serialize;

use crate::lint;
pub use directory::DirectoryProbe;
pub use freshness::CacheHeaders;

/// Section 4.1.
const MEDIA_TYPE: &str = "application/sail+toml";

/// The result of one check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The stable name of the check.
    pub check: &'static str,
    /// How it went.
    pub result: Grade,
    /// What was found.
    pub message: String,
    /// What to change, unless it passed.
    pub remedy: Option<String>,
    /// The section of the SAIL draft. A key directory's checks have none.
    pub section: Option<&'static str>,
}

/// How a check went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    /// There is nothing to change.
    Pass,
    /// Consumers can use the document, but the draft asks for something else.
    Warning,
    /// Consumers cannot find or use the document.
    Error,
}

#[derive(Clone, Copy)]
struct Check {
    name: &'static str,
    section: Option<&'static str>,
}

const STATUS: Check = Check { name: "status", section: Some("3") };
const REDIRECTS: Check = Check { name: "redirects", section: Some("3") };
const MEDIA: Check = Check { name: "media-type", section: Some("3") };
const VALIDITY: Check = Check { name: "validity", section: Some("4") };
const EXPIRY: Check = Check { name: "expiry", section: Some("5") };

impl Check {
    fn pass(self, message: impl Display) -> Finding {
        let Self { name: check, section } = self;
        Finding { check, result: Grade::Pass, message: message.to_string(), remedy: None, section }
    }

    fn warning(self, message: impl Display, remedy: impl Display) -> Finding {
        Finding { result: Grade::Warning, remedy: Some(remedy.to_string()), ..self.pass(message) }
    }

    fn error(self, message: impl Display, remedy: impl Display) -> Finding {
        Finding { result: Grade::Error, ..self.warning(message, remedy) }
    }
}

/// A response with status 200.
#[derive(Clone, Copy, Debug)]
pub struct Served<'a> {
    /// The redirects that led to it.
    pub redirects: &'a [Redirect],
    /// Its `Content-Type`, in lower case and without parameters.
    pub media_type: Option<&'a str>,
    /// Its headers on caching.
    pub cache: &'a CacheHeaders,
    /// Its body, without any content coding.
    pub body: &'a [u8],
}

/// The probe of one origin.
#[derive(Debug)]
pub struct Probe {
    origin: Origin,
    space: Space,
    /// In the order of the checks.
    pub findings: Vec<Finding>,
    /// The body that was served. It is empty if none was.
    pub body: Vec<u8>,
    /// What `lint` makes of that body.
    pub linted: Checked<Document>,
}

impl Probe {
    /// Judges the fetch of the origin's document.
    pub fn new(origin: Origin, fetched: Result<Served<'_>, &Failure>, space: Space, now: Timestamp) -> Self {
        let served = match fetched {
            Ok(served) => served,
            Err(failure) => {
                let findings = vec![STATUS.error(&failure.message, remedy(failure))];
                let linted = Checked { value: None, diagnostics: Vec::new() };
                return Self { origin, space, findings, body: Vec::new(), linted };
            }
        };
        let linted = lint(served.body, space, now);
        let mut findings = vec![
            STATUS.pass(format_args!("{} gives status 200", origin.document_url())),
            redirects(served.redirects),
            media_type(MEDIA, MEDIA_TYPE, served.media_type),
            validity(&linted, served.media_type),
        ];
        if let Some(document) = &linted.value {
            let seconds_left = document.effective_expiry(now).seconds_since(now);
            if seconds_left > 0 {
                findings.push(EXPIRY.pass(format_args!("a copy received now is in force for {seconds_left} s")));
                findings.push(freshness::check(served.cache, document, now));
            } else {
                findings.push(EXPIRY.error(
                    "a copy received now has expired, so it confirms and refutes nothing",
                    "Set a later expiry, and purge any cache that still serves the old document.",
                ));
            }
        }
        Self { origin, space, findings, body: served.body.into(), linted }
    }

    /// The origin that is probed.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }
}

/// What a publisher can do about a document that could not be fetched.
fn remedy(failure: &Failure) -> &'static str {
    match (failure.kind, failure.status) {
        (_, Some(404 | 410)) => {
            "Serve the document at exactly this path. Some static hosts leave out folders that start with a dot."
        }
        (_, Some(401 | 403 | 429)) => {
            "Exempt this path from log-ins, bot challenges and rate limits: programs fetch it."
        }
        (FailureKind::Http, _) => "Answer with status 200 and the document, or with a redirect to it.",
        (FailureKind::Policy, _) => {
            "Serve the document from a public address, over https on port 443, within five redirects."
        }
        (FailureKind::Network, _) => {
            "Check the DNS records, the TLS certificate and its chain, and that the whole body arrives in time."
        }
        (FailureKind::Content, _) => "Serve a document of 512 KiB at most, plain or in gzip.",
    }
}

fn redirects(redirects: &[Redirect]) -> Finding {
    let Some(last) = redirects.last() else { return REDIRECTS.pass("there is no redirect") };
    let (count, to) = (redirects.len(), ShownUrl(&last.to));
    match count {
        1 => REDIRECTS.pass(format_args!("one redirect leads to {to}")),
        MAX_REDIRECTS => REDIRECTS.warning(
            format_args!("{count} redirects lead to {to}, which is the most that consumers must follow"),
            "Redirect straight to the last URL.",
        ),
        _ => REDIRECTS.pass(format_args!("{count} redirects lead to {to}")),
    }
}

/// A warning only, since consumers must accept any type for the sake of static hosts.
fn media_type(check: Check, wanted: &str, served: Option<&str>) -> Finding {
    let remedy = format_args!("Send `Content-Type: {wanted}` if the server lets you.");
    match served {
        Some(served) if served == wanted => check.pass(format_args!("the media type is `{wanted}`")),
        Some(other) => check.warning(format_args!("the media type is {}", Quoted(other)), remedy),
        None => check.warning("the response has no media type", remedy),
    }
}

fn validity(linted: &Checked<Document>, media_type: Option<&str>) -> Finding {
    match (&linted.value, linted.diagnostics.len()) {
        (Some(_), 0) => VALIDITY.pass("the document is valid"),
        (Some(_), _) => VALIDITY.warning("the document is valid, with warnings", "Follow the diagnostics."),
        (None, _) if media_type == Some("text/html") => VALIDITY.error(
            "the body is a web page, not a valid document",
            "Exempt this path from catch-all routes and bot challenges, and serve the document itself.",
        ),
        (None, _) => VALIDITY
            .error("the document is not valid, so consumers ignore all of it", "Fix the errors in the diagnostics."),
    }
}
