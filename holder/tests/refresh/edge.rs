//! A store in memory, and the steps of a run on it as the Worker takes them.

use std::collections::BTreeMap;

use sailcheck_core::{Bundle, Outcome, Request};
use sailcheck_holder::{Head, IdleCheck, Jitter, Limits, Run, Step};

use crate::*;

#[derive(Default)]
pub struct Store {
    pub copies: BTreeMap<usize, (Vec<u8>, Timestamp)>,
    pub state: Option<String>,
    pub stamp: Option<String>,
    pub bundle: Option<(Vec<u8>, String)>,
    pub writes: u32,
    /// The runs in a row that were idle.
    pub idle_runs: u32,
}

pub enum Answer {
    Body(Vec<u8>),
    Redirect,
    NotFound,
    Unavailable,
    /// The platform ends the run here.
    Death,
}

impl Store {
    /// A run whose fetches all end `duration` seconds after its start. Gives its log.
    pub fn run(
        &mut self,
        config: &Config,
        times: (Timestamp, i64),
        jitter: u16,
        publisher: impl FnMut(usize) -> Answer,
    ) -> Vec<String> {
        self.idle_runs = if self.is_idle(config, times.0) { self.idle_runs + 1 } else { 0 };
        if self.idle_runs == 0 {
            return self.run_in_full(config, times, jitter, publisher);
        }
        if jitter.is_multiple_of(8) {
            let writes = self.writes;
            let log = self.run_in_full(config, times, jitter, publisher);
            assert_eq!((self.writes, log), (writes, Vec::new()), "a run that counted as idle had work");
        }
        Vec::new()
    }

    pub fn is_idle(&self, config: &Config, now: Timestamp) -> bool {
        let Some(mut check) = self.stamp.as_ref().and_then(|stamp| IdleCheck::start(config, stamp, now)) else {
            return false;
        };
        check.handle_value(self.state.as_ref().map(String::as_bytes), None);
        check.handle_value(self.bundle.as_ref().map(|(bytes, _)| &**bytes), None);
        for source in 0..config.sources().len() {
            let (body, received) = self.copies.get(&source).map(|(body, received)| (&**body, *received)).unzip();
            check.handle_value(body, received);
        }
        check.is_idle()
    }

    fn run_in_full(
        &mut self,
        config: &Config,
        (start, duration): (Timestamp, i64),
        jitter: u16,
        mut publisher: impl FnMut(usize) -> Answer,
    ) -> Vec<String> {
        let state = self.state.as_ref().map(String::as_bytes);
        let run = Run::start(config.clone(), Limits::default(), state, start, Jitter(jitter));
        let Some(mut run) = run.unwrap() else { return vec!["kept out".into()] };
        for source in 0..config.sources().len() {
            let (body, received) = self.copies.get(&source).cloned().unzip();
            run.handle_copy(source, body, received, start);
        }
        self.put_state(run.plan(start).map(|state| (state, None)));
        let end = start.plus_seconds(duration);
        while let Some(source) = run.poll_fetch(start) {
            while run.route(source).is_some() {
                let (status, body) = match publisher(source) {
                    Answer::Body(body) => (200, body),
                    Answer::Redirect => (302, Vec::new()),
                    Answer::NotFound => (404, b"<html>Not found</html>".into()),
                    Answer::Unavailable => (503, Vec::new()),
                    Answer::Death => return Vec::new(),
                };
                let head = Head { status, location: Some(b"/elsewhere"), retry_after: None };
                if run.handle_head(source, head, end) == Some(Step::ReadBody)
                    && run.handle_chunk(source, &body, end)
                    && let Some(body) = run.handle_end(source, None, end).map(Vec::from)
                {
                    self.copies.insert(source, (body, end));
                    self.writes += 1;
                    run.handle_stored(source, end);
                }
            }
        }
        let (present, metadata) = self.bundle.clone().unzip();
        if let Some(next) = run.publish(present, &metadata.unwrap_or_default(), end) {
            self.bundle = Some((next.bundle, next.metadata));
            self.writes += 1;
        }
        self.put_state(run.finish(end));
        run.take_notes().into_iter().map(|note| note.message).collect()
    }

    pub fn load(&self) -> Bundle {
        Bundle::load(&self.bundle.as_ref().unwrap().0).unwrap()
    }

    fn put_state(&mut self, state: Option<(String, Option<String>)>) {
        if let Some((state, stamp)) = state {
            (self.state, self.stamp, self.writes) = (Some(state), stamp, self.writes + 1);
        }
    }
}

/// Whether a genuine request is confirmed. It is never refuted.
pub fn confirms(bundle: &Bundle, name: &str, now: Timestamp) -> bool {
    let outcome =
        bundle.verify(&Request { address: b"192.0.2.1", user_agent: name.as_bytes(), path: b"/", now }).outcome();
    assert!(matches!(outcome, Outcome::Confirmed | Outcome::Indeterminate), "{name}: {outcome:?}");
    outcome == Outcome::Confirmed
}
