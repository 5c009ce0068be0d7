//! The layout of the catalogue's data files, which `data/README.md` describes.
//!
//! Unknown keys are refused, because a misspelt `partial` would let sites refute genuine traffic.

use alloc::{string::String, vec::Vec};

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Catalogue, CatalogueEntry, RobotsName};
use crate::{ListFormat, Origin, Prefix, parse_prefix};

/// An origin never changes, and a name is never removed: mark it `retired`.
pub(super) const FILES: &[&str] = &[
    include_str!("data/google.toml"),
    include_str!("data/search.toml"),
    include_str!("data/ai.toml"),
    include_str!("data/signers.toml"),
    include_str!("data/seo-and-ads.toml"),
    include_str!("data/services.toml"),
    include_str!("data/name-only.toml"),
    include_str!("data/absent.toml"),
    include_str!("data/tools.toml"),
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    groups: Vec<Group>,
    robots: Vec<RobotsName>,
    omitted: Vec<Omitted>,
    tools: Vec<String>,
}

/// Names that have one origin and the same evidence.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Group {
    #[serde(deserialize_with = "origin")]
    origin: Origin,
    services: Vec<Service>,
    #[serde(default)]
    urls: Vec<String>,
    #[serde(default)]
    strays_to: Vec<String>,
    format: Option<ListFormat>,
    #[serde(default)]
    select: Vec<String>,
    #[serde(default)]
    hosts: Vec<String>,
    #[serde(default, deserialize_with = "prefixes")]
    prefixes: Vec<Prefix>,
    prefixes_date: Option<String>,
    signer: Option<String>,
    #[serde(default)]
    hosted_browser: bool,
    #[serde(default)]
    complete: bool,
    shared: Option<String>,
    partial: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Service {
    name: String,
    category: String,
    #[serde(default)]
    family: bool,
    shared: Option<String>,
    retired: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Omitted {
    names: Vec<String>,
    reason: String,
}

impl Catalogue {
    /// Adds what a data file holds, or nothing if the file has a fault.
    pub(crate) fn add_file(&mut self, text: &str) -> Result<(), toml::de::Error> {
        let File { groups, robots, omitted, tools } = toml::from_str(text)?;
        for group in &groups {
            self.entries.extend(group.services.iter().map(|service| group.entry(service)));
        }
        for Omitted { names, reason } in omitted {
            self.omitted.extend(names.into_iter().map(|name| (name, reason.clone())));
        }
        self.robots_names.extend(robots);
        self.tools.extend(tools);
        Ok(())
    }
}

impl Group {
    fn entry(&self, service: &Service) -> CatalogueEntry {
        let mut entry = CatalogueEntry {
            name: service.name.clone(),
            family: service.family,
            origin: self.origin.clone(),
            category: service.category.clone(),
            urls: self.urls.clone(),
            strays_to: self.strays_to.clone(),
            format: self.format,
            select: self.select.clone(),
            hosts: self.hosts.clone(),
            prefixes: self.prefixes.clone(),
            prefixes_date: self.prefixes_date.clone(),
            signer: self.signer.clone(),
            hosted_browser: self.hosted_browser,
            complete: self.complete,
            shared: service.shared.clone().or_else(|| self.shared.clone()),
            partial: self.partial.clone(),
            retired: service.retired.clone(),
        };
        if entry.shared.is_none() && !entry.is_name_only() {
            entry.shared = why_category_is_shared(&entry.category).map(String::from);
        }
        entry
    }
}

/// Every crawler of these categories goes to a URL that a stranger chooses.
fn why_category_is_shared(category: &str) -> Option<&'static str> {
    match category {
        "ai-user" | "ai-agent" | "fetcher" => Some("its users can make it fetch any URL"),
        "preview" => Some("anyone who posts a link can make it fetch that URL"),
        "monitor" | "webhook" => Some("its customers choose the URL that it calls"),
        _ => None,
    }
}

pub(super) fn origin<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Origin, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(Error::custom)
}

fn prefixes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Prefix>, D::Error> {
    Vec::<String>::deserialize(deserializer)?.iter().map(|text| parse_prefix(text).map_err(Error::custom)).collect()
}

#[cfg(test)]
mod tests {
    use super::{Catalogue, FILES};

    #[test]
    fn every_data_file_is_valid() {
        for file in FILES {
            assert_eq!(Catalogue::default().add_file(file).map_err(|error| alloc::format!("{error}")), Ok(()));
        }
    }

    #[test]
    fn a_misspelt_key_is_refused() {
        let file = "[[groups]]\norigin = 'example.com'\nservices = []\npartal = 'it runs anywhere'";
        assert!(Catalogue::default().add_file(file).unwrap_err().message().contains("partal"));
    }
}
