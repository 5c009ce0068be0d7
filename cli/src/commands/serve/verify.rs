//! `/verify`, which judges a request for a proxy.

use std::sync::Once;

use hyper::header::{CACHE_CONTROL, HeaderName, HeaderValue};
use sailcheck_core::{Bundle, GRANT_HEADER, Hosts, Inquiry, Need, Outcome, Reason, Response, VERDICT_HEADER, Verdict};

use super::decision_log::Decision;
use super::forwarded::Forwarded;
use super::limits::WaitBudget;
use super::rejection::Rejection;
use super::routes::{Answer, Routes};
use crate::output;

const VERDICT: HeaderName = HeaderName::from_static(VERDICT_HEADER);
const GRANT: HeaderName = HeaderName::from_static(GRANT_HEADER);

pub async fn answer(routes: &Routes, request: &Forwarded<'_>) -> Answer {
    let published = routes.published.load();
    let bundle: &Bundle = &published.served.bundle;
    let mut inquiry = Inquiry::new(bundle, &request.user_agent());
    let mut wait_budget = WaitBudget::of_request();
    loop {
        let need = match inquiry.verdict() {
            Ok(verdict) => return respond(routes, request, &verdict, inquiry.response()),
            Err(need) => need,
        };
        match (need, &routes.resolver) {
            (Need::Message, _) if request.is_signed() => {
                request.with_message(|message| inquiry.supply_message(message, routes.clock.now()));
            }
            (Need::Message, _) => inquiry.supply_unsigned(),
            (Need::Client, _) => inquiry.supply_client(request.client(), routes.clock.now()),
            (Need::Target, _) => inquiry.supply_target(&request.host(), &request.target()),
            (Need::Count(counter), _) => inquiry.supply_count(routes.limits.count(counter, &mut wait_budget).await),
            (Need::Dns(_), None) => inquiry.supply_hosts(Hosts::failed()),
            (Need::Dns(address), Some(resolver)) => {
                // Boxed, so that this large future does not enlarge the future of every request.
                let hosts = Box::pin(resolver.hosts(address, bundle.host_patterns(), bundle.dns_wait_ms())).await;
                routes.counts.note_dns(hosts.test(bundle.host_patterns()));
                inquiry.supply_hosts(hosts);
            }
        }
    }
}

fn respond(routes: &Routes, request: &Forwarded<'_>, verdict: &Verdict<'_>, response: Response) -> Answer {
    record(routes, request, verdict);
    let mut answer = hyper::Response::builder();
    match response {
        Response::Pass => answer = answer.header(CACHE_CONTROL, const { HeaderValue::from_static("no-store") }),
        Response::Private { set, .. } => {
            answer = answer.header(GRANT, verdict.rule().map_or("", |rule| rule.name()));
            answer = set.iter().fold(answer, |answer, &(name, value)| answer.header(name, value));
        }
        Response::Reject { status, headers, body } => {
            let headers = headers.iter().map(|(name, value)| (&name[..], &value[..])).collect();
            return Rejection { status, headers, body: &body }.answer(request.form);
        }
    }
    answer.header(VERDICT, verdict.header()).body(Default::default())
}

/// Counts and logs a request.
fn record(routes: &Routes, request: &Forwarded<'_>, verdict: &Verdict<'_>) {
    routes.counts.note_verdict(verdict);
    if verdict.reasons().contains(&Reason::NoAddress) {
        warn_of_address();
    }
    if let Some(log) = routes.log.as_ref().filter(|_| verdict.outcome() != Outcome::NoClaim) {
        log.write(&Decision {
            time: routes.clock.now(),
            ip: request.client(),
            host: &request.host(),
            method: &request.method(),
            target: &request.target(),
            user_agent: &request.user_agent(),
            verdict,
        });
    }
}

fn warn_of_address() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        output::warn(
            "/verify cannot check a claim, since X-Forwarded-For is missing or names a private address or a proxy; \
             have your proxy send the client's address, or ask /verify?hops=N (see docs/guides/client-address.md)",
        );
    });
}
