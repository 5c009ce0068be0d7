//! The sequence of questions for one address.

use alloc::{format, string::String};
use core::net::{IpAddr, Ipv4Addr};

use super::answer::{Answer, Content, interpret, shorter};
use super::cache::lifetime;
use super::hosts::{HostStatus, Hosts, MAX_RESOLVED_NAMES};
use super::message::{Data, MAX_REPLY_SIZE};
use super::pattern::{HostPattern, is_host_name};
use super::question::{Question, RecordType, Transport};
use super::servers::{DnsServers, Health, Rotation};
use super::wire::Unusable;
use super::{json, wire};
use crate::{Space, Timestamp};

/// Each question is a subrequest on Workers, where a request may have as few as 50.
const MAX_QUESTIONS: usize = 1 + MAX_RESOLVED_NAMES;

/// The reverse names of two addresses that have had a name for many years, from different operators.
const WELL_KNOWN: [&str; 2] = ["8.8.8.8.in-addr.arpa.", "1.1.1.1.in-addr.arpa."];

/// The questions for one address: its names, and then the addresses of those that match a pattern.
///
/// ```
/// use sailcheck_core::{DnsReply, DnsResult, DnsServers, Lookup, RecordType, Timestamp};
///
/// let (patterns, now) = (["crawl-*.example.org".parse()?], Timestamp::from_millis(0));
/// let mut servers = DnsServers::over_json();
/// let mut lookup = Lookup::new("192.0.2.1".parse()?, 0x5a17, &servers);
/// while let Some(question) = lookup.poll() {
///     let data = if question.kind == RecordType::Ptr { "crawl-1.example.org." } else { "192.0.2.1" };
///     let record = format!(r#"{{"name": "{}", "type": {}, "data": "{data}"}}"#, question.name, question.kind.code());
///     let reply = format!(r#"{{"Status": 0, "Answer": [{record}]}}"#);
///     lookup.handle(DnsReply::Bytes(reply.as_bytes()), &mut servers, &patterns, now);
/// }
/// assert_eq!(lookup.finish().test(&patterns), DnsResult::Passes);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lookup {
    address: IpAddr,
    id: u16,
    hosts: Hosts,
    /// The name to ask for next, with its final dot.
    next: Option<String>,
    /// The index of the name that is being resolved, or `None` during the PTR query.
    resolving: Option<usize>,
    asked: usize,
    ttl: Option<u32>,
    rotation: Rotation,
    health_test: Option<HealthTest>,
}

/// A denial waits while its server is asked for the [`WELL_KNOWN`] names.
#[derive(Clone, Copy, Debug)]
struct HealthTest {
    denial_ttl: Option<u32>,
    asked: usize,
    denied: usize,
}

/// What came of sending a [`Question`].
#[derive(Clone, Copy, Debug)]
pub enum DnsReply<'a> {
    /// A datagram, a message from TCP without its length, or the body of a successful HTTP response.
    Bytes(&'a [u8]),
    /// Nothing came within the question's timeout.
    Timeout,
    /// The server could not be reached.
    Error,
}

/// What a front end must do after passing in a reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handled {
    /// The datagram does not answer the question. Keep listening until the question's timeout.
    Ignored,
    /// Poll for the next question.
    Taken,
    /// Poll for the next question, and log a warning. The server denies that 8.8.8.8 and 1.1.1.1 have names, so its
    /// denials count as failures.
    ServerDeniesEverything,
}

impl Lookup {
    /// A lookup that has asked nothing yet. An IPv4-mapped address counts as the IPv4 address in it.
    ///
    /// `id` goes into each packet. It must be random, so that replies are hard to forge.
    pub fn new(address: IpAddr, id: u16, servers: &DnsServers) -> Self {
        let (address, rotation) = (address.to_canonical(), Rotation::new(servers));
        Self {
            address,
            id,
            hosts: Hosts::failed(),
            next: rotation.has_servers().then(|| reverse_name(address)),
            resolving: None,
            asked: 0,
            ttl: None,
            rotation,
            health_test: None,
        }
    }

