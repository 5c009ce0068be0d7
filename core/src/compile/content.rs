//! Decides whether a body is a valid source. Every holder uses this one check.

use crate::compile::diagnostic::{Checked, Code, Report};
use crate::{
    AddressList, DIRECTORY_LIFETIME, Document, KeyDirectory, MAX_BUNDLE_SIZE, ROBOTS_LIFETIME, RobotsContent,
    SourceKind, SourceSpec, Timestamp,
};

const WRONG_FORMAT: Code = Code::error("wrong-format");
pub(super) const SOURCE_TOO_LARGE: Code = Code::error("source-too-large");

/// The most that one list's prefixes may take of a bundle, in bytes, so that it leaves room for the others.
const MAX_LIST_SHARE: usize = MAX_BUNDLE_SIZE / 2;

/// What a valid source holds.
#[derive(Clone, Debug)]
pub enum Content {
    /// A SAIL document.
    Document(Document),
    /// An address list.
    List(AddressList),
    /// A signer's keys.
    Keys(KeyDirectory),
    /// The site's robots.txt.
    Robots(RobotsContent),
}

impl SourceSpec {
    /// Validates a body as this source. Only a body that gives a value may replace a held copy.
    pub fn read(&self, body: &[u8]) -> Checked<Content> {
        let mut report = Report::new(body);
        let content = match self.kind {
            SourceKind::Document => Document::read(&mut report, self.space).map(Content::Document),
            SourceKind::List => self.read_list(&mut report).map(Content::List),
            SourceKind::Keys => KeyDirectory::read(&mut report, self.space).map(Content::Keys),
            SourceKind::Robots => return RobotsContent::parse(body, self.local.is_some()).map(Content::Robots),
        };
        report.finish(content)
    }

    fn read_list(&self, report: &mut Report<'_>) -> Option<AddressList> {
        let list = AddressList::read(report, self.space, &self.selections)?;
        if let Some(wanted) = self.format.filter(|&wanted| wanted != list.format()) {
            let (found, wanted) = (list.format().as_str(), wanted.as_str());
            report.add(
                WRONG_FORMAT,
                &(0..0),
                format_args!("this list has the format `{found}`, but `{wanted}` is expected"),
            );
        }
        let mut share = 0;
        for select in &self.selections {
            share +=
                list.prefixes(select).iter().map(|prefix| if prefix.first().is_ipv4() { 8 } else { 20 }).sum::<usize>();
            if share > MAX_LIST_SHARE {
                let message =
                    format_args!("its prefixes would take more than {MAX_LIST_SHARE} bytes, which is half of a bundle");
                report.add(SOURCE_TOO_LARGE, &(0..0), message);
                break;
            }
        }
        Some(list)
    }
}

impl Content {
    /// When a copy that was received at that time ceases to be in force.
    pub fn effective_expiry(&self, received: Timestamp) -> Timestamp {
        match self {
            Self::Document(document) => document.effective_expiry(received),
            Self::List(_) => AddressList::effective_expiry(received),
            Self::Keys(_) => received.plus_seconds(DIRECTORY_LIFETIME),
            Self::Robots(_) => self.fixed_expiry().unwrap_or(received.plus_seconds(ROBOTS_LIFETIME)),
        }
    }

    /// The expiry of a copy that needs no time of receipt. A local robots.txt never expires.
    pub(super) fn fixed_expiry(&self) -> Option<Timestamp> {
        matches!(self, Self::Robots(RobotsContent { is_local: true, .. })).then_some(Timestamp::LATEST)
    }

    /// When the publisher says that it last changed.
    pub fn modified(&self) -> Option<Timestamp> {
        match self {
            Self::Document(document) => Some(document.modified()),
            Self::List(list) => list.created(),
            Self::Keys(_) | Self::Robots(_) => None,
        }
    }
}
