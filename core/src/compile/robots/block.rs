//! sailcheck's marked block in a site's robots.txt.

use alloc::{collections::BTreeMap, string::String, vec::Vec};
use core::fmt;
use core::ops::Range;

use super::file::with_line_feeds;
use super::lines::{self, Line};
use super::plan::{Body, Plan};
use super::policies::Policies;
use super::quirks::Quirks;
use super::{MAX_ROBOTS_SIZE, faults};
use crate::Config;
use crate::compile::diagnostic::{Checked, Report};

const BEGIN: &str = "# BEGIN sailcheck";
const END: &str = "# END sailcheck";

const OPENING: &[&str] = &[
    BEGIN,
    "# `sailcheck robots --update` writes this block from the rules, and overwrites changes to it.",
    "# The next line forbids nothing. It keeps the names below out of the group above.",
    "Disallow:",
];

/// No crawler has this name. So a line that is later appended to the file does not join a real crawler's group.
pub(super) const END_NAME: &str = "sailcheck-end-of-block";
const CLOSING: &[&str] = &["User-agent: sailcheck-end-of-block", "Disallow:"];

const ON_EXTRA_STARS: &str = "# The longest line that matches wins. Extra `*` only make a line longer.";

/// Bytes reserved for the block's opening, closing and comments.
const FRAME_SIZE: usize = 1024;

/// The heading that older releases printed, before they used a marked block.
const OLD_HEADING: &[u8] = b"# From the rules in sailcheck.toml.";

/// The robots.txt groups that ask each crawler to keep away from what the rules reject.
#[derive(Debug)]
pub struct RobotsBlock(Policies);

/// Text for a robots.txt.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RobotsText {
    /// Its bytes.
    pub bytes: Vec<u8>,
    /// Sentences about the rules that the text could not express.
    pub notes: Vec<String>,
}

/// Why the rules for a robots.txt cannot be chosen.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RobotsHostError {
    /// The rule with this name has `hosts`, and no host is given.
    Missing(String),
    /// What is given is no host.
    Invalid,
}

impl RobotsBlock {
    /// Takes the rules for one host, in any mode. The host is needed where rules have `hosts`.
    pub fn new(config: &Config, host: Option<&str>) -> Result<Self, RobotsHostError> {
        let name = |host: &str| {
            Some(String::from_utf8_lossy(crate::verify::rules::host::name(host.as_bytes())?).to_ascii_lowercase())
        };
        let host = host.map(|host| name(host).ok_or(RobotsHostError::Invalid)).transpose()?;
        match config.rules.iter().find(|rule| host.is_none() && !rule.hosts.is_empty()) {
            Some(rule) => Err(RobotsHostError::Missing(rule.name.clone().into())),
            None => Ok(Self(Policies::new(config, host.as_deref()))),
        }
    }

    /// The groups that are safe to append to any file: those that close the whole site to a name. It may be empty.
    pub fn appendix(&self) -> RobotsText {
        let plan = Plan::for_any_file(&self.0);
        // The file may lack its last line break.
        let bytes = if plan.groups.is_empty() { Vec::new() } else { [b"\n", &render(&plan, &[], b"\n")[..]].concat() };
        self.text(bytes, &plan)
    }

    /// Returns the file with the block rewritten or added. Every other byte is kept, and the diagnostics are about
    /// those bytes.
    ///
    /// No crawler gains access to a path, and no crawler loses a path that the rules allow.
    pub fn update(&self, file: &[u8]) -> Checked<RobotsText> {
        let normalized = with_line_feeds(file);
        let mut report = Report::new(&normalized);
        let text = self.updated(file, &mut report);
        report.finish(text)
    }

    /// Whether the file has a block that [`update`](Self::update) would change.
    pub fn is_outdated_in(&self, file: &[u8]) -> bool {
        let has_block = find_blocks(file, &mut Report::new(&[])).is_some_and(|blocks| !blocks.is_empty());
        has_block && self.update(file).value.is_some_and(|text| text.bytes != file)
    }

    fn updated(&self, file: &[u8], report: &mut Report<'_>) -> Option<RobotsText> {
        if file.len() > MAX_ROBOTS_SIZE {
            return no_room(report);
        }
        let blocks = find_blocks(file, report)?;
        let lines = own_lines(file, &blocks);
        if !faults::is_robots_txt(file, &lines, report) {
            return None;
        }
        faults::warn_of_lines(&lines, report);

        let own_size = file.len() - blocks.iter().map(Range::len).sum::<usize>();
        let plan = Plan::for_file(&self.0, &lines, MAX_ROBOTS_SIZE.saturating_sub(own_size + FRAME_SIZE));
        let line_break = line_break_of(file);
        let mut bytes = Vec::from(file);
        let mut blocks = blocks.into_iter();
        if let Some(first) = blocks.next() {
            // Empty any later block, but keep its frame, which separates the groups around it.
            let empty = render(&Plan::default(), CLOSING, line_break);
            blocks.rev().for_each(|later| _ = bytes.splice(later, empty.iter().copied()));
            bytes.splice(first, render(&plan, CLOSING, line_break));
        } else if !plan.groups.is_empty() {
            let breaks =
                if file.is_empty() { 0 } else { 2 - usize::from(file.ends_with(b"\n") || file.ends_with(b"\r")) };
            bytes.extend(line_break.repeat(breaks));
            bytes.extend(render(&plan, CLOSING, line_break));
        }
        if bytes.len() > MAX_ROBOTS_SIZE { no_room(report) } else { Some(self.text(bytes, &plan)) }
    }