    /// The question to send, or `None` when it is time to [`finish`](Self::finish).
    ///
    /// There are at most four, and two more to test a server. A question that fails comes again for the next server.
    pub fn poll(&self) -> Option<Question<'_>> {
        let (name, kind) = match (self.health_test, self.resolving, self.address) {
            (Some(test), ..) => (*WELL_KNOWN.get(test.asked)?, RecordType::Ptr),
            (_, None, _) => (self.next.as_deref()?, RecordType::Ptr),
            (_, _, IpAddr::V4(_)) => (self.next.as_deref()?, RecordType::A),
            (_, _, IpAddr::V6(_)) => (self.next.as_deref()?, RecordType::Aaaa),
        };
        let Rotation { server, transport, .. } = self.rotation;
        Some(Question { name, kind, server, transport, timeout_ms: self.rotation.timeout_ms(), id: self.id })
    }

    /// Takes the reply to the question from [`poll`](Self::poll). `patterns` must be all of the bundle's host patterns.
    pub fn handle(
        &mut self,
        reply: DnsReply<'_>,
        servers: &mut DnsServers,
        patterns: &[HostPattern],
        now: Timestamp,
    ) -> Handled {
        let Some(question) = self.poll() else { return Handled::Taken };
        let message = match (reply, question.transport) {
            (DnsReply::Bytes(bytes), _) if bytes.len() > MAX_REPLY_SIZE => None,
            (DnsReply::Bytes(bytes), Transport::Json) => json::decode(bytes),
            (DnsReply::Bytes(bytes), Transport::Tcp) => wire::decode(bytes, &question).ok(),
            (DnsReply::Bytes(bytes), Transport::Udp) => match wire::decode(bytes, &question) {
                Ok(message) => Some(message),
                Err(Unusable::Unrelated) => return Handled::Ignored,
                Err(Unusable::Truncated) => {
                    self.rotation.transport = Transport::Tcp;
                    return Handled::Taken;
                }
            },
            (DnsReply::Timeout | DnsReply::Error, _) => None,
        };
        let answer = message.and_then(|message| interpret(message, &question));

        match (self.health_test.take(), answer) {
            (Some(test), answer) => return self.continue_health_test(test, answer, servers, now),
            (None, Some(answer)) => self.take_answer(answer, servers, patterns, now),
            (None, None) if matches!(reply, DnsReply::Timeout) => self.retry(Rotation::after_timeout),
            (None, None) => self.retry(Rotation::after_failure),
        }
        Handled::Taken
    }

    /// Returns the result. You may finish a lookup early: any open question then counts as failed.
    pub fn finish(mut self) -> Hosts {
        self.set_status(HostStatus::Unanswered);
        self.hosts.lifetime = lifetime(&self.hosts, self.ttl);
        self.hosts
    }

    fn take_answer(&mut self, answer: Answer, servers: &mut DnsServers, patterns: &[HostPattern], now: Timestamp) {
        let server = self.rotation.server;
        match answer.content {
            Content::Records(records) if self.resolving.is_some() => self.set_status(compare(&records, self.address)),
            Content::Records(records) => {
                // A cluster's resolver names the cluster's own addresses, which proves nothing.
                if Space::Public.holds_client(self.address) {
                    servers.set_health(server, Health::Working, now);
                }
                let names =
                    records.into_iter().map(|data| if let Data::Name(name) = data { name } else { String::new() });
                self.hosts = Hosts::unresolved(names, patterns);
            }
            Content::Denial => {
                return match servers.health(server, now) {
                    Some(Health::Working) => self.take_denial(answer.ttl),
                    Some(Health::DeniesEverything) => self.retry(Rotation::after_failure),
                    None => self.ask_for_health(HealthTest { denial_ttl: answer.ttl, asked: 0, denied: 0 }),
                };
            }
            Content::Alias(name) if can_be_asked(&name) && self.asked + 1 < MAX_QUESTIONS => {
                return self.end_question(answer.ttl, Some(name));
            }
            Content::Alias(_) => self.set_status(HostStatus::Unanswered),
        }
        self.end_question(answer.ttl, None);
    }

    fn take_denial(&mut self, ttl: Option<u32>) {
        match self.resolving {
            Some(_) => self.set_status(HostStatus::NoAddress),
            None => self.hosts = Hosts::unresolved([], &[]),
        }
        self.end_question(ttl, None);
    }

    fn ask_for_health(&mut self, test: HealthTest) {
        self.health_test = Some(test);
        self.rotation.reset_transport();
    }

    fn continue_health_test(
        &mut self,
        mut test: HealthTest,
        answer: Option<Answer>,
        servers: &mut DnsServers,
        now: Timestamp,
    ) -> Handled {
        let (server, content) = (self.rotation.server, answer.map(|answer| answer.content));
        test.asked += 1;
        test.denied += usize::from(matches!(content, Some(Content::Denial)));
        if let Some(Content::Records(_)) = content {
            servers.set_health(server, Health::Working, now);
            self.take_denial(test.denial_ttl);
        } else if test.asked < WELL_KNOWN.len() {
            self.ask_for_health(test);
        } else {
            self.retry(Rotation::after_failure);
        }
        if test.denied < WELL_KNOWN.len() {
            return Handled::Taken;
        }
        servers.set_health(server, Health::DeniesEverything, now);
        Handled::ServerDeniesEverything
    }

    /// Puts the question to the next server. With none left, the question has failed.
    fn retry(&mut self, next_server: fn(&mut Rotation) -> bool) {
        if !next_server(&mut self.rotation) {
            self.set_status(HostStatus::Unanswered);
            self.end_question(None, None);
        }
    }

    /// Goes on to the alias if there is one, or else to the next name that is not resolved yet.
    fn end_question(&mut self, ttl: Option<u32>, alias: Option<String>) {
        self.asked += 1;
        self.ttl = shorter(self.ttl, ttl);
        self.rotation.start_question();
        if alias.is_none() {
            let waiting = self.hosts.names().position(|(_, status)| status == HostStatus::OverLimit);
            self.resolving = waiting.filter(|_| self.asked < MAX_QUESTIONS);
        }
        let host = self.resolving.and_then(|index| self.hosts.names.get(index)).map(|(name, _)| name);
        self.next = alias.as_ref().or(host).map(|name| format!("{name}."));
    }

    /// Sets the status of the name that is being resolved, if one is.
    fn set_status(&mut self, new: HostStatus) {
        if let Some((_, status)) = self.resolving.and_then(|index| self.hosts.names.get_mut(index)) {
            *status = new;
        }
    }
}

