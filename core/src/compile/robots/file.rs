//! A site's robots.txt (RFC 9309), read and checked.

use alloc::vec::Vec;

use super::lookup::Robots;
use super::tables::{self, Tables};
use super::{faults, lines};
use crate::compile::diagnostic::{Checked, Report};

/// How much of a robots.txt is read, in bytes: the 500 KiB that RFC 9309 (Section 2.5) asks of every crawler.
pub const MAX_ROBOTS_SIZE: usize = 500 << 10;

/// A robots.txt.
///
/// ```
/// let file = sailcheck_core::RobotsFile::parse(b"User-agent: *\nDisallow: /search\n").value.ok_or("invalid")?;
/// let ruling = file.robots().crawler("Googlebot", "search").ruling(b"/search?q=sail");
/// assert!(ruling.disallowed);
/// assert_eq!((ruling.group, ruling.line.map(|line| line.number)), (Some("*"), Some(2)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct RobotsFile(Tables);

impl RobotsFile {
    /// Reads a file. A faulty line is a warning, and forbids nothing. An HTML page is an error.
    pub fn parse(bytes: &[u8]) -> Checked<Self> {
        let bytes = with_line_feeds(bytes);
        let mut report = Report::new(&bytes);
        let file = Self::read(&mut report);
        report.finish(file)
    }

    /// What it allows and forbids.
    pub fn robots(&self) -> Robots<'_> {
        Robots(&self.0)
    }

    fn read(report: &mut Report<'_>) -> Option<Self> {
        let file = faults::within_limit(report.input(), report);
        let lines = lines::read(file);
        if !faults::is_robots_txt(file, &lines, report) {
            return None;
        }
        faults::warn_of_lines(&lines, report);
        let tables = tables::build(&lines);
        if tables.is_none() {
            let message = "its groups share names in too many ways to be merged; give each name one group";
            report.add(faults::TOO_INTRICATE, &(0..0), message);
        }
        tables.map(Self)
    }
}

/// A diagnostic counts lines by LF, so a CR that stands alone becomes one. Every byte keeps its place.
pub(super) fn with_line_feeds(file: &[u8]) -> Vec<u8> {
    let is_lone_return = |at: usize, byte: u8| byte == b'\r' && file.get(at + 1) != Some(&b'\n');
    file.iter().enumerate().map(|(at, &byte)| if is_lone_return(at, byte) { b'\n' } else { byte }).collect()
}
