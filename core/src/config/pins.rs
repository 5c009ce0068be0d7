//! The pinned pairs and the sources behind them. A name has one origin, and a source stands once.

use alloc::collections::BTreeMap;
use alloc::{string::String, vec::Vec};

use super::{LocalCopy, Mode, SourceKind, SourceSpec, codes};
use crate::diagnostic::{Located, Quoted, Report};
use crate::{Origin, Space};

#[derive(Clone, Debug)]
pub(crate) struct Pins {
    pub(crate) list: Vec<Pin>,
    pub(crate) terms: Vec<Terms>,
    pub(crate) sources: Vec<SourceSpec>,
    space: Space,
    /// Places in the three lists: by lower-case name, by terms and by URL.
    pin_places: BTreeMap<String, usize>,
    terms_places: BTreeMap<Terms, usize>,
    source_places: BTreeMap<String, usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pin {
    pub(crate) name: Located<String>,
    /// A place in `Pins::terms`.
    pub(crate) terms: usize,
    /// One document, or one or more lists.
    pub(crate) uses: Vec<Use>,
}

/// What an entry says of all its names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Terms {
    pub(crate) origin: Origin,
    /// Empty if there is none.
    pub(crate) category: String,
    pub(crate) mode: Mode,
    /// Whether the site takes the lists as complete.
    pub(crate) exhaustive: bool,
}

/// A place in `Pins::sources`, and one in that source's selections.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Use {
    pub(crate) source: usize,
    pub(crate) selection: usize,
    pub(crate) kind: SourceKind,
}

impl Pins {
    pub(super) fn new(space: Space) -> Self {
        Self {
            list: Vec::new(),
            terms: Vec::new(),
            sources: Vec::new(),
            space,
            pin_places: BTreeMap::new(),
            terms_places: BTreeMap::new(),
            source_places: BTreeMap::new(),
        }
    }

    /// The pin of a name, letter case aside.
    pub(crate) fn get(&self, name: &str) -> Option<&Pin> {
        self.list.get(*self.pin_places.get(&name.to_ascii_lowercase())?)
    }

    /// The place of these terms.
    pub(super) fn terms(&mut self, terms: Terms) -> usize {
        *self.terms_places.entry(terms).or_insert_with_key(|terms| {
            self.terms.push(terms.clone());
            self.terms.len() - 1
        })
    }

    /// Adds a source, or finds it if another entry uses it too.
    pub(super) fn source(
        &mut self,
        url: Located<String>,
        kind: SourceKind,
        local: Option<LocalCopy>,
        select: &[&str],
        report: &mut Report<'_>,
    ) -> Option<Use> {
        let place = *self.source_places.entry(url.value).or_insert_with_key(|key| {
            let (space, span) = (self.space, url.span.clone());
            self.sources.push(SourceSpec {
                url: key.clone(),
                kind,
                local: local.clone(),
                space,
                selections: Vec::new(),
                span,
            });
            self.sources.len() - 1
        });
        let source = self.sources.get_mut(place)?;
        if source.kind != kind || source.local != local {
            let message = format_args!(
                "an earlier entry takes {} from another file or at another time; make the two agree",
                Quoted(&source.url)
            );
            report.add(codes::SOURCE_CONFLICT, &url.span, message);
        }
        let selection = source.selections.iter().position(|labels| labels == select).unwrap_or_else(|| {
            source.selections.push(select.iter().copied().map(String::from).collect());
            source.selections.len() - 1
        });
        Some(Use { source: place, selection, kind })
    }

    /// Pins a name. Where it is pinned on the same terms already, its lists are joined.
    pub(super) fn pin(&mut self, name: Located<&str>, terms: usize, uses: &[Use], report: &mut Report<'_>) {
        let place = *self.pin_places.entry(name.value.to_ascii_lowercase()).or_insert_with(|| {
            self.list.push(Pin { name: name.clone().map(String::from), terms, uses: Vec::new() });
            self.list.len() - 1
        });
        let Some(pin) = self.list.get_mut(place) else { return };
        let same_kind = pin.uses.first().zip(uses.first()).is_none_or(|(first, second)| first.kind == second.kind);
        if pin.terms == terms && same_kind {
            pin.uses.extend(uses);
            pin.uses.sort_unstable();
            pin.uses.dedup();
        } else if let Some(Terms { origin, .. }) = self.terms.get(pin.terms) {
            let message = format_args!(
                "{} is pinned to {origin} already, on other terms; a name has one origin, so keep one entry",
                Quoted(name.value)
            );
            report.add(codes::PINNED_TWICE, &name.span, message);
        }
    }
}
