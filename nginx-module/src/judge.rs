//! The verdict that a worker can give without waiting.

use std::time::{SystemTime, UNIX_EPOCH};

use sailcheck_core::{Bundle, Hosts, Inquiry, Message, Need, Timestamp, Verdict};

use crate::decision::Decision;
use crate::nginx::Request;

pub struct Judgement {
    pub decision: Decision,
    /// Whether the request names a crawler or is signed.
    pub is_claim: bool,
    /// Whether the verdict depends on DNS, which only `serve` can ask.
    pub needs_dns: bool,
}

pub fn judge(bundle: Option<&Bundle>, request: Request<'_>) -> Judgement {
    let Some(bundle) = bundle else {
        return Judgement { decision: Decision::of(&Verdict::NO_BUNDLE), is_claim: false, needs_dns: false };
    };
    let mut inquiry = Inquiry::new(bundle, &request.user_agent());
    let mut needs_dns = false;
    loop {
        match inquiry.verdict() {
            Ok(verdict) => {
                let is_claim = verdict.key() != Verdict::NO_CLAIM.key();
                let decision = if is_claim { Decision::of(&verdict) } else { Decision::NO_CLAIM };
                return Judgement { decision, is_claim, needs_dns };
            }
            Err(Need::Message) if request.signature_inputs().next().is_none() => inquiry.supply_unsigned(),
            Err(Need::Message) => {
                let headers: Vec<_> = request.headers().collect();
                let (method, scheme, target) = (request.method(), request.scheme(), request.target());
                let authority = &request.authority();
                inquiry.supply_message(&Message { method, scheme, authority, target, headers: &headers }, now());
            }
            // The path is at hand, and each further need would have the claims weighed again.
            Err(Need::Client | Need::Path) => {
                inquiry.supply_client(sailcheck_core::client_address(request.client_address()), now());
                inquiry.supply_path(request.target());
            }
            Err(Need::Dns(_)) => {
                needs_dns = true;
                inquiry.supply_hosts(Hosts::failed());
            }
        }
    }
}

pub fn now() -> Timestamp {
    Timestamp::from_millis(SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_millis() as i64))
}
