//! How each crawler reads robots.txt, from the catalogue's data.

use alloc::{boxed::Box, string::String, vec::Vec};

use once_cell::race::OnceBox;
use serde::Deserialize;

/// The name of the group for every crawler that has no other.
pub(super) const EVERYONE: &str = "*";

/// `catalogue/data/robots.toml`
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Habits {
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
}

const DATA: &str = include_str!("../catalogue/data/robots.toml");

impl Habits {
    pub(super) fn built_in() -> &'static Self {
        static HABITS: OnceBox<Habits> = OnceBox::new();
        // A test holds the data to be valid.
        HABITS.get_or_init(|| Box::new(toml::from_str(DATA).unwrap_or_default()))
    }

    /// The groups that a crawler looks for, its own first. It obeys the first that exists.
    pub(super) fn groups_for<'a>(&'a self, name: &'a str, category: &str) -> Vec<&'a str> {
        match self.entry(name, category) {
            Some(entry) => [name].into_iter().chain(entry.falls_back_to.iter().map(String::as_str)).collect(),
            None => [name, EVERYONE].into(),
        }
    }

    /// Another crawler whose requests carry this name.
    pub(super) fn shares_header_with(&self, name: &str, category: &str) -> Option<&str> {
        self.entry(name, category)?.shares_header_with.as_deref()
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
    use super::{DATA, Habits};
    use crate::Catalogue;

    #[test]
    fn the_data_is_valid_and_has_only_the_catalogues_names() {
        let (habits, catalogue) = (toml::from_str::<Habits>(DATA).unwrap(), Catalogue::built_in());
        for name in habits.crawlers.iter().flat_map(|entry| &entry.names) {
            let is_robots_name = catalogue.robots_names().iter().any(|robots| robots.name == *name);
            assert!(name.starts_with("__") || is_robots_name || catalogue.get(name).is_some(), "{name}");
        }
    }
}
