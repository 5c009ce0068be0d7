//! How well each log could be read.

use std::cmp::Reverse;

use indexmap::IndexMap;
use serde::Serialize;

use super::Report;
use crate::formats::{Format, Unreadable};
use crate::reading::{Digest, SKIPS_KEPT};

const SKIPPED_LINES_REPORTED: usize = 20;

#[derive(Default, Serialize)]
pub struct Log {
    pub name: String,
    pub formats: Vec<&'static str>,
    pub lines: u64,
    pub skipped: u64,
    /// Requests that the filter leaves out.
    pub filtered: u64,
    /// Lines that repeat the request of another line, such as subrequests.
    pub repeats: u64,
    /// Why the log could not be read to its end.
    pub failure: Option<String>,
    #[serde(skip)]
    numbered_lines: u64,
    /// Requests whose line has no field for `User-Agent`, and those where the field is empty.
    #[serde(skip)]
    user_agent_absent: u64,
    #[serde(skip)]
    user_agent_empty: u64,
    /// Requests for which Caddy logged an address that the client could have forged.
    #[serde(skip)]
    pub caddy_without_address: u64,
    /// Requests that the filter leaves out because their line lacks the time, or the host.
    #[serde(skip)]
    pub without_time: u64,
    #[serde(skip)]
    pub without_host: u64,
    #[serde(skip)]
    pub has_referrers: bool,
    #[serde(skip)]
    reasons: IndexMap<Unreadable, u64, foldhash::fast::RandomState>,
    #[serde(skip)]
    first_skipped: Vec<SkippedLine>,
}

#[derive(Clone, Serialize)]
pub struct SkippedLine {
    pub log: String,
    pub line: u64,
    pub reason: String,
    /// The start of the line.
    pub text: String,
}

impl Log {
    pub fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    /// Takes in the next block.
    pub fn add(&mut self, digest: &Digest) {
        for format in &digest.formats {
            if !self.has(*format) {
                self.formats.push(format.as_str());
            }
        }
        for skip in digest.skips.iter().take(SKIPS_KEPT - self.first_skipped.len()) {
            let (line, reason) = (self.numbered_lines + skip.line, skip.reason.to_string());
            self.first_skipped.push(SkippedLine { log: self.name.clone(), line, reason, text: skip.start.clone() });
        }
        digest.reasons.iter().for_each(|(&reason, count)| *self.reasons.entry(reason).or_default() += count);
        let skipped: u64 = digest.reasons.values().sum();
        self.lines += digest.traffic.requests + digest.filtered + skipped;
        self.filtered += digest.filtered;
        self.without_time += digest.without_time;
        self.without_host += digest.without_host;
        self.has_referrers |= digest.has_referrers;
        self.skipped += skipped;
        self.repeats += digest.repeats;
        self.numbered_lines += digest.numbered_lines;
        self.user_agent_absent += digest.user_agent_absent;
        self.user_agent_empty += digest.user_agent_empty;
        self.caddy_without_address += digest.caddy_without_address;
    }

    pub fn has(&self, format: Format) -> bool {
        self.formats.contains(&format.as_str())
    }

    pub fn is_unreadable(&self) -> bool {
        self.lines > 0 && self.skipped == self.lines
    }

    /// The most common reason for skipping a line.
    pub fn commonest_reason(&self) -> Option<Unreadable> {
        self.reasons.iter().min_by_key(|&(_, count)| Reverse(count)).map(|(reason, _)| *reason)
    }

    /// The requests whose `User-Agent` was not logged. A field that is empty in every line counts as missing.
    pub fn without_user_agent(&self) -> u64 {
        let requests = self.lines - self.skipped;
        let is_never_logged = self.user_agent_absent + self.user_agent_empty == requests;
        if is_never_logged && !self.has(Format::DecisionLog) { requests } else { self.user_agent_absent }
    }
}

/// A sample of each log's skipped lines, starting with the log that has the most.
pub fn skipped_lines(logs: &[Log]) -> Vec<SkippedLine> {
    let mut logs: Vec<_> = logs.iter().filter(|log| log.skipped > 0).collect();
    logs.sort_by_key(|log| Reverse(log.skipped));
    let of_each = SKIPS_KEPT.div_ceil(logs.len().max(1));
    logs.iter().flat_map(|log| log.first_skipped.iter().take(of_each)).take(SKIPPED_LINES_REPORTED).cloned().collect()
}

impl Report {
    /// The error message if a whole log, or the end of a log, could not be read.
    pub fn fault(&self) -> Option<String> {
        let log = self.logs.iter().find(|log| log.failure.is_some() || log.is_unreadable())?;
        Some(match &log.failure {
            Some(failure) => format!("cannot read {} to its end: {failure}", log.name),
            None => {
                let first = log.first_skipped.first()?;
                format!("cannot read any line of {}; line {}: {}", log.name, first.line, first.reason)
            }
        })
    }
}
