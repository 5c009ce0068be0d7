//! From the configuration and the held copies to a bundle, with the readers of all three.

mod assemble;
pub(crate) mod catalogue;
pub(crate) mod cdns;
pub(crate) mod config;
mod content;
pub(crate) mod diagnostic;
pub(crate) mod document;
pub(crate) mod hosts;
pub(crate) mod keys;
pub(crate) mod lists;
pub(crate) mod notation;
pub(crate) mod origin;
mod resolved;
pub(crate) mod robots;
mod toml_reader;
pub(crate) mod url;

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{string::String, vec::Vec};

use crate::compile::diagnostic::{Checked, Code, Diagnostic, Report};
use crate::pack;
use crate::verify::bundle::records::CopyState;
use crate::{Config, Document, LocalCopy, MAX_BUNDLE_SIZE, Origin, Receipt, SourceKind, SourceSpec, Space, Timestamp};
pub use content::Content;
use resolved::ResolvedSource;

const NOT_FETCHED: Code = Code::warning("not-fetched");
const RECEIPT_UNKNOWN: Code = Code::warning("receipt-unknown").section("5");
const EXPIRED: Code = Code::warning("copy-expired").section("5");
const NAME_NOT_LISTED: Code = Code::warning("name-not-listed").section("6");
const NAME_NOT_PINNED: Code = Code::warning("name-not-pinned").section("6");
const BUNDLE_TOO_LARGE: Code = Code::error("bundle-too-large");

/// How far in the future a copy's time of receipt may be, in seconds. This allows for clock skew, but is too short to
/// extend a copy's life.
pub const CLOCK_TOLERANCE: i64 = 300;

/// How many unpinned names a diagnostic spells out.
const NAMES_SHOWN: usize = 10;

/// A copy of a source, as it was received.
#[derive(Clone, Copy, Debug)]
pub struct HeldCopy<'a> {
    /// The [`SourceSpec::url`] that it is a copy of.
    pub url: &'a str,
    /// Its bytes, without any content coding.
    pub body: &'a [u8],
    /// When the copy was received. A time in the configuration overrides this. Without either, the copy counts as
    /// expired.
    pub received: Option<Timestamp>,
    /// Whether a later version of this list is held back. The copy then refutes nothing.
    pub doubted: bool,
}

impl<'a> HeldCopy<'a> {
    /// A copy that is not in doubt.
    pub fn new(url: &'a str, body: &'a [u8], received: Option<Timestamp>) -> Self {
        Self { url, body, received, doubted: false }
    }
}

/// Compiles a bundle. Equal input gives equal bytes, and `now` only tests the times of receipt.
///
/// A source that is missing, invalid or too large is reported and left out whole (Section 4.2), so
/// there can be both errors and a bundle. There is none only if the configuration alone is too large.
pub fn compile(config: &Config, held: &[HeldCopy<'_>], now: Timestamp) -> Checked<Vec<u8>> {
    let mut copies = BTreeMap::new();
    copies.extend(held.iter().map(|copy| (copy.url, copy)));
    let mut compiler = Compiler::new(config, Report::new(&config.text));
    for spec in config.sources() {
        let copy = copies.get(spec.url.as_str()).copied();
        if copy.is_none() {
            let message = format_args!("{} has not been fetched yet, so {} for now", spec.url, without_copy(spec));
            compiler.report.add(NOT_FETCHED, &spec.span, message);
        }
        let content = copy.and_then(|copy| compiler.take_diagnostics(spec, spec.read(copy.body)));
        compiler.add(spec, content.zip(copy), now);
    }
    report_unmatched_names(config, &compiler.resolved, &mut compiler.report);
    compiler.finish()
}

/// Compiles one document with every name in it pinned, to try it out. An invalid one gives no bundle.
///
/// A site must not serve such a bundle: the publisher could list `Mozilla` and refute every browser.
pub fn compile_document(
    body: &[u8],
    origin: &Origin,
    received: Timestamp,
    space: Space,
    now: Timestamp,
) -> Checked<Vec<u8>> {
    let mut report = Report::new(body);
    let Some(document) = Document::read(&mut report, space) else {
        return report.finish(None);
    };
    let config = Config::pinning_all(&document, origin, space);
    let mut compiler = Compiler::new(&config, report);
    if let Some(spec) = config.sources().first() {
        compiler.add(spec, Some((Content::Document(document), &HeldCopy::new(&spec.url, body, Some(received)))), now);
    }
    compiler.finish()
}

/// Adds the sources one at a time, and never keeps more data than fits in a bundle.
struct Compiler<'c> {
    config: &'c Config,
    /// The diagnostics about the configuration.
    report: Report<'c>,
    in_sources: Vec<Diagnostic>,
    resolved: Vec<ResolvedSource>,
    /// The bytes that the resolved sources take in a bundle.
    size: usize,
}

impl<'c> Compiler<'c> {
    fn new(config: &'c Config, report: Report<'c>) -> Self {
        Self { config, report, in_sources: Vec::new(), resolved: Vec::new(), size: 0 }
    }

    fn take_diagnostics<T>(&mut self, spec: &SourceSpec, checked: Checked<T>) -> Option<T> {
        let in_source = |diagnostic| Diagnostic { source: Some(spec.url.clone()), ..diagnostic };
        self.in_sources.extend(checked.diagnostics.into_iter().map(in_source));
        checked.value
    }

