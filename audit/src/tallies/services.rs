//! What the logs hold about one crawler.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use sailcheck_core::{Bundle, Service};
use serde::Serialize;

use crate::counts::{Statuses, Traffic};
use crate::judge::Crawler;
use crate::trust::Caveat;

pub struct ServiceTally<'b> {
    /// `None` for a crawler of the decision log that the bundle does not have.
    pub service: Option<Service<'b>>,
    /// By the index of their decision, and by the doubt about their address. A service has few of these.
    pub claims: BTreeMap<(usize, Option<Caveat>), Answered>,
    pub mentions: u64,
    /// Requests that the bundle has judged without their host, and without their path.
    pub without_host: u64,
    pub without_path: u64,
    /// Requests that robots.txt forbids, without those of impostors.
    pub disallowed: u64,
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
        Self { service, claims: BTreeMap::new(), mentions: 0, without_host: 0, without_path: 0, disallowed: 0 }
    }
}
