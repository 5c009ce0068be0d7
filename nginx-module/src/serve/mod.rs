//! One worker's link to `sailcheck serve`: the bundle that it polls for, and the claims that it sends.

mod address;
mod client;
mod reply;
mod verify;

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use sailcheck_core::{Bundle, COUNTER_TIME_LIMIT_MS, Counters, Succession};

use crate::decision::Decision;
use crate::judge::now;
use crate::nginx::{Level, Request, SharedBytes, Timer, log};
pub use address::Address;
use client::{Call, Client};
use reply::Reply;

/// The longest time until a worker sees changed rules, or sees that `serve` is back.
const POLL_PERIOD: Duration = Duration::from_secs(1);

/// How long a claim waits for `serve`, in addition to `dns.wait_ms`. This equals the timeout for a rate limit counter.
const CLAIM_WAIT: Duration = Duration::from_millis(COUNTER_TIME_LIMIT_MS as u64);

/// How long after nginx starts a request may wait for the first bundle.
const STARTUP_WAIT: Duration = Duration::from_millis(500);

/// A connection is closed after this long without activity. That is longer than a request waits, so `serve` still
/// records a late claim.
const IDLE_TIMEOUT: Duration = Duration::from_secs(2);

/// Each connection uses one of nginx's `worker_connections`. Claims that need DNS have a separate pool, so they delay
/// no other claims.
const CLAIM_CONNECTIONS: usize = 16;
const DNS_CONNECTIONS: usize = 48;

pub struct Serve {
    pub address: Rc<Address>,
    /// Local rate limit counters. They count every claim that `serve` counts, so an outage gives no crawler a fresh
    /// burst.
    pub counters: RefCell<Counters>,
    /// The last bundle, for workers that start while `serve` is down.
    shared: SharedBytes,
    polls: Rc<Client>,
    claims: Rc<Client>,
    dns_claims: Rc<Client>,
    poll_timer: Timer,
    bundle: RefCell<Option<Rc<Bundle>>>,
    etag: RefCell<Option<String>>,
    /// Set until the first poll ends, if the worker started without a bundle.
    starting_until: Cell<Option<Instant>>,
    is_available: Cell<bool>,
    lacks_sources: Cell<bool>,
    /// The last failure that was logged.
    failure: RefCell<Option<String>>,
}

impl Serve {
    /// The master calls this. Nothing runs until a worker calls [`start`](Self::start).
    pub fn new(address: Address, shared: SharedBytes) -> Rc<Self> {
        let address = Rc::new(address);
        Rc::new_cyclic(|this: &Weak<Self>| {
            let this = this.clone();
            Self {
                shared,
                polls: Client::new(address.clone(), 1),
                claims: Client::new(address.clone(), CLAIM_CONNECTIONS),
                dns_claims: Client::new(address.clone(), DNS_CONNECTIONS),
                address,
                counters: RefCell::default(),
                poll_timer: Timer::background(move || this.upgrade().iter().for_each(Self::poll)),
                bundle: RefCell::default(),
                etag: RefCell::default(),
                starting_until: Cell::default(),
                is_available: Cell::new(true),
                lacks_sources: Cell::default(),
                failure: RefCell::default(),
            }
        })
    }

    pub fn start(self: &Rc<Self>) {
        match Bundle::from_bytes(self.shared.read()) {
            Ok(bundle) => *self.bundle.borrow_mut() = Some(Rc::new(bundle)),
            Err(_) => self.starting_until.set(Some(Instant::now() + STARTUP_WAIT)),
        }
        self.poll();
    }

    /// nginx raises an alert for each socket that is still open when a worker ends.
    pub fn stop(&self) {
        for client in [&self.polls, &self.claims, &self.dns_claims] {
            client.close();
        }
    }

    pub fn bundle(&self) -> Option<Rc<Bundle>> {
        self.bundle.borrow().clone()
    }