    fn add(&mut self, spec: &SourceSpec, copy: Option<(Content, &HeldCopy<'_>)>, now: Timestamp) {
        let resolved = match copy {
            Some((content, held)) => {
                let received = credible_receipt(spec, &content, held, now, &mut self.report);
                ResolvedSource::new(
                    spec,
                    content,
                    received,
                    if held.doubted { CopyState::Doubted } else { CopyState::Held },
                )
            }
            None => ResolvedSource::missing(spec),
        };
        self.size += resolved.size;
        self.resolved.push(resolved);
        self.make_room(self.size.saturating_sub(MAX_BUNDLE_SIZE));
    }

    /// Leaves out the largest sources, until that many bytes are free or none is left.
    fn make_room(&mut self, bytes: usize) {
        let wanted = self.size.saturating_sub(bytes);
        while self.size > wanted {
            let sources = self.resolved.iter_mut().zip(self.config.sources());
            let Some((largest, spec)) = sources.max_by_key(|(resolved, _)| resolved.size) else { return };
            let size = core::mem::replace(largest, ResolvedSource::missing(spec)).size;
            self.size -= size;
            let mut report = Report::new(&[]);
            let message = format_args!(
                "it is the largest source, at {size} bytes, and the bundle would exceed its limit of \
                 {MAX_BUNDLE_SIZE} bytes; configure fewer sources"
            );
            report.add(content::SOURCE_TOO_LARGE, &(0..0), message);
            self.take_diagnostics(spec, report.finish::<()>(None));
        }
    }

    fn finish(mut self) -> Checked<Vec<u8>> {
        let mut bytes = pack::write(&assemble::assemble(self.config, &self.resolved));
        while bytes.len() > MAX_BUNDLE_SIZE && bytes.len() - MAX_BUNDLE_SIZE <= self.size {
            self.make_room(bytes.len() - MAX_BUNDLE_SIZE);
            bytes = pack::write(&assemble::assemble(self.config, &self.resolved));
        }
        if bytes.len() > MAX_BUNDLE_SIZE {
            let message = format_args!(
                "the bundle would have {} bytes, and the limit is {MAX_BUNDLE_SIZE}; configure fewer names",
                bytes.len()
            );
            self.report.add(BUNDLE_TOO_LARGE, &(0..0), message);
        }
        let mut compiled = self.report.finish(Some(bytes));
        compiled.diagnostics.extend(self.in_sources);
        compiled
    }
}

/// What it means that a source has no copy in force.
fn without_copy(spec: &SourceSpec) -> &'static str {
    if spec.kind == SourceKind::Robots { "nothing is disallowed" } else { "its names are indeterminate" }
}

/// When a copy was received. `None` if that is unknown or in the future. Reports a copy that is not in force.
fn credible_receipt(
    spec: &SourceSpec,
    content: &Content,
    held: &HeldCopy<'_>,
    now: Timestamp,
    report: &mut Report<'_>,
) -> Option<Timestamp> {
    if content.fixed_expiry().is_some() {
        return None;
    }
    let stated = match spec.local {
        // The configuration's time may be that of a newer file, which is held back.
        Some(LocalCopy { received: Receipt::At(time), .. }) if !held.doubted => Some(time),
        _ => held.received,
    };
    let received = stated.filter(|&time| time <= now.plus_seconds(CLOCK_TOLERANCE));
    let (url, span) = (&spec.url, &spec.span);
    match (stated, received.map(|received| content.effective_expiry(received))) {
        (None, _) => {
            let message = format_args!(
                "it is not known when the copy of {url} was fetched, so it counts as expired; set its \
                     `received` time"
            );
            report.add(RECEIPT_UNKNOWN, span, message);
        }
        (Some(time), None) => {
            let message = format_args!(
                "the copy of {url} is stamped {time}, which is in the future, so it counts as expired; check the clock"
            );
            report.add(RECEIPT_UNKNOWN, span, message);
        }
        (_, Some(expires)) if expires <= now => {
            let message =
                format_args!("the copy of {url} expired at {expires}, so {}; fetch it again", without_copy(spec));
            report.add(EXPIRED, span, message);
        }
        _ => {}
    }
    received
}

/// Reports the names that a document lists and the site does not pin, and the reverse.
fn report_unmatched_names(config: &Config, resolved: &[ResolvedSource], report: &mut Report<'_>) {
    let listed_at = |index: usize| resolved.get(index)?.listed.as_deref();
    let mut listed: BTreeSet<&String> = BTreeSet::new();
    for (index, spec) in config.sources().iter().enumerate() {
        let mut unpinned = Vec::new();
        for name in listed_at(index).unwrap_or_default().iter().map(|service| service.name.value.as_str()) {
            match config
                .pins
                .get(name)
                .filter(|pin| pin.evidence.document.is_some_and(|document| document.source == index))
            {
                Some(pin) => listed.extend([&pin.name.value]),
                None => unpinned.push(name),
            }
        }
        if !unpinned.is_empty() {
            let more = if unpinned.len() > NAMES_SHOWN { " and more" } else { "" };
            unpinned.truncate(NAMES_SHOWN);
            let (url, names) = (&spec.url, unpinned.join("`, `"));
            report.add(
                NAME_NOT_PINNED,
                &spec.span,
                format_args!("{url} also lists `{names}`{more}; a name has no effect until you add it to `services`"),
            );
        }
    }
    for pin in &config.pins.list {
        if pin.evidence.document.and_then(|document| listed_at(document.source)).is_some()
            && !listed.contains(&pin.name.value)
        {
            let message = format_args!(
                "the document does not list `{}`, so its claims are indeterminate; check the spelling",
                pin.name.value
            );
            report.add(NAME_NOT_LISTED, &pin.name.span, message);
        }
    }
}
