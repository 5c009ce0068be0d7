//! What each `User-Agent` is. Most lines repeat the header of an earlier one, so a thread remembers what it has found.

mod names;
mod unpinned;

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use sailcheck_core::{Bundle, Inquiry, links};

use crate::filter::Filter;
use crate::judge::claims_of;
#[cfg(test)]
pub use names::MAX_USER_AGENT_LENGTH;
pub use names::{Marks, guessed_name, own_name, start_of};
pub use unpinned::Unpinned;

/// What one thread keeps from block to block: some 3,000 headers.
const MAX_REMEMBERED_BYTES: usize = 1024 * 1024;

/// What a header is, pinned names aside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Other,
    MaybeCrawler,
    /// It has a name of the catalogue, by its place in [`Unpinned`].
    Unpinned(usize),
}

pub struct Header<'b> {
    pub kind: Kind,
    /// `None` if it names no pinned service.
    pub claims: Option<Box<Inquiry<&'b Bundle>>>,
    /// Whether the filter keeps its requests that make no claim.
    pub is_kept: bool,
    /// Its place in the digest of the present block.
    pub place: Option<usize>,
}

pub struct Classifier<'b> {
    bundle: &'b Bundle,
    filter: &'b Filter,
    marks: Marks,
    pub unpinned: Unpinned,
}

#[derive(Default)]
pub struct Headers<'b> {
    known: IndexMap<Box<[u8]>, Header<'b>, RandomState>,
    bytes: usize,
}

impl<'b> Classifier<'b> {
    pub fn new(bundle: &'b Bundle, filter: &'b Filter) -> Self {
        Self { bundle, filter, marks: Marks::new(), unpinned: Unpinned::beside(bundle) }
    }

    fn classify(&self, header: &[u8]) -> Header<'b> {
        let kind = match self.unpinned.claimed_by(header) {
            Some(place) => Kind::Unpinned(place),
            None if self.marks.are_in(header) => Kind::MaybeCrawler,
            None => Kind::Other,
        };
        let is_kept = self.filter.service.is_none() || self.filter.keeps_service(self.name(kind, header).as_deref());
        Header { kind, claims: claims_of(self.bundle, header).map(Box::new), is_kept, place: None }
    }

    /// The name under which the report lists a crawler that is not configured.
    fn name(&self, kind: Kind, header: &[u8]) -> Option<String> {
        match kind {
            Kind::Other => None,
            Kind::Unpinned(place) => Some(self.unpinned.get(place)?.name().into()),
            Kind::MaybeCrawler => {
                let host = links(start_of(header)).into_iter().next().map(|link| link.host);
                guessed_name(&String::from_utf8_lossy(start_of(header)), host.as_ref()).map(String::from)
            }
        }
    }
}

impl<'b> Headers<'b> {
    pub fn start_block(&mut self) {
        if self.bytes > MAX_REMEMBERED_BYTES {
            self.known.clear();
            self.bytes = 0;
        }
        self.known.values_mut().for_each(|header| header.place = None);
    }

    #[inline]
    pub fn get(&mut self, header: &[u8], classifier: &Classifier<'b>) -> &mut Header<'b> {
        let index = self.known.get_index_of(header).unwrap_or_else(|| {
            self.bytes += header.len() + size_of::<Inquiry<&Bundle>>();
            self.known.insert_full(header.into(), classifier.classify(header)).0
        });
        &mut self.known[index]
    }
}
