//! One thread's reverse DNS: its cache, its calls to `sailcheck serve`, and the requests that wait for them.
//!
//! The SDK drops the answer to a call once the request that made it has ended, and a lookup must go on for the next
//! request. So a request only asks for a lookup, and the plug-in sends it on a tick that comes at once.

use std::collections::BTreeMap;
use std::mem;
use std::net::IpAddr;
use std::rc::Rc;

use sailcheck_core::{Bundle, Cached, DnsCache, Hosts, Inquiry, LOOKUP_TIME_LIMIT_MS, Timestamp};

use crate::call::{Call, Reply};
use crate::settings::Endpoint;
use crate::timer::{Timer, millis_left};

/// An answer holds eight names, and at most a number of ten digits for each pattern.
const MAX_ANSWER_SIZE: usize = 256 << 10;

/// How long to stop calling a server that is not `sailcheck serve`. It may be upgraded in the meantime.
const ABSENCE_MILLIS: u64 = 60_000;

#[derive(Default)]
pub struct Resolver {
    /// `None` with an inline bundle, unless the configuration names a cluster.
    endpoint: Option<Endpoint>,
    absent_since: Option<Timestamp>,
    cache: DnsCache,
    unsent: Vec<IpAddr>,
    calls: BTreeMap<u32, IpAddr>,
    /// Keyed by the request's context ID. IDs rise in the order of arrival.
    waiters: BTreeMap<u32, Waiter>,
    /// The requests that got no lookup because the DNS budget was used up, since the plug-in last took this count.
    pub spent: i64,
}

/// A paused request, whose inquiry lacks only what DNS says of this address.
pub struct Waiter {
    pub inquiry: Inquiry<Rc<Bundle>>,
    pub address: IpAddr,
    pub since: Timestamp,
}

/// The end of one lookup.
pub struct Ended {
    pub hosts: Hosts,
    /// Why the server gave no result, if it did not.
    pub complaint: Option<String>,
    pub waiters: Vec<(u32, Waiter)>,
}

impl Resolver {
    pub fn new(endpoint: Option<Endpoint>) -> Self {
        Self { endpoint, ..Self::default() }
    }

    /// What DNS says of an address. `None` if the request should [`wait`](Self::wait) for that.
    pub fn ask(&mut self, address: IpAddr, bundle: &Bundle, now: Timestamp, timer: &mut Timer) -> Option<Hosts> {
        let is_absent = self.absent_since.is_some_and(|since| millis_left(since, ABSENCE_MILLIS, now) > 0);
        if self.endpoint.is_none() || is_absent {
            return Some(Hosts::failed());
        }
        match self.cache.poll(address, bundle.host_patterns(), now) {
            Cached::Known(hosts) => return Some(hosts.clone()),
            Cached::Spent => {
                self.spent += 1;
                return Some(Hosts::failed());
            }
            Cached::Start => {
                self.unsent.push(address);
                timer.set_if_sooner(now, 0);
            }
            Cached::Running => {}
        }
        (bundle.dns_wait_ms() == 0).then(Hosts::failed)
    }

    pub fn wait(&mut self, context: u32, waiter: Waiter, timer: &mut Timer) {
        timer.set_if_sooner(waiter.since, waiter.millis_left(waiter.since));
        self.waiters.insert(context, waiter);
    }

    pub fn forget(&mut self, context: u32) {
        self.waiters.remove(&context);
    }

    /// Sends the lookups that requests have asked for, and returns those that ended at once.
    pub fn send(&mut self, now: Timestamp) -> Vec<Ended> {
        let mut ended = Vec::new();
        for address in mem::take(&mut self.unsent) {
            let Some(Endpoint { cluster, authority, path }) = &self.endpoint else { break };
            let path = &format!("{path}?address={address}");
            let timeout_millis = LOOKUP_TIME_LIMIT_MS.into();
            match (Call { method: "GET", cluster, authority, path, header: None, timeout_millis }).send() {
                Ok(call) => drop(self.calls.insert(call, address)),
                Err(complaint) => ended.push(self.end(address, Err(complaint.into()), now)),
            }
        }
        ended
    }

    /// `None` if the call is no lookup.
    pub fn handle_reply(&mut self, call: u32, reply: Option<&Reply>, now: Timestamp) -> Option<Ended> {
        let address = self.calls.remove(&call)?;
        let result = reply.ok_or_else(|| "the response was cut off".into()).and_then(|reply| self.read(reply, now));
        Some(self.end(address, result, now))
    }

    /// A request that has waited as long as it may.
    pub fn take_late(&mut self, now: Timestamp) -> Option<(u32, Waiter)> {
        (self.millis_until_late(now)? == 0).then(|| self.waiters.pop_first())?
    }

    pub fn millis_until_late(&self, now: Timestamp) -> Option<u64> {
        self.waiters.values().next().map(|waiter| waiter.millis_left(now))
    }

    pub fn cluster(&self) -> &str {
        self.endpoint.as_ref().map_or("", |endpoint| &endpoint.cluster)
    }

    fn read(&mut self, reply: &Reply, now: Timestamp) -> Result<Hosts, String> {
        let status = reply.status();
        // These statuses do not show that the server is the wrong one, and a client's address could cause them.
        if matches!(status, 400 | 408 | 429 | 500..) {
            return Err(format!("the answer has status {status}"));
        }
        let hosts = reply.body(MAX_ANSWER_SIZE).filter(|_| status == 200).and_then(|body| Hosts::from_text(&body));
        self.absent_since = hosts.is_none().then_some(now);
        hosts.ok_or_else(|| format!("the server is not `sailcheck serve` (status {status}); name one in `dns.cluster`"))
    }

    fn end(&mut self, address: IpAddr, result: Result<Hosts, String>, now: Timestamp) -> Ended {
        let (hosts, complaint) = match result {
            Ok(hosts) => (hosts, None),
            Err(complaint) => (Hosts::failed(), Some(complaint)),
        };
        self.cache.handle(address, hosts.clone(), now);
        let waiters = self.waiters.extract_if(.., |_, waiter| waiter.address == address).collect();
        Ended { hosts, complaint, waiters }
    }
}

impl Waiter {
    fn millis_left(&self, now: Timestamp) -> u64 {
        millis_left(self.since, self.inquiry.bundle().dns_wait_ms().into(), now)
    }
}
