//! One configured plug-in on one thread: its start, and the work on its timer.

use std::cell::RefCell;
use std::mem;
use std::rc::Rc;

use hashbrown::HashMap;
use proxy_wasm::traits::{Context, HttpContext, RootContext};
use proxy_wasm::types::{ContextType, LogLevel};
use sailcheck_core::{Bundle, Hosts, Reason, Timestamp, Verdict};

use crate::call::Reply;
use crate::host;
use crate::ledger::Ledger;
use crate::limits::Limits;
use crate::poller::Poller;
use crate::request::{self, RequestFilter};
use crate::resolver::{Ended, Resolver, Waiter};
use crate::settings::{Settings, Supply};
use crate::shared::Shared;
use crate::statistics::Statistics;
use crate::timer::millis_left;
use crate::worker::Worker;

/// The longest delay before a thread uses a new bundle, or adds its requests to the statistics.
const ROUND_MILLIS: u64 = 500;
const ROUND_WITHOUT_BUNDLE_MILLIS: u64 = 50;
/// Polls start only during a round, so keeping to a short polling period needs several rounds per period.
const ROUNDS_A_PERIOD: u64 = 8;

const NO_ADDRESS: &str = "a crawler's name was claimed from an address that is private, a CDN's or among `proxies`, so \
    the verdict is indeterminate. If Envoy is behind a load balancer or a CDN, set `xff_num_trusted_hops` with \
    `use_remote_address: true` (in Istio, `numTrustedProxies`).";

const FORGEABLE_ADDRESS: &str = "Envoy took a crawler's address from the last entry of X-Forwarded-For, which a client \
    can write, so the verdict is indeterminate. Set `use_remote_address: true`. If only your own proxies can reach \
    this one, set `trust_forwarded_for` in the plug-in's configuration.";

#[derive(Default)]
pub struct Plugin {
    worker: Rc<RefCell<Worker>>,
    background: Option<Background>,
}

impl RootContext for Plugin {
    fn on_configure(&mut self, _: usize) -> bool {
        let name = self.get_property(vec!["plugin_name"]).unwrap_or_default();
        let started = Settings::parse(&self.get_plugin_configuration().unwrap_or_default()).and_then(|settings| {
            Background::start(settings, &String::from_utf8_lossy(&name), &mut self.worker.borrow_mut())
        });
        match started {
            Ok(background) => self.background = Some(background),
            Err(complaint) => {
                host::log(LogLevel::Error, &format!("the plug-in's configuration is refused: {complaint}"));
                return false;
            }
        }
        true
    }

    fn on_tick(&mut self) {
        if let Some(background) = &mut self.background {
            background.tick(&mut self.worker.borrow_mut());
        }
    }

    fn get_type(&self) -> Option<ContextType> {
        Some(ContextType::HttpContext)
    }

    fn create_http_context(&self, context: u32) -> Option<Box<dyn HttpContext>> {
        Some(Box::new(RequestFilter { context, worker: self.worker.clone() }))
    }
}

impl Context for Plugin {
    fn on_http_call_response(&mut self, call: u32, headers: usize, body_size: usize, _: usize) {
        let Some(background) = &mut self.background else { return };
        let (worker, reply) = (&mut *self.worker.borrow_mut(), Reply::new(headers, body_size));
        if let Some(ended) = worker.resolver.handle_reply(call, reply.as_ref(), host::now()) {
            background.end_lookup(ended, worker);
        } else if let Some(context) = worker.limits.context_of(call) {
            // The request had waited for DNS first, so the root context made the call for it.
            request::handle_count(context, reply.as_ref(), worker);
        } else if let Some(poller) = &mut background.poller {
            poller.handle_reply(call, reply, &mut background.statistics);
        }
    }
}

/// A plug-in that is replaced still reports its last requests.
impl Drop for Plugin {
    fn drop(&mut self) {
        if let Some(background) = &mut self.background {
            background.report_requests(&mut self.worker.borrow_mut());
        }
    }
}

/// The plug-in's background work, off the request path.
struct Background {
    shared: Shared,
    statistics: Statistics,
    /// `None` with an inline bundle.
    poller: Option<Poller>,
    /// The fingerprint of the published bundle that this thread last loaded.
    generation: Option<u64>,
    last_round: Timestamp,
    /// Whether a verdict has lacked an address since the last round.
    lacked_address: bool,
}

impl Background {
    fn start(settings: Settings, name: &str, worker: &mut Worker) -> Result<Self, String> {
        let shared = Shared::new(&settings.supply);
        let poller = match settings.supply {
            Supply::Inline(bytes) => {
                worker.swap(Bundle::load(&bytes).map_err(|error| format!("`bundle.inline`: {error}"))?);
                None
            }
            Supply::Remote(remote) => Some(Poller::new(remote, shared.clone())),
        };
        worker.limits = Limits::new(settings.dns.as_ref().map(|dns| dns.beside("count")), name);
        (worker.options, worker.resolver) = (settings.options, Resolver::new(settings.dns));
        let (statistics, now) = (Statistics::new(name), host::now());
        let mut background =
            Self { shared, statistics, poller, generation: None, last_round: now, lacked_address: false };
        // A plug-in that replaces another starts with its bundle. Clusters cannot be called yet.
        background.follow(&background.shared.ledger().0, worker);
        worker.timer.set(now, background.millis_until_round(worker, now));
        Ok(background)
    }

