//! One request at a time, from its header to its verdict. Each call returns the next *step*: a [`Need`], or a
//! greater number that stands for a verdict.

use alloc::{sync::Arc, vec::Vec};
use core::mem;

use sailcheck_core::{Bundle, Hosts, Inquiry, Message, Verdict, VerdictKey, client_address, cloudflare_address};
use wasm_bindgen::prelude::wasm_bindgen;

use super::{State, state, text};
use crate::timestamp;

/// What must be supplied next.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum Need {
    /// [`add_part`] and [`supply_message`].
    Message,
    /// [`supply_client`] or [`supply_cloudflare_client`].
    Client,
    /// `supply_hosts` or `supply_no_hosts`.
    Dns,
    /// [`supply_target`].
    Target,
    /// [`count_here`] or `supply_count`.
    Count,
    /// The end of a lookup.
    Lookup,
    /// A bundle.
    Bundle,
    /// Nothing: the verdict is the constant of a request that claims nothing and is not signed.
    Nothing,
}

/// The verdicts that a bundle has given, each with the step that stands for it.
pub(super) struct Verdicts {
    /// First those without a service.
    by_service: Vec<Vec<(VerdictKey, u32)>>,
    count: u32,
}

impl Verdicts {
    pub(super) const NONE: Self = Self { by_service: Vec::new(), count: 0 };
}

impl State {
    /// Passes data from the input buffer to the current request.
    #[inline]
    pub(super) fn supply(&mut self, supply: impl FnOnce(&mut Inquiry<Arc<Bundle>>, &[u8])) -> u32 {
        if let Some(inquiry) = &mut self.inquiry {
            supply(inquiry, &self.input);
        }
        self.step()
    }

    pub(super) fn step(&mut self) -> u32 {
        let need = match self.inquiry.as_ref().map(Inquiry::verdict) {
            Some(Ok(verdict)) if verdict.key() == Verdict::NO_CLAIM.key() => Need::Nothing,
            Some(Ok(verdict)) => return number(&mut self.verdicts, verdict),
            Some(Err(sailcheck_core::Need::Message)) => Need::Message,
            Some(Err(sailcheck_core::Need::Client)) => Need::Client,
            Some(Err(sailcheck_core::Need::Dns(_))) => Need::Dns,
            Some(Err(sailcheck_core::Need::Target)) => Need::Target,
            Some(Err(sailcheck_core::Need::Count(_))) => Need::Count,
            None => Need::Bundle,
        };
        need as u32
    }
}

fn number(verdicts: &mut Verdicts, verdict: Verdict<'_>) -> u32 {
    let index = verdict.service().map_or(0, |service| service.index() + 1);
    let known = verdicts.by_service.get(index).and_then(|given| given.iter().find(|(key, _)| *key == verdict.key()));
    known.map(|&(_, step)| step).unwrap_or_else(|| {
        verdicts.by_service.resize_with(verdicts.by_service.len().max(index + 1), Vec::new);
        verdicts.count += 1;
        verdicts.by_service[index].push((verdict.key(), Need::Nothing as u32 + verdicts.count));
        Need::Nothing as u32 + verdicts.count
    })
}

/// Begins a request with its `User-Agent`, and with the facts that cost the caller nothing to supply.
#[wasm_bindgen]
pub fn begin(end: usize, is_unsigned: bool, has_no_resolver: bool) -> u32 {
    let state = &mut *state();
    let user_agent = text(&state.input, 0, end);
    let Some(bundle) = &state.bundle else { return Need::Bundle as u32 };
    let inquiry = state.inquiry.get_or_insert_with(|| Inquiry::new(bundle.clone(), b""));
    inquiry.restart(user_agent);
    if is_unsigned {
        inquiry.supply_unsigned();
    }
    if has_no_resolver {
        inquiry.supply_hosts(Hosts::failed());
    }
    state.step()
}

/// Adds the input to the parts of a signed request: its method, scheme, authority and target, and then each header's
/// name and value. With an empty scheme, the target is the whole URL.
#[wasm_bindgen]
pub fn add_part(end: usize) {
    let state = &mut *state();
    state.parts.push(text(&state.input, 0, end).into());
}

/// Checks the signatures among the parts.
#[wasm_bindgen]
pub fn supply_message(now: f64) -> u32 {
    let mut state = state();
    let parts = mem::take(&mut state.parts);
    state.supply(|inquiry, _| {
        let [method, scheme, authority, target, lines @ ..] = &parts[..] else { return inquiry.supply_unsigned() };
        let headers: Vec<_> = lines.as_chunks().0.iter().map(|[name, value]| (&name[..], &value[..])).collect();
        let message = match scheme.is_empty() {
            true => Message::from_url(method, target, &headers),
            false => Message { method, scheme, authority, target, headers: &headers },
        };
        inquiry.supply_message(&message, timestamp(now));
    })
}

/// The input holds the client's address. Where that is from a forwarding header, the peer's follows it.
#[wasm_bindgen]
pub fn supply_client(address_end: usize, peer_end: usize, now: f64) -> u32 {
    let now = timestamp(now);
    state().supply(|inquiry, input| {
        let address = client_address(text(input, 0, address_end));
        let client = match text(input, address_end, peer_end) {
            [] => address,
            peer => inquiry.bundle().forwarded_client(address, client_address(peer)),
        };
        inquiry.supply_client(client, now);
    })
}

/// The input holds `CF-Connecting-IP` and `CF-Connecting-IPv6`.
#[wasm_bindgen]
pub fn supply_cloudflare_client(ip_end: usize, ipv6_end: usize, now: f64) -> u32 {
    state().supply(|inquiry, input| {
        let client = cloudflare_address(text(input, 0, ip_end), || text(input, ip_end, ipv6_end));
        inquiry.supply_client(client, timestamp(now));
    })
}

/// The input holds the host and the target.
#[wasm_bindgen]
pub fn supply_target(host_end: usize, target_end: usize) -> u32 {
    state().supply(|inquiry, input| inquiry.supply_target(text(input, 0, host_end), text(input, host_end, target_end)))
}

/// Counts the request in this instance's memory.
#[wasm_bindgen]
pub fn count_here(now: f64) -> u32 {
    let state = &mut *state();
    if let Some(inquiry) = &mut state.inquiry
        && let Err(sailcheck_core::Need::Count(counter)) = inquiry.verdict()
    {
        inquiry.supply_count(state.counters.get_or_insert_default().count(counter, timestamp(now)));
    }
    state.step()
}
