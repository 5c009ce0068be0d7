//! Random sites and requests against the naive model. This holds every fast path to account.

mod generate;
mod write;

use std::collections::BTreeSet;

use fastrand::Rng;
use sailcheck_core::{Bundle, Count, Evidence, Hosts, Inquiry, Message, Need, SourceKind, client_address};
use sailcheck_test_support::model::{Claim, Explanation, Request, Verdict};

use crate::NOW;

#[test]
fn verdicts_agree_with_the_model() {
    let (mut findings, mut rulings) = (BTreeSet::new(), BTreeSet::new());
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let site = generate::site(rng);
        let bytes = write::bundle_of(&site);
        assert_eq!(bytes, write::bundle_of(&site), "equal input gives equal bytes");
        let bundle = Bundle::load(&bytes).unwrap();
        // One inquiry serves all requests, so nothing may be left over from the last.
        let mut inquiry = Inquiry::new(&bundle, b"");
        for _ in 0..100 {
            let ((address, spelling), user_agent) = (generate::address(rng), generate::user_agent(&site, rng));
            let (dns, signer) = (generate::dns_names(&site, rng), rng.usize(..4 * site.entries.len()));
            let request = Request {
                address,
                user_agent: &user_agent,
                host: rng.choice(generate::HOSTS).unwrap(),
                target: rng.choice(generate::TARGETS).unwrap(),
                dns: dns.as_deref(),
                agent: site.entries.get(signer).filter(|entry| entry.signs).map(|_| (signer, rng.bool())),
                is_over_limits: rng.bool(),
            };
            let expected = site.explain(&request);
            let found = explain(&mut inquiry, &request, &spelling);
            assert_eq!(found, expected, "seed {seed}: \"{}\" {request:?}", user_agent.escape_ascii());
            let action = |rule: Option<usize>| rule.map(|rule| site.rules[rule].action);
            rulings.extend(expected.verdict.map(|it| (action(it.rule), it.status, action(it.observed).is_some())));
            findings.extend(expected.claims.into_iter().map(|it| (it.outcome, it.reasons, it.evidence, it.mention)));
        }
    }
    assert_eq!(findings.len(), 2 * 15, "each finding, as a plain claim and as a mention: {findings:?}");
    assert_eq!(rulings.len(), 2 * 10, "each action with each status, with and without an observed rule: {rulings:?}");
}

fn explain(inquiry: &mut Inquiry<&Bundle>, request: &Request<'_>, address: &str) -> Explanation {
    inquiry.restart(request.user_agent);
    // DNS is known from the start, since the model does not say which mentions wait for it.
    inquiry.supply_hosts(hosts(request.dns));
    while let Err(need) = inquiry.verdict() {
        match (need, request.agent) {
            (Need::Message, None) => inquiry.supply_unsigned(),
            (Need::Message, Some((entry, is_valid))) => {
                let headers = write::signature_headers(entry, is_valid);
                let headers = headers.each_ref().map(|(name, value)| (name.as_bytes(), value.as_bytes()));
                inquiry.supply_message(&Message::from_url(b"GET", b"https://site.example/", &headers), NOW);
            }
            (Need::Client, _) => inquiry.supply_client(client_address(address.as_bytes()), NOW),
            (Need::Target, _) => inquiry.supply_target(request.host.as_bytes(), request.target.as_bytes()),
            (Need::Count(_), _) if request.is_over_limits => inquiry.supply_count(Count::Over { wait_ms: 1 }),
            (Need::Count(_), _) => inquiry.supply_count(Count::Within),
            (Need::Dns(_), _) => panic!("DNS was supplied"),
        }
    }
    let explanation = inquiry.explanation().unwrap();
    let claims = explanation.claims.iter().map(|claim| {
        let named = &request.user_agent[claim.span.clone()];
        assert!(named.is_empty() || named.eq_ignore_ascii_case(claim.service.name().as_bytes()));
        let has_document = claim.service.sources().any(|source| source.kind() == SourceKind::Document);
        Claim {
            name: claim.service.name().into(),
            mention: claim.mention,
            outcome: claim.outcome().as_str(),
            reasons: claim.reasons().iter().map(|reason| reason.as_str()).collect(),
            evidence: claim.evidence().map(Evidence::as_str),
            governing_prefix: claim.governing_prefix.filter(|_| has_document).map(|prefix| prefix.to_string()),
        }
    });
    let verdict = explanation.verdict;
    let chosen = verdict.service().map(|service| Verdict {
        name: service.name().into(),
        rule: verdict.rule().map(|rule| rule.index()),
        observed: verdict.observed().map(|rule| rule.index()),
        status: verdict.status(),
    });
    Explanation { claims: claims.collect(), verdict: chosen }
}

fn hosts(names: Option<&[(String, &str)]>) -> Hosts {
    let Some(names) = names else { return Hosts::failed() };
    let lines: String = names.iter().map(|(name, status)| format!("{status} {name}\n")).collect();
    Hosts::from_text(format!("sailcheck-hosts/1 60 all\n{lines}end\n").as_bytes()).unwrap()
}