    pub fn is_starting(&self) -> bool {
        self.starting_until.get().is_some_and(|deadline| Instant::now() < deadline)
    }

    /// Only a poll changes this, so no client request can make the worker stop using `serve`.
    pub fn is_available(&self) -> bool {
        self.is_available.get()
    }

    /// Whether the worker's bundle keeps a source that the bundle of `serve` has lost.
    pub fn lacks_sources(&self) -> bool {
        self.lacks_sources.get()
    }

    pub fn time_limit(&self, needs_dns: bool) -> Duration {
        let dns_wait_ms = self.bundle().filter(|_| needs_dns).map_or(0, |bundle| bundle.dns_wait_ms());
        CLAIM_WAIT + Duration::from_millis(dns_wait_ms.into())
    }

    /// Asks `/verify`. `on_answer` gets `None` if that fails.
    pub fn verify(&self, request: Request<'_>, needs_dns: bool, on_answer: impl FnOnce(Option<Decision>) + 'static) {
        let verify::Question { head, announces_body } = verify::question(request, &self.address.name);
        let client = if needs_dns { &self.dns_claims } else { &self.claims };
        client.send(Call {
            head,
            is_last: announces_body,
            idle_timeout: IDLE_TIMEOUT + self.time_limit(needs_dns),
            on_reply: Box::new(|reply| on_answer(reply.ok().and_then(verify::decision))),
        });
    }

    fn poll(self: &Rc<Self>) {
        self.address.take_lookup();
        let condition =
            self.etag.borrow().as_ref().map(|etag| format!("if-none-match: {etag}\r\n")).unwrap_or_default();
        let head = format!("GET /bundle HTTP/1.1\r\nhost: {}\r\n{condition}\r\n", self.address.name).into();
        let this = self.clone();
        let on_reply = Box::new(move |reply| this.end_poll(reply));
        self.polls.send(Call { head, is_last: false, idle_timeout: IDLE_TIMEOUT, on_reply });
    }

    fn end_poll(&self, reply: Result<Reply, String>) {
        self.poll_timer.set(POLL_PERIOD);
        self.starting_until.set(None);
        if reply.is_err() {
            self.address.try_another();
        }
        // A newer `serve` can judge claims even if this module cannot read its bundle.
        self.is_available.set(reply.as_ref().is_ok_and(|reply| matches!(reply.status, 200 | 304)));
        if !self.is_available() {
            self.claims.clear_queue();
            self.dns_claims.clear_queue();
        }
        self.report(reply.and_then(|reply| self.accept(reply)).err());
    }

    fn accept(&self, reply: Reply) -> Result<(), String> {
        match reply.status {
            200 => {}
            304 => return Ok(()),
            status => return Err(format!("/bundle has status {status}; is that `sailcheck serve`?")),
        }
        let etag = reply.header("etag").map(String::from);
        let Succession { bytes, bundle, carried, .. } = Bundle::succession(self.bundle().as_deref(), reply.body, now())
            .map_err(|error| format!("its bundle cannot be used: {error}"))?;
        self.shared.write(&bytes);
        *self.bundle.borrow_mut() = Some(Rc::new(bundle));
        *self.etag.borrow_mut() = etag;
        self.lacks_sources.set(!carried.is_empty());
        log(Level::Notice, format_args!("took a bundle of {} bytes from {}", bytes.len(), self.address.name));
        Ok(())
    }

    /// An outage is logged when it begins, when its cause changes, and when it ends.
    fn report(&self, failure: Option<String>) {
        if self.failure.replace(failure.clone()) == failure {
            return;
        }
        let name = &self.address.name;
        let meanwhile = match self.bundle() {
            Some(_) => "The last bundle's rules still apply",
            None => "Every request passes as no-bundle until one arrives",
        };
        match failure {
            Some(cause) => log(Level::Error, format_args!("no bundle from serve at {name}: {cause}. {meanwhile}")),
            None => log(Level::Notice, format_args!("serve at {name} is available again")),
        }
    }
}
