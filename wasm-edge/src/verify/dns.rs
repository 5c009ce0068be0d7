//! The lookups that JavaScript carries out, and the requests that wait for them. Each is known by a number.

use alloc::{sync::Arc, vec::Vec};
use core::net::IpAddr;

use sailcheck_core::{Bundle, Cached, DnsBudget, DnsCache, DnsReply, DnsServers, Handled, Hosts, Inquiry, Lookup};
use wasm_bindgen::prelude::wasm_bindgen;

use super::inquiry::Need;
use super::{state, text};
use crate::timestamp;

/// A platform may cancel a request or a lookup silently. Beyond this many of either, the oldest is dropped.
const MAX_WAITING: usize = 4096;

#[derive(Default)]
pub(super) struct Dns {
    cache: DnsCache,
    /// JavaScript finds the servers only when a request first needs them.
    servers: Option<DnsServers>,
    /// An address has no lookup until [`start_lookup`].
    lookups: Numbered<(IpAddr, Option<Lookup>)>,
    parked: Numbered<Inquiry<Arc<Bundle>>>,
    /// The lookup behind the last [`Need::Lookup`].
    awaited: u32,
}

struct Numbered<T> {
    items: Vec<(u32, T)>,
    last: u32,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { items: Vec::new(), last: 0 }
    }
}

impl<T> Numbered<T> {
    fn add(&mut self, item: T) -> u32 {
        self.last = self.last.wrapping_add(1);
        self.items.push((self.last, item));
        if self.items.len() > MAX_WAITING {
            self.items.remove(0);
        }
        self.last
    }

    fn get(&mut self, number: u32) -> Option<&mut T> {
        self.items.iter_mut().find(|(other, _)| *other == number).map(|(_, item)| item)
    }

    fn take(&mut self, number: u32) -> Option<T> {
        let index = self.items.iter().position(|(other, _)| *other == number)?;
        Some(self.items.remove(index).1)
    }
}

/// Says that DNS is not asked, or took too long.
#[wasm_bindgen]
pub fn supply_no_hosts() -> u32 {
    state().supply(|inquiry, _| inquiry.supply_hosts(Hosts::failed()))
}

/// Supplies what the cache holds. Where a lookup must end first, [`awaited_lookup`] says which.
#[wasm_bindgen]
pub fn supply_hosts(now: f64) -> u32 {
    let state = &mut *state();
    let Some(inquiry) = &mut state.inquiry else { return state.step() };
    let Err(sailcheck_core::Need::Dns(address)) = inquiry.verdict() else { return state.step() };
    let Dns { cache, lookups, awaited, .. } = state.dns.get_or_insert_default();
    let running = match cache.poll(address, inquiry.bundle().host_patterns(), timestamp(now)) {
        Cached::Known(hosts) => Err(hosts.clone()),
        Cached::Spent => Err(Hosts::failed()),
        Cached::Start => Ok(lookups.add((address, None))),
        Cached::Running => {
            let newest = lookups.items.iter().rfind(|(_, (other, _))| *other == address);
            newest.map(|&(number, _)| number).ok_or_else(Hosts::failed)
        }
    };
    match running {
        Ok(lookup) => {
            *awaited = lookup;
            Need::Lookup as u32
        }
        Err(hosts) => {
            inquiry.supply_hosts(hosts);
            state.step()
        }
    }
}

/// The lookup that the current request needs. If the lookup is new, the caller must run it.
#[wasm_bindgen]
pub fn awaited_lookup() -> u32 {
    state().dns.get_or_insert_default().awaited
}

/// The longest that a request may wait for a lookup, in milliseconds.
#[wasm_bindgen]
pub fn wait_ms() -> u32 {
    state().bundle.as_ref().map_or(0, |bundle| bundle.dns_wait_ms())
}

/// Parks the current request, and returns a number for [`resume`].
#[wasm_bindgen]
pub fn park() -> u32 {
    let state = &mut *state();
    state.inquiry.take().map_or(0, |inquiry| state.dns.get_or_insert_default().parked.add(inquiry))
}

/// Resumes a parked request. Returns false if it was dropped or its bundle was replaced. It must then start again.
#[wasm_bindgen]
pub fn resume(number: u32) -> bool {
    let state = &mut *state();
    let parked = state.dns.get_or_insert_default().parked.take(number);
    state.inquiry = parked.filter(|parked| state.bundle.as_ref().is_some_and(|now| Arc::ptr_eq(now, parked.bundle())));
    state.inquiry.is_some()
}

