//! A site's robots.txt, read and checked.

use alloc::vec::Vec;

use super::quirks::Quirks;
use super::{faults, lines, tables};
use crate::compile::diagnostic::{Checked, Report};
use crate::pack::robots::RobotsSpec;
use crate::pack::site::{Site, SiteSource};
use crate::verify::bundle::records::RobotsRecord;
use crate::{Bundle, Robots, RobotsCrawler, SourceKind, pack};

/// How much of a robots.txt is read, in bytes: the 500 KiB that RFC 9309 (Section 2.5) asks of every crawler.
pub const MAX_ROBOTS_SIZE: usize = 500 << 10;

/// How long a fetched robots.txt is in force, in seconds: the day that RFC 9309 (Section 2.4) gives a crawler's copy.
pub const ROBOTS_LIFETIME: i64 = 86_400;

/// A robots.txt by itself, outside a site's bundle.
///
/// ```
/// let file = sailcheck_core::RobotsFile::parse(b"User-agent: *\nDisallow: /search\n").value.ok_or("invalid")?;
/// let ruling = file.robots().crawler("Googlebot", "search").ruling(b"/search?q=sail");
/// assert!(ruling.disallowed);
/// assert_eq!((ruling.group, ruling.line.map(|line| line.number)), (Some("*"), Some(2)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct RobotsFile {
    bundle: Bundle,
    record: RobotsRecord,
}

/// What a valid robots.txt holds, as a source.
#[derive(Clone, Debug)]
pub struct RobotsContent {
    pub(crate) groups: RobotsSpec,
    /// A local file is maintained by the site, and does not expire.
    pub(crate) is_local: bool,
}

impl RobotsFile {
    /// Reads a file. A faulty line is a warning, and forbids nothing. An HTML page is an error.
    pub fn parse(bytes: &[u8]) -> Checked<Self> {
        let Checked { value, diagnostics } = RobotsContent::parse(bytes, true);
        let file = value.and_then(|content| {
            let source = SiteSource { robots: content.groups, ..SiteSource::missing("", SourceKind::Robots) };
            let bytes = pack::write(&Site { sources: [source].into(), ..Site::default() });
            let bundle = Bundle::from_checked_bytes(bytes).ok()?;
            Some(Self { record: bundle.tables().sources.first()?.robots, bundle })
        });
        Checked { value: file, diagnostics }
    }

    /// What it allows and forbids.
    pub fn robots(&self) -> Robots<'_> {
        Robots::new(&self.bundle, &self.record)
    }
}

impl<'b> Robots<'b> {
    /// The groups that bind a crawler: its own, or else those that it falls back to.
    pub fn crawler(self, name: &str, category: &str) -> RobotsCrawler<'b> {
        let fallbacks = Quirks::built_in().fallbacks(name, category);
        let twin = Some(fallbacks.twin.as_bytes()).filter(|twin| !twin.is_empty());
        self.crawler_named([name].into_iter().chain(fallbacks.names).map(str::as_bytes), twin.into_iter())
    }
}

impl RobotsContent {
    pub(crate) fn parse(bytes: &[u8], is_local: bool) -> Checked<Self> {
        let bytes = with_line_feeds(bytes);
        let mut report = Report::new(&bytes);
        let groups = read(&mut report);
        report.finish(groups.map(|groups| Self { groups, is_local }))
    }
}

fn read(report: &mut Report<'_>) -> Option<RobotsSpec> {
    let file = faults::within_limit(report.input(), report);
    let lines = lines::read(file);
    if !faults::is_robots_txt(file, &lines, report) {
        return None;
    }
    faults::warn_of_lines(&lines, report);
    let groups = tables::build(&lines);
    if groups.is_none() {
        let message = "its groups share names in too many ways to be merged; give each name one group";
        report.add(faults::TOO_INTRICATE, &(0..0), message);
    }
    groups
}

/// Replaces each lone CR with LF, because diagnostics count lines by LF. Offsets do not change.
pub(super) fn with_line_feeds(file: &[u8]) -> Vec<u8> {
    let is_lone_return = |at: usize, byte: u8| byte == b'\r' && file.get(at + 1) != Some(&b'\n');
    file.iter().enumerate().map(|(at, &byte)| if is_lone_return(at, byte) { b'\n' } else { byte }).collect()
}