fn compare(records: &[Data], address: IpAddr) -> HostStatus {
    if records.iter().any(|data| matches!(data, Data::Address(found) if *found == address)) {
        HostStatus::ResolvesBack
    } else if records.iter().all(|data| matches!(data, Data::Address(found) if !is_sinkhole(*found))) {
        HostStatus::ResolvesElsewhere
    } else {
        HostStatus::Unanswered
    }
}

/// Whether a filtering resolver could have returned this address for a blocked name. Such an answer proves nothing.
fn is_sinkhole(address: IpAddr) -> bool {
    let address = address.to_canonical();
    let is_private = match address {
        IpAddr::V4(address) => address.is_private(),
        IpAddr::V6(address) => address.is_unique_local(),
    };
    is_private || address.is_unspecified() || address.is_loopback()
}

/// An alias is a host name that may contain `/` (RFC 2317). It is untrusted input, and may go into a URL.
fn can_be_asked(alias: &str) -> bool {
    is_host_name(alias.replace('/', "-").as_bytes())
}

fn reverse_name(address: IpAddr) -> String {
    match address {
        IpAddr::V4(address) => format!("{}.in-addr.arpa.", Ipv4Addr::from_bits(address.to_bits().swap_bytes())),
        IpAddr::V6(address) => {
            let nibbles = format!("{:032x}", address.to_bits());
            nibbles.chars().rev().flat_map(|nibble| [nibble, '.']).chain("ip6.arpa.".chars()).collect()
        }
    }
}
