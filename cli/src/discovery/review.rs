//! What a discovered document shows: only that a party at its host vouches for the requests (Section 9.6).

use std::collections::BTreeMap;

use sailcheck_core::{Catalogue, Config, Document, Origin, Space, Timestamp};
use sailcheck_holder::Failure;
use serde::Serialize;

use super::Sighting;
use sailcheck_publisher::{claimed_names, lint};

/// The most claimed names that a review lists, and also the most unclaimed names.
const NAMES_SHOWN: usize = 50;

/// Compares discovered documents with the site's configuration and with the catalogue.
#[derive(Debug)]
pub struct Reviewer<'c> {
    config: Option<&'c Config>,
    space: Space,
}

/// What an operator needs to know of a discovered document.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Review {
    /// The copy's effective expiry, in RFC 3339 form.
    pub expires: String,
    /// Whether the copy has not expired yet.
    pub in_force: bool,
    /// How many services it lists.
    pub services: usize,
    /// The services that the headers claim.
    pub claimed: Vec<ClaimedName>,
    /// The first few services that no header claims.
    pub others: Vec<String>,
    /// The lines of `sailcheck.toml` that would pin the claimed names which are free or contested.
    pub pin: Option<String>,
}

/// A name that a document lists and a header claims.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ClaimedName {
    /// As the document spells it.
    pub name: String,
    /// Whether the document says that it sends from nowhere else.
    pub exhaustive: bool,
    /// Whether it could be pinned.
    pub standing: NameStatus,
    /// The other origin that `standing` refers to.
    pub other_origin: Option<Origin>,
}

/// How a claimed name relates to the site's configuration and the catalogue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NameStatus {
    /// The name is not configured or catalogued under another origin.
    Free,
    /// The site has pinned it to this origin.
    Pinned,
    /// The site has pinned the name to another origin, so this document may be a counterfeit.
    PinnedElsewhere,
    /// The catalogue has it under another origin.
    CataloguedElsewhere,
    /// Another host of the same report vouches for it too.
    Contested,
    /// Browsers send this name. If it were pinned, the publisher could refute ordinary visitors.
    Browser,
}

impl<'c> Reviewer<'c> {
    /// Without a configuration, conflicts are found only with the catalogue.
    pub fn new(config: Option<&'c Config>) -> Self {
        Self { config, space: config.map_or(Space::Public, |config| config.space()) }
    }

    /// Whether the site fetches this document already. Discovery then leaves it to the refresh schedule (Section 5).
    pub fn is_source(&self, url: &str) -> bool {
        self.config.is_some_and(|config| config.sources().iter().any(|source| source.url == url))
    }

    /// Validates a body that has just come from `url`, and gives its effective expiry.
    pub fn validate(&self, url: &str, body: &[u8], now: Timestamp) -> Result<Timestamp, Failure> {
        let checked = Document::parse(body, self.space);
        let expires = checked.value.as_ref().map(|document| document.effective_expiry(now));
        expires.ok_or_else(|| Failure::invalid(url, &checked))
    }

    /// Reviews a host's document. An invalid one gives nothing.
    pub fn review(&self, sighting: &Sighting, body: &[u8], received: Timestamp, now: Timestamp) -> Option<Review> {
        let linted = lint(body, self.space, now);
        let document = linted.value.as_ref()?;
        let browser_names = linted.diagnostics.iter().filter(|diagnostic| diagnostic.code == "browser-name");
        let browser_names: Vec<_> = browser_names.map(|diagnostic| &diagnostic.span).collect();
        let names = claimed_names(body, &sighting.origin, self.space, sighting.headers.iter().map(AsRef::as_ref));
        let (claimed, others): (Vec<_>, Vec<_>) =
            document.services.iter().partition(|service| names.contains(&service.name.value));

        let claimed = claimed.into_iter().take(NAMES_SHOWN).map(|service| {
            let (standing, other_origin) = match self.standing(&service.name.value, &sighting.origin) {
                (NameStatus::Free, _) if browser_names.contains(&&service.name.span) => (NameStatus::Browser, None),
                found => found,
            };
            ClaimedName { name: service.name.value.clone(), exhaustive: service.exhaustive, standing, other_origin }
        });
        let expires = document.effective_expiry(received);
        let (in_force, claimed) = (now < expires, claimed.collect::<Vec<_>>());
        Some(Review {
            expires: format!("{}", Timestamp::from_millis(expires.millis() - expires.millis().rem_euclid(1000))),
            in_force,
            services: document.services.len(),
            others: others.iter().take(NAMES_SHOWN).map(|service| service.name.value.clone()).collect(),
            pin: pin_lines(&sighting.origin, &claimed).filter(|_| in_force),
            claimed,
        })
    }

    fn standing(&self, name: &str, origin: &Origin) -> (NameStatus, Option<Origin>) {
        let pinned = self.config.and_then(|config| config.origin_of(name));
        match (pinned, Catalogue::built_in().get(name)) {
            (Some(pinned), _) if pinned == *origin => (NameStatus::Pinned, None),
            (Some(pinned), _) => (NameStatus::PinnedElsewhere, Some(pinned)),
            (None, Some(entry)) if entry.origin != *origin => {
                (NameStatus::CataloguedElsewhere, Some(entry.origin.clone()))
            }
            (None, _) => (NameStatus::Free, None),
        }
    }
}

/// Neither a name nor an origin can hold a character that TOML would need escaped.
fn pin_lines(origin: &Origin, claimed: &[ClaimedName]) -> Option<String> {
    let free = claimed.iter().filter(|claimed| claimed.standing == NameStatus::Free);
    let names = free.map(|claimed| claimed.name.as_str()).collect::<Vec<_>>().join("\", \"");
    (!names.is_empty()).then(|| format!("[[publishers]]\norigin = \"{origin}\"\nservices = [\"{names}\"]\n"))
}

/// Marks the free names that several hosts vouch for. A name has one origin, and the report cannot tell which.
pub fn mark_contested(reviews: &mut [(&Origin, &mut Review)]) {
    let mut vouching: BTreeMap<String, Vec<&Origin>> = BTreeMap::new();
    for (origin, review) in reviews.iter() {
        for claimed in review.claimed.iter().filter(|claimed| claimed.standing == NameStatus::Free) {
            vouching.entry(claimed.name.to_ascii_lowercase()).or_default().push(origin);
        }
    }
    for (origin, review) in reviews {
        for claimed in review.claimed.iter_mut().filter(|claimed| claimed.standing == NameStatus::Free) {
            let mut origins = vouching.get(&claimed.name.to_ascii_lowercase()).into_iter().flatten();
            if let Some(&other) = origins.find(|other| *other != origin) {
                (claimed.standing, claimed.other_origin) = (NameStatus::Contested, Some(other.clone()));
            }
        }
    }
}
