//! One configured plug-in on one thread: its start, and the work on its timer.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use proxy_wasm::hostcalls;
use proxy_wasm::traits::{Context, HttpContext, RootContext};
use proxy_wasm::types::{ContextType, LogLevel};
use sailcheck_core::{Bundle, Reason};

use crate::host;
use crate::ledger::Ledger;
use crate::poller::Poller;
use crate::request::RequestFilter;
use crate::settings::{Settings, Supply};
use crate::shared::Shared;
use crate::statistics::Statistics;
use crate::verifier::Verifier;

/// The longest that a thread lags behind a new bundle, and the statistics behind the requests.
const TICK_MILLIS: i64 = 500;
const TICK_WITHOUT_BUNDLE_MILLIS: i64 = 50;
/// A poll starts on a tick, so a short period needs several to be kept.
const TICKS_A_PERIOD: i64 = 8;

const NO_ADDRESS: &str = "a crawler's name was claimed from an address that is private or among `proxies`, so the \
    verdict is indeterminate. If Envoy stands behind a load balancer or a CDN, set `xff_num_trusted_hops` with \
    `use_remote_address: true` (in Istio, `numTrustedProxies`). This is logged once.";

#[derive(Default)]
pub struct Plugin {
    verifier: Rc<RefCell<Verifier>>,
    upkeep: Option<Upkeep>,
}

impl RootContext for Plugin {
    fn on_configure(&mut self, _: usize) -> bool {
        let name = self.get_property(vec!["plugin_name"]).unwrap_or_default();
        let started = Settings::parse(&self.get_plugin_configuration().unwrap_or_default())
            .and_then(|settings| Upkeep::start(settings, &String::from_utf8_lossy(&name), self.verifier.clone()));
        match started {
            Ok(upkeep) => self.upkeep = Some(upkeep),
            Err(complaint) => {
                host::log(LogLevel::Error, &format!("the plug-in's configuration is refused: {complaint}"));
                return false;
            }
        }
        true
    }

    fn on_tick(&mut self) {
        if let Some(upkeep) = &mut self.upkeep {
            upkeep.tick();
        }
    }

    fn get_type(&self) -> Option<ContextType> {
        Some(ContextType::HttpContext)
    }

    fn create_http_context(&self, _: u32) -> Option<Box<dyn HttpContext>> {
        Some(Box::new(RequestFilter(self.verifier.clone())))
    }
}

impl Context for Plugin {
    fn on_http_call_response(&mut self, call: u32, headers: usize, body_size: usize, _: usize) {
        if let Some(Upkeep { poller: Some(poller), statistics, .. }) = &mut self.upkeep {
            poller.handle_response(call, headers, body_size, statistics);
        }
    }
}

/// All that happens away from requests.
struct Upkeep {
    verifier: Rc<RefCell<Verifier>>,
    shared: Shared,
    statistics: Statistics,
    /// `None` with an inline bundle.
    poller: Option<Poller>,
    /// That of the published bundle which this thread last took.
    generation: Option<u64>,
}

impl Upkeep {
    fn start(settings: Settings, name: &str, verifier: Rc<RefCell<Verifier>>) -> Result<Self, String> {
        let shared = Shared::new(&settings.supply);
        let (bundle, poller) = match settings.supply {
            Supply::Inline(bytes) => {
                (Some(Bundle::load(&bytes).map_err(|error| format!("`bundle.inline`: {error}"))?), None)
            }
            Supply::Remote(remote) => (None, Some(Poller::new(remote, shared.clone()))),
        };
        verifier.replace(Verifier { bundle, filter_state: settings.filter_state, ..Verifier::default() });
        let mut upkeep = Self { verifier, shared, statistics: Statistics::new(name), poller, generation: None };
        // A plug-in that replaces another starts with its bundle. Clusters cannot be called yet.
        upkeep.follow(&upkeep.shared.ledger().0);
        upkeep.set_pace();
        Ok(upkeep)
    }

    fn tick(&mut self) {
        self.report_requests();
        let now = host::now();
        if let Some(poller) = &mut self.poller {
            let (ledger, version) = self.shared.ledger();
            poller.poll(&ledger, version, now, &mut self.statistics);
            self.statistics.show_poll_age(ledger.seconds_since_good_poll(now));
            self.follow(&ledger);
        }
        self.statistics.show_sources(self.verifier.borrow().bundle.as_ref(), now);
    }

    /// Swaps in the published bundle, if it is new to this thread. The tally must be empty.
    fn follow(&mut self, ledger: &Ledger) {
        if ledger.generation == self.generation {
            return;
        }
        self.generation = ledger.generation;
        match Bundle::load(&self.shared.bundle()) {
            Ok(bundle) => self.verifier.borrow_mut().bundle = Some(bundle),
            // During an upgrade, a later release of this module may have published it.
            Err(error) => host::log(LogLevel::Warn, &format!("the published bundle is refused: {error}")),
        }
        self.set_pace();
    }

    fn set_pace(&self) {
        let longest = if self.verifier.borrow().bundle.is_some() { TICK_MILLIS } else { TICK_WITHOUT_BUNDLE_MILLIS };
        let millis =
            self.poller.as_ref().map_or(longest, |poller| longest.min(poller.period_millis() / TICKS_A_PERIOD));
        let _ = hostcalls::set_tick_period(Duration::from_millis(millis.unsigned_abs()));
    }

    fn report_requests(&mut self) {
        let mut lacked_address = false;
        for (verdict, count) in self.verifier.borrow_mut().drain() {
            self.statistics.count_requests(&verdict, count);
            lacked_address |= verdict.reasons().contains(&Reason::NoAddress);
        }
        if lacked_address && self.shared.is_first_to_warn() {
            host::log(LogLevel::Warn, NO_ADDRESS);
        }
    }
}

/// A plug-in that is replaced still reports its last requests.
impl Drop for Upkeep {
    fn drop(&mut self) {
        self.report_requests();
    }
}