    fn text(&self, bytes: Vec<u8>, plan: &Plan<'_>) -> RobotsText {
        RobotsText { bytes, notes: self.0.notes.iter().cloned().chain(plan.notes()).collect() }
    }
}

fn no_room<T>(report: &mut Report<'_>) -> Option<T> {
    let message = "with sailcheck's block the file would exceed the 500 KiB that crawlers read; make it shorter";
    report.add(faults::NO_ROOM, &(0..0), message);
    None
}

/// Where each block stands, from its first marker to the line break after its second.
fn find_blocks(file: &[u8], report: &mut Report<'_>) -> Option<Vec<Range<usize>>> {
    let (mut blocks, mut begin) = (Vec::new(), None::<Range<usize>>);
    let mut unpaired = None;
    for span in lines::spans(file) {
        let text = file[span.clone()].trim_ascii();
        if text.eq_ignore_ascii_case(BEGIN.as_bytes()) {
            unpaired = unpaired.or(begin.replace(span));
        } else if text.eq_ignore_ascii_case(END.as_bytes()) {
            match begin.take() {
                Some(begin) => blocks.push(begin.start..span.end),
                None => unpaired = unpaired.or(Some(span)),
            }
        } else if text.starts_with(OLD_HEADING) {
            let message = "an earlier release of sailcheck printed the groups below, and they now count as your own \
                           lines; delete them, because sailcheck's block replaces them";
            report.add(faults::OLD_OUTPUT, &span, message);
        }
    }
    let Some(marker) = unpaired.or(begin) else { return Some(blocks) };
    let message = format_args!("`{BEGIN}` and `{END}` must come in pairs; restore the other one, or delete the block");
    report.add(faults::BROKEN_BLOCK, &marker, message);
    None
}

/// The site's own lines. Only the frame of each block is kept, so that generated lines are never mistaken for the
/// site's own.
fn own_lines<'t>(file: &'t [u8], blocks: &[Range<usize>]) -> Vec<Line<'t>> {
    let mut own = Vec::new();
    let mut lines = lines::read(file).into_iter().peekable();
    for block in blocks {
        own.extend(core::iter::from_fn(|| lines.next_if(|line| line.span.start < block.start)));
        while lines.next_if(|line| line.span.start < block.end).is_some() {}
        own.extend(["Disallow:"].iter().chain(CLOSING).map(|text| Line::new(0, 0..0, text.as_bytes())));
    }
    own.extend(lines);
    own
}

fn line_break_of(file: &[u8]) -> &'static [u8] {
    match lines::spans(file).next().map(|first| &file[first]) {
        Some([.., b'\r', b'\n']) => b"\r\n",
        Some([.., b'\r']) => b"\r",
        _ => b"\n",
    }
}

fn render(plan: &Plan<'_>, closing: &[&str], line_break: &[u8]) -> Vec<u8> {
    let quirks = Quirks::built_in();
    let mut names_by_body: BTreeMap<(Option<&str>, &Body), Vec<&str>> = BTreeMap::new();
    for (crawler, body) in &plan.groups {
        let alone = quirks.needs_own_group(&crawler.name).then_some(crawler.name.as_str());
        names_by_body.entry((alone, body)).or_default().push(&crawler.name);
    }
    let mut text = Vec::new();
    let mut write = |parts: &[&[u8]]| text.extend([&parts.concat(), line_break].concat());
    OPENING.iter().for_each(|line| write(&[line.as_bytes()]));
    for ((_, body), mut names) in names_by_body {
        names.sort_by_cached_key(|name| name.to_ascii_lowercase());
        write(&[]);
        let comments = names.iter().filter_map(|name| quirks.comment(name)).flat_map(str::lines);
        comments.for_each(|comment| write(&[b"# ", comment.as_bytes()]));
        if body.is_lengthened {
            write(&[ON_EXTRA_STARS.as_bytes()]);
        }
        names.iter().for_each(|name| write(&[b"User-agent: ", name.as_bytes()]));
        body.lines.iter().for_each(|line| write(&[line]));
    }
    if !closing.is_empty() {
        write(&[]);
    }
    closing.iter().chain(&[END]).for_each(|line| write(&[line.as_bytes()]));
    text
}

impl fmt::Display for RobotsHostError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(rule) => {
                write!(f, "the rule `{rule}` has `hosts`, and each host has a robots.txt of its own")
            }
            Self::Invalid => f.write_str("this is not a host, such as `www.example.com`"),
        }
    }
}

impl core::error::Error for RobotsHostError {}