/// The kinds of [`DnsServers`].
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum ResolverKind {
    /// Servers that take packets.
    Udp,
    /// A server that replies in JSON.
    Json,
    /// Cloudflare's public resolver, which also replies in JSON.
    Cloudflare,
}

/// What came of sending a question, as [`DnsReply`] has it.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum ReplyKind {
    /// The input holds the reply.
    Bytes,
    /// Nothing came in time.
    Timeout,
    /// The server could not be reached.
    Error,
}

/// What the caller does next, as [`Handled`] has it.
#[wasm_bindgen]
pub enum AfterReply {
    /// Wait for another datagram.
    KeepListening,
    /// Ask for the next question.
    GoOn,
    /// Ask for the next question, and warn that the server denies every name.
    Warn,
}

/// Begins a new lookup, with a random `id`. The other arguments describe the platform, and are the same each time.
/// `kind` is a [`ResolverKind`].
#[wasm_bindgen]
pub fn start_lookup(number: u32, id: u16, kind: u32, server_count: usize, is_isolate: bool) {
    let state = &mut *state();
    let Dns { cache, servers, lookups, .. } = state.dns.get_or_insert_default();
    cache.set_budget(if is_isolate { DnsBudget::Isolate } else { DnsBudget::Server });
    let servers = servers.get_or_insert_with(|| match kind {
        _ if kind == ResolverKind::Udp as u32 => DnsServers::over_udp(server_count),
        _ if kind == ResolverKind::Cloudflare as u32 => DnsServers::cloudflare(),
        _ => DnsServers::over_json(),
    });
    if let Some((address, lookup)) = lookups.get(number) {
        *lookup = Some(Lookup::new(*address, id, servers));
    }
}

/// Outputs a lookup's next question as JSON, or nothing if none is left.
#[wasm_bindgen]
pub fn question(number: u32) -> usize {
    let state = &mut *state();
    let lookup = state.dns.get_or_insert_default().lookups.get(number);
    let Some(question) = lookup.and_then(|(_, lookup)| lookup.as_ref()?.poll()) else { return 0 };
    let json = serde_json::to_string(&JsonQuestion {
        name: question.name,
        r#type: question.kind.as_str(),
        server: question.server,
        transport: question.transport.as_str(),
        timeout_ms: question.timeout_ms,
        packet: question.to_wire(),
    });
    state.answer(json.unwrap_or_default())
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonQuestion<'a> {
    name: &'a str,
    r#type: &'a str,
    server: usize,
    transport: &'a str,
    timeout_ms: u32,
    packet: Vec<u8>,
}

/// Takes the result of the lookup's last question. `kind` is a [`ReplyKind`].
#[wasm_bindgen]
pub fn handle_reply(number: u32, kind: u32, end: usize, now: f64) -> AfterReply {
    let state = &mut *state();
    let Dns { servers, lookups, .. } = state.dns.get_or_insert_default();
    let (Some((_, Some(lookup))), Some(servers), Some(bundle)) = (lookups.get(number), servers, &state.bundle) else {
        return AfterReply::GoOn;
    };
    let reply = match kind {
        _ if kind == ReplyKind::Bytes as u32 => DnsReply::Bytes(text(&state.input, 0, end)),
        _ if kind == ReplyKind::Timeout as u32 => DnsReply::Timeout,
        _ => DnsReply::Error,
    };
    match lookup.handle(reply, servers, bundle.host_patterns(), timestamp(now)) {
        Handled::Ignored => AfterReply::KeepListening,
        Handled::Taken => AfterReply::GoOn,
        Handled::ServerDeniesEverything => AfterReply::Warn,
    }
}

/// Ends a lookup, and puts what it found into the cache. False if DNS gave no answer.
#[wasm_bindgen]
pub fn finish_lookup(number: u32, now: f64) -> bool {
    let state = &mut *state();
    let Dns { cache, lookups, .. } = state.dns.get_or_insert_default();
    let Some((address, lookup)) = lookups.take(number) else { return false };
    let hosts = lookup.map_or_else(Hosts::failed, Lookup::finish);
    let is_answered = hosts.is_answered();
    cache.handle(address, hosts, timestamp(now));
    is_answered
}
