//! The hosts from which an operator's products send visitors to a site.

use alloc::{string::String, vec::Vec};

use serde::Deserialize;

/// One operator's products, as a visitor's request shows them.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Referrer {
    /// The operator, as its entries in the catalogue have it.
    pub origin: String,
    /// Hosts in `Referer`, in lower case and without `www.`. `google.*` is that name under any country's domain.
    pub hosts: Vec<String>,
    /// Values of `utm_source`, besides the hosts.
    #[serde(default)]
    pub utm_sources: Vec<String>,
}

#[derive(Deserialize)]
struct File {
    referrers: Vec<Referrer>,
}

/// The referrers that this release knows.
pub fn referrers() -> Vec<Referrer> {
    toml::from_str(include_str!("data/referrers.toml")).map_or(Vec::new(), |file: File| file.referrers)
}

#[cfg(test)]
mod tests {
    use crate::Catalogue;

    #[test]
    fn the_data_is_valid_and_names_operators_of_the_catalogue() {
        let (catalogue, referrers) = (Catalogue::built_in(), super::referrers());
        assert!(!referrers.is_empty());
        for referrer in referrers {
            assert!(catalogue.entries().iter().any(|entry| entry.origin.as_str() == referrer.origin), "{referrer:?}");
            let mut names = referrer.hosts.iter().chain(&referrer.utm_sources);
            assert!(names.all(|name| *name == name.to_lowercase() && !name.starts_with("www.")), "{referrer:?}");
        }
    }
}
