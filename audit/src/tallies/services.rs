//! What the logs hold about one crawler.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use sailcheck_core::{Bundle, Service, Source, Timestamp};
use serde::Serialize;

use crate::counts::{Statuses, Traffic};
use crate::judge::Crawler;
use crate::settle::MAX_DISTANCE;
use crate::trust::Caveat;
use crate::words::timestamp;

pub struct ServiceTally<'b> {
    /// `None` for a crawler of the decision log that the bundle does not have.
    pub service: Option<Service<'b>>,
    /// A request before this is much older than one of the service's sources.
    outdated_before: Timestamp,
    /// By the index of their decision, and by the doubt about their address. A service has few of these.
    pub claims: BTreeMap<(usize, Option<Caveat>), Answered>,
    pub mentions: u64,
}

/// Some requests, and what the server answered.
#[derive(Default, Serialize)]
pub struct Answered {
    #[serde(flatten)]
    pub traffic: Traffic,
    pub statuses: Statuses,
    /// How many of them the server refused.
    pub refused: u64,
}

impl AddAssign<&Self> for Answered {
    fn add_assign(&mut self, other: &Self) {
        self.traffic += other.traffic;
        self.statuses += &other.statuses;
        self.refused += other.refused;
    }
}

impl<'b> ServiceTally<'b> {
    pub fn new(crawler: &Crawler, bundle: &'b Bundle) -> Self {
        let service = bundle.service_named(&crawler.name).filter(|&it| Crawler::of(it).origin == crawler.origin);
        let newest = service.iter().flat_map(Service::sources).filter_map(source_date).max();
        let outdated_before = newest.map_or(Timestamp::EARLIEST, |date| date.plus_seconds(-MAX_DISTANCE));
        Self { service, outdated_before, claims: BTreeMap::new(), mentions: 0 }
    }

    pub fn is_before_its_sources(&self, time: Option<i64>) -> bool {
        time.is_some_and(|time| timestamp(time) < self.outdated_before)
    }
}

/// The time that a source speaks for. Its own date cannot vouch for an earlier one: operators leave that unchanged.
pub fn source_date(source: Source<'_>) -> Option<Timestamp> {
    source.received().max(source.modified())
}
