//! One copy, turned into the tables that a bundle holds of it. Its text is no longer needed then.

use alloc::collections::BTreeMap;
use alloc::{boxed::Box, vec::Vec};

use crate::pack::addresses::Ranges;
use crate::pack::site::SiteSource;
use crate::verify::bundle::ranges::Governing;
use crate::verify::bundle::records::CopyState;
use crate::{Content, ListedService, Prefix, SourceSpec, Timestamp};

/// A list is one prefix set, and each service that uses it references that set.
pub(super) const WHOLE_LIST: &[u32] = &[0];

pub(super) struct ResolvedSource {
    /// One for each selection. Their prefixes point into `set_lists`.
    pub(super) selections: Vec<SiteSource>,
    pub(super) set_lists: Vec<Box<[u32]>>,
    /// The services of a document. `None` for any other source, and without a copy.
    pub(super) listed: Option<Vec<ListedService>>,
    /// The bytes that the copy takes in a bundle.
    pub(super) size: usize,
}

impl ResolvedSource {
    pub(super) fn missing(spec: &SourceSpec) -> Self {
        let selections = spec.selections.iter().map(|labels| SiteSource {
            selection: labels.join("\n").into(),
            ..SiteSource::missing(&spec.url, spec.kind)
        });
        Self { selections: selections.collect(), set_lists: Vec::new(), listed: None, size: 0 }
    }

    /// `received` is `None` if it is unknown or not credible.
    pub(super) fn new(spec: &SourceSpec, content: Content, received: Option<Timestamp>, state: CopyState) -> Self {
        let mut resolved = Self::missing(spec);
        let mut set_lists = SetLists::default();
        for (source, labels) in resolved.selections.iter_mut().zip(&spec.selections) {
            (source.state, source.received, source.modified) = (state, received, content.modified());
            source.expires = content.fixed_expiry().or(received.map(|received| content.effective_expiry(received)));
            match &content {
                Content::Document(document) => {
                    source.addresses = Ranges::of(document.resolve().iter().map(|resolved| {
                        let sets = set_lists.number(&resolved.sets);
                        (resolved.prefix, Governing::new(resolved.prefix.length(), resolved.exclusive, sets).0)
                    }));
                }
                Content::List(list) => {
                    source.addresses = plain_ranges(list.prefixes(labels), set_lists.number(WHOLE_LIST))
                }
                Content::Keys(directory) => source.keys = directory.keys().to_vec(),
                Content::Robots(robots) => source.robots = robots.groups.clone(),
            }
            resolved.size += source.size(&set_lists.lists);
        }
        resolved.set_lists = set_lists.lists;
        if let Content::Document(document) = content {
            resolved.listed = Some(document.services);
        }
        resolved
    }
}

/// Numbers set lists. Equal ones are stored once.
#[derive(Default)]
pub(super) struct SetLists {
    pub(super) lists: Vec<Box<[u32]>>,
    numbers: BTreeMap<Box<[u32]>, u32>,
    /// By set, the number of the list that holds it alone. Most prefixes are in one set.
    single_numbers: Vec<Option<u32>>,
}

impl SetLists {
    pub(super) fn number(&mut self, sets: &[u32]) -> u32 {
        let next = self.lists.len() as u32;
        let number = if let &[set] = sets {
            let numbers = &mut self.single_numbers;
            numbers.resize(numbers.len().max(set as usize + 1), None);
            *numbers[set as usize].get_or_insert(next)
        } else if let Some(&number) = self.numbers.get(sets) {
            number
        } else {
            *self.numbers.entry(sets.into()).or_insert(next)
        };
        if number == next {
            self.lists.push(sets.into());
        }
        number
    }
}

/// The ranges of prefixes that are all in the same sets, and none of them exclusive. They come distinct and in order.
pub(super) fn plain_ranges(prefixes: impl IntoIterator<Item = Prefix>, sets: u32) -> Ranges {
    Ranges::of(prefixes.into_iter().map(|prefix| (prefix, Governing::new(prefix.length(), false, sets).0)))
}
