//! Asking one host for its document, within the bounds of Section 9.1.

use crate::discovery::bounds::{Answer, Limit};
use crate::discovery::{Reviewer, Sighting};
use sailcheck_core::Resource;
use sailcheck_holder::{Failure, FailureKind, Route};

use super::registrable_domain;
use super::report::{Host, Status};
use super::store::{self, Outcome, Turn};
use crate::fetcher::{Fetcher, SharedState, block_on};
use crate::options::Clock;
use crate::state::jobs::{JobState, Lease};

pub struct Discoverer<'a> {
    pub fetcher: &'a Fetcher,
    pub state: &'a SharedState,
    pub reviewer: &'a Reviewer<'a>,
    pub clock: Clock,
}

impl Discoverer<'_> {
    /// Fetches the host's document if that is due and within the limits. Returns what is then known about the host.
    pub fn ask(&self, sighting: &Sighting) -> anyhow::Result<Host> {
        let url = sighting.origin.document_url();
        if self.reviewer.is_source(&url) {
            return Ok(Host::new(sighting, Status::Pinned));
        }
        let route = match self.fetcher.route(&url, Resource::Discovery) {
            Ok(route) => route,
            Err(failure) => return Ok(Host { failure: Some(failure), ..Host::new(sighting, Status::Failed) }),
        };
        let domain = registrable_domain(&sighting.host);
        let limit = match self.state.write(|file| store::turn(file, &url, domain, self.clock.now()))? {
            Turn::Source => return Ok(Host::new(sighting, Status::Pinned)),
            Turn::Ours(lease) => self.fetch(route, &lease)?,
            Turn::NotDue => None,
            Turn::Limited(limit) => Some(limit),
        };
        self.report(sighting, &url, limit)
    }

    /// Runs the job, and stores its result. Returns the limit that stopped it at a redirect, if any.
    fn fetch(&self, mut route: Route, lease: &Lease) -> anyhow::Result<Option<Limit>> {
        let mut admitted = Ok(Ok(()));
        // Count each redirect against its target's domain. Otherwise many small domains could all redirect to one
        // victim.
        let admit = |route: &Route| {
            let domain = registrable_domain(route.url().authority());
            admitted = self.state.write(|file| store::charge(file, domain, self.clock.now()));
            match &admitted {
                Ok(charged) => charged.map_err(|limit| route.failure(FailureKind::Policy, limit)),
                Err(error) => Err(Failure::new(FailureKind::Policy, error)),
            }
        };
        let fetched = block_on(self.fetcher.follow(&mut route, admit))?;
        let (limit, now) = (admitted?.err(), self.clock.now());
        let validated = fetched
            .and_then(|fetched| Ok((self.reviewer.validate(fetched.url.as_str(), &fetched.body, now)?, fetched.body)));
        let outcome = match &validated {
            Ok((expires, body)) => Outcome::Document { body, expires: *expires },
            Err(failure) if limit.is_some() => Outcome::Failure(failure, Answer::Unfinished),
            Err(failure) => Outcome::Failure(failure, Answer::Failure),
        };
        self.state.write(|file| store::finish(file, lease, outcome, now))?;
        Ok(limit)
    }

    fn report(&self, sighting: &Sighting, url: &str, limit: Option<Limit>) -> anyhow::Result<Host> {
        let Some(known) = self.state.read(|file| store::known(file, url))? else {
            return Ok(Host { limit, ..Host::new(sighting, Status::Waiting) });
        };
        let now = self.clock.now();
        let document = known.copy.and_then(|(received, body)| self.reviewer.review(sighting, &body, received, now));
        let status = match (known.job.state, known.status) {
            _ if document.is_some() => Status::Found,
            _ if limit.is_some() => Status::Waiting,
            (JobState::Failed, Some(404 | 410)) => Status::Absent,
            (JobState::Failed, _) => Status::Failed,
            (JobState::Normal, _) => Status::Dropped,
            (JobState::Todo | JobState::Pending, _) => Status::Waiting,
        };
        Ok(Host { document, failure: known.job.failure, limit, ..Host::new(sighting, status) })
    }
}
