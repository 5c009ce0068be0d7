//! What the requests of one thread share with their plug-in.

use std::collections::BTreeMap;
use std::rc::Rc;

use hashbrown::HashMap;
use sailcheck_core::{Bundle, Response, Verdict, VerdictKey};

use crate::limits::Limits;
use crate::resolver::Resolver;
use crate::settings::Options;
use crate::timer::Timer;

#[derive(Default)]
pub struct Worker {
    pub options: Options,
    /// A waiting request keeps the bundle that it started with.
    pub bundle: Option<Rc<Bundle>>,
    pub tally: Tally,
    /// The verdicts of requests that waited, since the last report. Their bundle may have been replaced.
    pub waited: Vec<(Rc<Bundle>, VerdictKey)>,
    pub resolver: Resolver,
    pub limits: Limits,
    pub timer: Timer,
    pub private: PrivateResponses,
    /// Whether an address was ignored because the client could have forged it in `X-Forwarded-For`.
    pub saw_forgeable_address: bool,
}

/// The responses that must still be made private, keyed by the request's context ID.
pub type PrivateResponses = BTreeMap<u32, Response>;

/// What is done with a request that has a certain verdict.
pub struct Treatment {
    pub header: String,
    pub response: Response,
}

impl Treatment {
    pub fn of(verdict: &Verdict<'_>) -> Self {
        Self { header: verdict.header(), response: verdict.common_response() }
    }
}

/// Each verdict that the present bundle has given, and how often since the last report. A key holds within one bundle.
#[derive(Default)]
pub struct Tally(HashMap<VerdictKey, (Treatment, i64)>);

impl Tally {
    pub fn count(&mut self, verdict: &Verdict<'_>) -> &Treatment {
        let (treatment, count) = self.0.entry(verdict.key()).or_insert_with(|| (Treatment::of(verdict), 0));
        *count += 1;
        treatment
    }
}

impl Worker {
    /// Each verdict that was given since the last call, and how often.
    pub fn take_counts(&mut self) -> impl Iterator<Item = (Verdict<'_>, i64)> {
        let bundle = self.bundle.as_deref();
        self.tally.0.iter_mut().filter(|(_, (_, count))| *count > 0).map(move |(&key, (_, count))| {
            (bundle.map_or(Verdict::NO_BUNDLE, |bundle| bundle.verdict_of(key)), std::mem::take(count))
        })
    }

    /// Call `take_counts` first, since this resets the counts.
    pub fn swap(&mut self, bundle: Bundle) {
        self.bundle = Some(Rc::new(bundle));
        self.tally = Tally::default();
    }
}
