//! The verdict that a worker can give without waiting.

use std::time::{SystemTime, UNIX_EPOCH};

use sailcheck_core::{
    Bundle, Count, Counters, Hosts, Inquiry, Message, Need, Response, Timestamp, Verdict, client_address,
};

use crate::decision::Decision;
use crate::nginx::Request;

pub struct Judgement {
    pub decision: Decision,
    /// Whether the request names a crawler or is signed.
    pub is_claim: bool,
    /// Whether the verdict depends on DNS, which only `serve` can ask.
    pub needs_dns: bool,
}

/// Without `counters`, no limit counts the request.
pub fn judge(bundle: Option<&Bundle>, mut counters: Option<&mut Counters>, request: Request<'_>) -> Judgement {
    let Some(bundle) = bundle else {
        return Judgement {
            decision: Decision::of(&Verdict::NO_BUNDLE, Response::Pass),
            is_claim: false,
            needs_dns: false,
        };
    };
    let mut inquiry = Inquiry::new(bundle, &request.user_agent());
    let mut needs_dns = false;
    loop {
        match inquiry.verdict() {
            Ok(verdict) => {
                let is_claim = verdict.key() != Verdict::NO_CLAIM.key();
                let decision = if is_claim { Decision::of(&verdict, inquiry.response()) } else { Decision::NO_CLAIM };
                return Judgement { decision, is_claim, needs_dns };
            }
            Err(Need::Message) if !request.is_signed() => inquiry.supply_unsigned(),
            Err(Need::Message) => {
                let headers: Vec<_> = request.headers().collect();
                let (method, scheme, target) = (request.method(), request.scheme(), request.target());
                let authority = &request.authority();
                inquiry.supply_message(&Message { method, scheme, authority, target, headers: &headers }, now());
            }
            Err(Need::Client) => inquiry.supply_client(client_address(request.client_address()), now()),
            Err(Need::Target) => inquiry.supply_target(request.host(), request.target()),
            Err(Need::Count(counter)) => {
                inquiry.supply_count(counters.as_mut().map_or(Count::Within, |it| it.count(counter, now())))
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
