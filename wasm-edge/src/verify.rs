//! The request path. An instance serves one bundle.
//!
//! Only numbers cross the boundary for a request. JavaScript writes its texts into the input
//! buffer, one after the other, and passes the offsets at which they end.

use std::cell::RefCell;
use std::net::IpAddr;

use sailcheck_core::{Bundle, Claims, Request, Verdict, cloudflare_address, source_address};
use wasm_bindgen::prelude::wasm_bindgen;

use crate::timestamp;

struct State {
    input: Vec<u8>,
    bundle: Option<&'static Bundle>,
    /// What the last header that made a claim claimed.
    claims: Option<Claims<'static>>,
}

thread_local! {
    static STATE: RefCell<State> = const { RefCell::new(State { input: Vec::new(), bundle: None, claims: None }) };
}

impl State {
    fn text(&self, start: usize, end: usize) -> &[u8] {
        self.input.get(start..end).unwrap_or_default()
    }

    fn judge(&self, address: Option<IpAddr>, path: &[u8], now: f64) -> u32 {
        self.claims.as_ref().map_or(Verdict::NO_CLAIM, |claims| claims.verdict(address, timestamp(now), || path)).code()
    }

    fn verdict(&self, code: u32) -> Verdict<'static> {
        self.bundle.and_then(|bundle| bundle.verdict_of(code)).unwrap_or(Verdict::NO_BUNDLE)
    }
}

/// Replaces the input buffer with one of that size, and returns its place in memory.
#[wasm_bindgen]
pub fn reserve(size: usize) -> *mut u8 {
    STATE.with_borrow_mut(|state| {
        state.input = vec![0; size];
        state.input.as_mut_ptr()
    })
}

/// Loads the bundle that fills the input buffer, for the life of the instance. Returns why it is refused, if it is.
#[wasm_bindgen]
pub fn load() -> Option<String> {
    STATE.with_borrow_mut(|state| match Bundle::load(&std::mem::take(&mut state.input)) {
        Ok(bundle) => {
            state.bundle = Some(Box::leak(Box::new(bundle)));
            None
        }
        Err(error) => Some(error.to_string()),
    })
}

/// Whether the `User-Agent` in the input claims a pinned service. Its claims are kept for [`judge`].
#[wasm_bindgen]
pub fn scan(end: usize) -> bool {
    STATE.with_borrow_mut(|state| {
        let Some(bundle) = state.bundle else { return false };
        let claims = bundle.claims(state.text(0, end));
        if claims.is_empty() {
            return false;
        }
        state.claims = Some(claims);
        true
    })
}

/// The code of the verdict on the kept claims. The input holds an address and a path.
#[wasm_bindgen]
pub fn judge(address_end: usize, path_end: usize, now: f64) -> u32 {
    STATE.with_borrow(|state| {
        state.judge(source_address(state.text(0, address_end)), state.text(address_end, path_end), now)
    })
}

/// As [`judge`], where the input holds `CF-Connecting-IP`, `CF-Connecting-IPv6` and a path.
#[wasm_bindgen(js_name = judgeOnCloudflare)]
pub fn judge_on_cloudflare(ip_end: usize, ipv6_end: usize, path_end: usize, now: f64) -> u32 {
    STATE.with_borrow(|state| {
        let address = cloudflare_address(state.text(0, ip_end), || state.text(ip_end, ipv6_end));
        state.judge(address, state.text(ipv6_end, path_end), now)
    })
}

/// Three lines on the verdict with that code: its JSON, its header and the text that rejects it.
#[wasm_bindgen]
pub fn describe(code: u32) -> String {
    let verdict = STATE.with_borrow(|state| state.verdict(code));
    let mut lines = verdict.to_json();
    lines.extend(["\n", &verdict.header(), "\n", &verdict.rejection()]);
    lines
}

/// The explanation as JSON. The input holds an address, a path and a `User-Agent`.
#[wasm_bindgen]
pub fn explain(address_end: usize, path_end: usize, user_agent_end: usize, now: f64) -> Option<String> {
    STATE.with_borrow(|state| {
        let request = Request {
            address: state.text(0, address_end),
            path: state.text(address_end, path_end),
            user_agent: state.text(path_end, user_agent_end),
            now: timestamp(now),
        };
        Some(state.bundle?.explain(&request).to_json())
    })
}
