//! What happens to one request.
//!
//! nginx calls [`Guard::step`] before the `rewrite` directives of the server and of each location, and again after
//! every internal redirect or wait. Those phases come before `if`, `return` and `limit_req`, and `satisfy` does not
//! apply to them.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;
use std::time::Duration;

use sailcheck_core::{
    CACHE_HEADERS, GRANT_HEADER, Outcome, PRIVATE_HEADERS, VERDICT_HEADER, is_grant_name, is_verdict_name,
};

use crate::decision::{Decision, Rejection, Treatment};
use crate::judge::{Judgement, judge};
use crate::nginx::{Request, Timer};
use crate::serve::Serve;

/// How often a waiting request checks whether a new worker has its first bundle.
const STARTUP_PAUSE: Duration = Duration::from_millis(5);

/// The state of one request. It outlives internal redirects, and subrequests share it.
#[derive(Default)]
pub struct Guard {
    decision: OnceCell<Decision>,
    /// For variables that are read before the request has reached the location where it is judged.
    preview: OnceCell<Decision>,
    wait: Cell<Option<Rc<Wait>>>,
}

pub enum Step<'g> {
    Continue,
    /// A timer will run the request's phases again.
    Wait,
    Reject(&'g Rejection),
    /// The rejection could not be sent, and nginx is trying an error page.
    Close,
}

struct Wait {
    timer: Timer,
    /// The worker's own decision, until that of `serve` replaces it. `None` in a wait for the first bundle.
    decision: Cell<Option<Decision>>,
}

impl Guard {
    /// Removes any verdict or grant that the client sent, also where sailcheck is off.
    pub fn new(request: Request<'_>) -> Option<Self> {
        request.remove_headers(|name| is_verdict_name(name) || is_grant_name(name)).map(|()| Self::default())
    }

    /// `serve` is `None` where the request is not to be judged, or not yet.
    pub fn step(&self, request: Request<'_>, serve: Option<&Rc<Serve>>) -> Step<'_> {
        match (self.decision.get(), serve) {
            (Some(Decision { treatment: Treatment::Reject(_), .. }), _) => Step::Close,
            (Some(_), _) | (None, None) => Step::Continue,
            (None, Some(serve)) => match self.decide(request, serve) {
                Some(decision) => self.apply(request, decision),
                None => Step::Wait,
            },
        }
    }

    /// What the variables show.
    pub fn decision(&self, request: Request<'_>, serve: Option<&Rc<Serve>>) -> Option<&Decision> {
        let preview =
            |serve: &Rc<Serve>| self.preview.get_or_init(|| judge(serve.bundle().as_deref(), None, request).decision);
        self.decision.get().or_else(|| serve.map(preview))
    }

    /// Runs after `add_header` and `expires`, so that neither can make a grant or a rejection cacheable.
    pub fn finish_response(&self, request: Request<'_>) -> Option<()> {
        match self.decision.get().map(|decision| &decision.treatment) {
            None | Some(Treatment::Pass) => Some(()),
            Some(Treatment::Grant) => {
                request.forbid_store();
                request.override_response_headers(PRIVATE_HEADERS, CACHE_HEADERS)
            }
            Some(Treatment::Reject(rejection)) => request.override_response_headers(&rejection.headers, CACHE_HEADERS),
        }
    }

    /// `None` while the request waits.
    fn decide(&self, request: Request<'_>, serve: &Rc<Serve>) -> Option<Decision> {
        if let Some(wait) = self.wait.take() {
            // An event on the client's connection runs the phases too.
            if wait.timer.is_pending() {
                self.wait.set(Some(wait));
                return None;
            }
            if let Some(decision) = wait.decision.take() {
                return Some(decision);
            }
        }
        if serve.is_starting() {
            self.start_wait(request, STARTUP_PAUSE, None);
            return None;
        }
        let Judgement { decision, is_claim, needs_dns } =
            judge(serve.bundle().as_deref(), Some(&mut serve.counters.borrow_mut()), request);
        if !is_claim || !serve.is_available() {
            return Some(decision);
        }
        let wait = Rc::downgrade(&self.start_wait(request, serve.time_limit(needs_dns), Some(decision)));
        let lacks_sources = serve.lacks_sources();
        serve.verify(request, needs_dns, move |answer| {
            // The request may have ended, or gone on without the answer.
            let Some(wait) = wait.upgrade() else { return };
            wait.decision.set(wait.decision.take().map(|own| better_informed(own, answer, lacks_sources)));
            wait.timer.fire_now();
        });
        None
    }

    fn start_wait(&self, request: Request<'_>, limit: Duration, decision: Option<Decision>) -> Rc<Wait> {
        let wait = Rc::new(Wait { timer: request.resume_after(limit), decision: Cell::new(decision) });
        self.wait.set(Some(wait.clone()));
        wait
    }

    fn apply(&self, request: Request<'_>, decision: Decision) -> Step<'_> {
        let decision = self.decision.get_or_init(|| decision);
        let add_grant = |()| decision.grant().map_or(Some(()), |rule| request.add_header(GRANT_HEADER, rule));
        match (request.add_header(VERDICT_HEADER, &decision.verdict).and_then(add_grant), &decision.treatment) {
            (None, _) => Step::Close,
            (_, Treatment::Reject(rejection)) => Step::Reject(rejection),
            (_, Treatment::Pass | Treatment::Grant) => Step::Continue,
        }
    }
}

/// Prefers the answer of `serve`, unless `serve` has lost a source and the worker's own verdict is more certain.
fn better_informed(own: Decision, answer: Option<Decision>, lacks_sources: bool) -> Decision {
    let certainty = |decision: &Decision| {
        [Outcome::Refuted, Outcome::Confirmed].iter().position(|outcome| outcome.as_str() == decision.outcome())
    };
    answer.filter(|answer| !lacks_sources || certainty(answer) >= certainty(&own)).unwrap_or(own)
}
