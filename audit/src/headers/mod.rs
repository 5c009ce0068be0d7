//! Classifies each `User-Agent`. Most lines repeat an earlier header, so each thread caches its results.

mod names;
mod unpinned;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use memchr::memmem::Finder;
use sailcheck_core::{Bundle, GenericClients, Inquiry, links};

use crate::judge::{Crawler, SCRIPT_CATEGORY, UNKNOWN_CATEGORY, claims_of};
use crate::settings::Settings;
use crate::words::shortened;
#[cfg(test)]
pub use names::MAX_USER_AGENT_LENGTH;
use names::guessed_name;
pub use names::{own_name, start_of};
use unpinned::Unpinned;

/// The cache size for all threads together. With two threads, that is about 7,000 headers each.
const MAX_REMEMBERED_BYTES: usize = 4 * 1024 * 1024;

/// The smallest cache size for one thread.
const LEAST_REMEMBERED_BYTES: usize = 1024 * 1024;

const MAX_NAME_LENGTH: usize = 40;

/// The kind of client that a header shows, ignoring configured names.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    #[default]
    Visitor,
    /// Not a crawler, but the header has a URL where `discover` can look for a document.
    VisitorWithLink,
    /// The core's category `tool`.
    Script,
    /// The core's category `unknown`.
    UnknownCrawler,
    /// It has a name of the catalogue, by its index in [`Unpinned`].
    Unpinned(usize),
}

impl Kind {
    #[inline]
    pub fn is_crawler(self) -> bool {
        !matches!(self, Self::Visitor | Self::VisitorWithLink)
    }

    pub fn category(self) -> Option<&'static str> {
        match self {
            Self::Script => Some(SCRIPT_CATEGORY),
            Self::UnknownCrawler => Some(UNKNOWN_CATEGORY),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Header<'b> {
    pub kind: Kind,
    /// The name of a crawler that is not configured, if the filter or robots.txt needs it.
    pub name: Box<str>,
    /// `None` if it names no service of the bundle.
    pub claims: Option<Box<Inquiry<&'b Bundle>>>,
    /// Whether the filter leaves out its requests that make no claim.
    pub is_filtered: bool,
    /// The number of the last block that had it, and its index in that block's digest.
    last_seen: (u64, usize),
}

pub struct Classifier<'b> {
    bundle: &'b Bundle,
    settings: &'b Settings,
    generic: GenericClients,
    unpinned: Unpinned,
    url: Finder<'static>,
}

#[derive(Default)]
pub struct Headers<'b> {
    known: IndexMap<Box<[u8]>, Header<'b>, RandomState>,
    bytes: usize,
    /// The index of the previous line's header, which a line often repeats.
    previous: usize,
    /// The number of the present block, from 1.
    pub block: u64,
    /// For the lines of a log that leaves the header out. A request that had none is a script's.
    not_logged: Header<'b>,
}

impl<'b> Classifier<'b> {
    pub fn new(bundle: &'b Bundle, settings: &'b Settings) -> Self {
        let (generic, unpinned) = (GenericClients::default(), Unpinned::beside(bundle));
        Self { bundle, settings, generic, unpinned, url: Finder::new("://") }
    }

    fn classify(&self, header: &[u8]) -> Header<'b> {
        let (kind, filter) = (self.kind(header), &self.settings.filter);
        let needs_name = kind.is_crawler() && (filter.service.is_some() || self.settings.has_robots(self.bundle));
        let name = needs_name.then(|| self.crawler(kind, start_of(header))).flatten().map(|crawler| crawler.name);
        Header {
            kind,
            is_filtered: !filter.keeps_service(name.as_deref()),
            name: name.unwrap_or_default().into(),
            claims: claims_of(self.bundle, header).map(Box::new),
            last_seen: (0, 0),
        }
    }

    /// A crawler's own name says more than that of the library that it is written with.
    fn kind(&self, header: &[u8]) -> Kind {
        if let Some(index) = self.unpinned.claimed_by(header) {
            return Kind::Unpinned(index);
        }
        match self.generic.found_in(header).last() {
            Some((service, _)) if service.category() == Some(UNKNOWN_CATEGORY) => Kind::UnknownCrawler,
            Some(_) => Kind::Script,
            None if self.url.find(header).is_some() => Kind::VisitorWithLink,
            None => Kind::Visitor,
        }
    }

    /// What the report calls the sender of a header that names no configured crawler. The header may be cut.
    pub fn crawler(&self, kind: Kind, header: &[u8]) -> Option<Crawler> {
        let guess = || {
            let host = links(header).into_iter().next().map(|link| link.host);
            guessed_name(&String::from_utf8_lossy(header), host.as_ref()).map(|name| shortened(name, MAX_NAME_LENGTH))
        };
        let cores_name = || match self.generic.found_in(header).last() {
            Some((service, _)) => service.name().into(),
            None => "unnamed".into(),
        };
        let name = match kind {
            Kind::Visitor => return None,
            Kind::Unpinned(index) => return self.unpinned.get(index).map(Crawler::of),
            Kind::VisitorWithLink => guess()?,
            Kind::UnknownCrawler => guess().unwrap_or_else(cores_name),
            Kind::Script => cores_name(),
        };
        Some(Crawler { origin: None, name, category: kind.category().map(String::from) })
    }

    pub fn category(&self, kind: Kind) -> Option<&str> {
        if let Kind::Unpinned(index) = kind { self.unpinned.get(index)?.category() } else { kind.category() }
    }
}

impl Header<'_> {
    /// Its index in the digest of a block. `add` puts it there, if it is new to that block.
    #[inline]
    pub fn index_in(&mut self, block: u64, add: impl FnOnce() -> usize) -> usize {
        if self.last_seen.0 != block {
            self.last_seen = (block, add());
        }
        self.last_seen.1
    }
}

impl<'b> Headers<'b> {
    pub fn start_block(&mut self, classifier: &Classifier<'b>) {
        self.block += 1;
        if self.bytes > (MAX_REMEMBERED_BYTES / classifier.settings.threads).max(LEAST_REMEMBERED_BYTES) {
            self.known.clear();
            self.bytes = 0;
        }
        self.not_logged = Header { is_filtered: classifier.settings.filter.service.is_some(), ..Header::default() };
    }

    #[inline]
    pub fn get(&mut self, header: Option<&[u8]>, classifier: &Classifier<'b>) -> &mut Header<'b> {
        let Some(header) = header else { return &mut self.not_logged };
        if self.known.get_index(self.previous).is_none_or(|(previous, _)| **previous != *header) {
            self.previous = self.known.get_index_of(header).unwrap_or_else(|| self.add(header, classifier));
        }
        &mut self.known[self.previous]
    }

    #[inline(never)]
    fn add(&mut self, text: &[u8], classifier: &Classifier<'b>) -> usize {
        let header = classifier.classify(text);
        let claims = if header.claims.is_some() { size_of::<Inquiry<&Bundle>>() } else { 0 };
        self.bytes += text.len() + 2 * size_of::<Header<'_>>() + claims;
        self.known.insert_full(text.into(), header).0
    }
}
