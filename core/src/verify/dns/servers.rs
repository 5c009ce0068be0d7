//! The DNS servers of a front end: which to ask next, and whose denials can be trusted.

use super::budget::LOOKUP_TIME_LIMIT_MS;
use super::question::Transport;
use crate::Timestamp;

/// As many as glibc asks.
const MAX_SERVERS: usize = 3;

/// How long each server has at first. It doubles once all have been silent, so that a slow server is still heard.
const FIRST_TIMEOUT_MS: u32 = 1_000;

/// How often a lookup tries each silent server. The three timeouts together outlast the lookup.
const ROUNDS: usize = 3;

/// How long a server's denials are trusted after it has returned a name for a public address.
const WORKING_MS: u64 = 3_600_000;

/// For how long a server that denied the well-known addresses is not tested again.
const DENYING_MS: u64 = 60_000;

/// The recursive resolvers of a front end, and what its lookups have learnt of them. The front end has their addresses.
#[derive(Clone, Debug)]
pub struct DnsServers {
    count: usize,
    transport: Transport,
    needs_testing: bool,
    last_seen: [Option<(Health, Timestamp)>; MAX_SERVERS],
}

/// Some resolvers deny the reverse name of every public address, as those of Kubernetes clusters can.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Health {
    Working,
    DeniesEverything,
}

impl DnsServers {
    /// That many servers on UDP and TCP. The first three are asked in order, each only if those before it fail.
    pub fn over_udp(count: usize) -> Self {
        let count = count.min(MAX_SERVERS);
        Self { count, transport: Transport::Udp, needs_testing: true, last_seen: [None; MAX_SERVERS] }
    }

    /// One server that replies in the JSON form of DNS over HTTPS.
    pub fn over_json() -> Self {
        Self { transport: Transport::Json, ..Self::over_udp(1) }
    }

    /// Cloudflare's public resolver, in the JSON form. It is known to work, so no subrequest is spent on testing it.
    pub fn cloudflare() -> Self {
        Self { needs_testing: false, ..Self::over_json() }
    }

    /// `None` if the server must be tested.
    pub(super) fn health(&self, server: usize, now: Timestamp) -> Option<Health> {
        if !self.needs_testing {
            return Some(Health::Working);
        }
        let (health, seen) = (*self.last_seen.get(server)?)?;
        let lifetime_ms = if health == Health::Working { WORKING_MS } else { DENYING_MS };
        (now.millis().abs_diff(seen.millis()) < lifetime_ms).then_some(health)
    }

    pub(super) fn set_health(&mut self, server: usize, health: Health, now: Timestamp) {
        if let Some(last_seen) = self.last_seen.get_mut(server) {
            *last_seen = Some((health, now));
        }
    }
}

/// Which server a lookup asks next, and how. Only one server is asked at a time, since the fastest reply may be the
/// least reliable.
#[derive(Clone, Debug)]
pub(super) struct Rotation {
    count: usize,
    usual_transport: Transport,
    pub(super) transport: Transport,
    /// A lookup's next question goes first to the server that answered its last.
    pub(super) server: usize,
    /// The servers that have failed at the present question.
    has_failed: [bool; MAX_SERVERS],
    timeouts: usize,
}

impl Rotation {
    pub(super) fn new(&DnsServers { count, transport, .. }: &DnsServers) -> Self {
        Self { count, usual_transport: transport, transport, server: 0, has_failed: [false; MAX_SERVERS], timeouts: 0 }
    }

    pub(super) fn has_servers(&self) -> bool {
        self.count > 0
    }

    pub(super) fn timeout_ms(&self) -> u32 {
        match self.transport {
            Transport::Udp => FIRST_TIMEOUT_MS << (self.timeouts / self.count).min(ROUNDS - 1),
            Transport::Tcp | Transport::Json => LOOKUP_TIME_LIMIT_MS,
        }
    }

    pub(super) fn reset_transport(&mut self) {
        self.transport = self.usual_transport;
    }

    pub(super) fn start_question(&mut self) {
        self.has_failed = [false; MAX_SERVERS];
        self.reset_transport();
    }

    /// Moves on from a silent server, which may get another turn: a datagram can be lost. False if none is left.
    pub(super) fn after_timeout(&mut self) -> bool {
        self.timeouts += 1;
        if self.transport == Transport::Udp && self.timeouts < ROUNDS * self.count {
            self.advance()
        } else {
            self.after_failure()
        }
    }

    /// Moves on from a server that cannot answer this question. False if none is left.
    pub(super) fn after_failure(&mut self) -> bool {
        if let Some(has_failed) = self.has_failed.get_mut(self.server) {
            *has_failed = true;
        }
        self.advance()
    }

    fn advance(&mut self) -> bool {
        self.reset_transport();
        let mut following = (1..=self.count).map(|step| (self.server + step) % self.count);
        let next = following.find(|&server| self.has_failed.get(server) == Some(&false));
        self.server = next.unwrap_or(self.server);
        next.is_some()
    }
}