    fn tick(&mut self, worker: &mut Worker) {
        let now = host::now();
        if self.millis_until_round(worker, now) == 0 {
            self.round(worker, now);
        }
        for ended in worker.resolver.send(now) {
            self.end_lookup(ended, worker);
        }
        while let Some((context, waiter)) = worker.resolver.take_late(now) {
            self.statistics.count_dns_misses("late", 1);
            resume(context, waiter, Hosts::failed(), worker);
        }
        self.report_waited(worker);
        let until_late = worker.resolver.millis_until_late(now).unwrap_or(u64::MAX);
        worker.timer.set(now, self.millis_until_round(worker, now).min(until_late));
    }

    fn millis_until_round(&self, worker: &Worker, now: Timestamp) -> u64 {
        let longest = if worker.bundle.is_some() { ROUND_MILLIS } else { ROUND_WITHOUT_BUNDLE_MILLIS };
        let period = self.poller.as_ref().map_or(u64::MAX, |poller| poller.period_millis().unsigned_abs());
        millis_left(self.last_round, longest.min(period / ROUNDS_A_PERIOD), now)
    }

    /// Reports, polls, and takes up a new bundle.
    fn round(&mut self, worker: &mut Worker, now: Timestamp) {
        self.last_round = now;
        self.report_requests(worker);
        if let Some(poller) = &mut self.poller {
            let (ledger, version) = self.shared.ledger();
            poller.poll(&ledger, version, now, &mut self.statistics);
            self.statistics.show_poll_age(ledger.seconds_since_good_poll(now));
            self.follow(&ledger, worker);
        }
        self.statistics.show_sources(worker.bundle.as_deref(), now);
    }

    /// Loads the published bundle if it is new to this thread. Report the request counts before calling this.
    fn follow(&mut self, ledger: &Ledger, worker: &mut Worker) {
        if ledger.generation == self.generation {
            return;
        }
        self.generation = ledger.generation;
        match Bundle::load(&self.shared.bundle()) {
            Ok(bundle) => worker.swap(bundle),
            // During an upgrade, a later release of this module may have published it.
            Err(error) => host::log(LogLevel::Warn, &format!("the published bundle is refused: {error}")),
        }
    }

    fn end_lookup(&mut self, Ended { hosts, complaint, waiters }: Ended, worker: &mut Worker) {
        self.statistics.count_lookup(hosts.test(worker.bundle.as_deref().map_or(&[], Bundle::host_patterns)));
        if let Some(complaint) = complaint {
            let cluster = worker.resolver.cluster();
            self.warn_once(&format!(
                "DNS at cluster {cluster}: {complaint}. Until it recovers, claims are checked without DNS."
            ));
        }
        for (context, waiter) in waiters {
            resume(context, waiter, hosts.clone(), worker);
        }
        self.report_waited(worker);
    }

    fn count(&mut self, verdict: &Verdict<'_>, count: i64) {
        self.statistics.count_requests(verdict, count);
        self.lacked_address |= verdict.reasons().contains(&Reason::NoAddress);
    }

    fn report_requests(&mut self, worker: &mut Worker) {
        for (verdict, count) in worker.take_counts() {
            self.count(&verdict, count);
        }
        self.report_waited(worker);
        self.statistics.count_fallbacks(mem::take(&mut worker.limits.fallbacks));
        if let Some(complaint) = worker.limits.complaint.take() {
            self.warn_once(&format!("{complaint}. Until it recovers, this Envoy counts rate limits on its own."));
        }
        self.statistics.count_dns_misses("spent", mem::take(&mut worker.resolver.spent));
        match (mem::take(&mut worker.saw_forgeable_address), mem::take(&mut self.lacked_address)) {
            (true, _) => self.warn_once(FORGEABLE_ADDRESS),
            (false, true) => self.warn_once(NO_ADDRESS),
            (false, false) => {}
        }
    }

    fn report_waited(&mut self, worker: &mut Worker) {
        let mut waited = HashMap::new();
        for (bundle, key) in mem::take(&mut worker.waited) {
            waited.entry((Rc::as_ptr(&bundle), key)).or_insert((bundle, 0)).1 += 1;
        }
        for ((_, key), (bundle, count)) in waited {
            self.count(&bundle.verdict_of(key), count);
        }
    }

    fn warn_once(&self, warning: &str) {
        if self.shared.is_first_to_warn(warning) {
            host::log(LogLevel::Warn, &format!("{warning} This is logged once."));
        }
    }
}

/// Ends a request's wait for DNS.
fn resume(context: u32, Waiter { mut inquiry, .. }: Waiter, hosts: Hosts, worker: &mut Worker) {
    inquiry.supply_hosts(hosts);
    request::resume(context, inquiry, host::now(), worker);
}
