//! How each crawler reads robots.txt, from the catalogue's data.

use alloc::{boxed::Box, string::String, vec::Vec};

use once_cell::race::OnceBox;
use serde::Deserialize;

use crate::pack::robots::Fallbacks;

/// The name of the group for every crawler that has no other.
pub(super) const EVERYONE: &str = "*";

/// `catalogue/data/robots.toml`
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Quirks {
    honours_crawl_delay: Vec<String>,
    crawlers: Vec<Entry>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    #[serde(default)]
    names: Vec<String>,
    #[serde(default)]
    categories: Vec<String>,
    name_starts_with: Option<String>,
    falls_back_to: Vec<String>,
    shares_header_with: Option<String>,
    #[serde(default)]
    needs_own_group: bool,
    comment: Option<String>,
}

const DATA: &str = include_str!("../catalogue/data/robots.toml");

impl Quirks {
    pub(crate) fn built_in() -> &'static Self {
        static QUIRKS: OnceBox<Quirks> = OnceBox::new();
        // A test checks that the data is valid.
        QUIRKS.get_or_init(|| Box::new(toml::from_str(DATA).unwrap_or_default()))
    }

    /// The groups that a crawler looks for where it has none of its own.
    pub(crate) fn fallbacks(&'static self, name: &str, category: &str) -> Fallbacks {
        let Some(entry) = self.entry(name, category) else { return Fallbacks { names: [EVERYONE].into(), twin: "" } };
        let twin = entry.shares_header_with.as_deref().unwrap_or_default();
        Fallbacks { names: entry.falls_back_to.iter().map(String::as_str).collect(), twin }
    }

    /// Whether its group must name nobody else.
    pub(super) fn needs_own_group(&self, name: &str) -> bool {
        self.entry(name, "").is_some_and(|entry| entry.needs_own_group)
    }

    /// What a site should know before it writes a group for this name.
    pub(super) fn comment(&self, name: &str) -> Option<&str> {
        self.entry(name, "")?.comment.as_deref()
    }

    pub(super) fn honours_crawl_delay(&self, name: &str) -> bool {
        contains(&self.honours_crawl_delay, name)
    }

    fn entry(&self, name: &str, category: &str) -> Option<&Entry> {
        let starts_with = |start: &str| name.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
        self.crawlers.iter().find(|entry| {
            contains(&entry.names, name)
                || contains(&entry.categories, category)
                || entry.name_starts_with.as_deref().is_some_and(starts_with)
        })
    }
}

fn contains(words: &[String], word: &str) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::{DATA, Quirks};
    use crate::Catalogue;

    #[test]
    fn the_data_is_valid_and_has_only_the_catalogues_names() {
        let (quirks, catalogue) = (toml::from_str::<Quirks>(DATA).unwrap(), Catalogue::built_in());
        for name in quirks.crawlers.iter().flat_map(|entry| &entry.names).chain(&quirks.honours_crawl_delay) {
            let is_robots_name = catalogue.robots_names().iter().any(|robots| robots.name == *name);
            assert!(is_robots_name || catalogue.get(name).is_some(), "{name}");
        }
    }
}
