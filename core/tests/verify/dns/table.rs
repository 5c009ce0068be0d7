//! The table in `tests/conformance/dns`, whose rows every front end runs too.

use std::collections::BTreeMap;

use sailcheck_core::{Bundle, DnsServers, HeldCopy, Inquiry, Need, client_address};
use serde::Deserialize;
use serde_json::{Value, json};

use super::resolver::{HEALTH_TESTS, Resolver, look_up, owner_name};
use crate::{NOW, compiled};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Site {
    config: String,
    sources: Vec<Source>,
    services: BTreeMap<String, BTreeMap<String, String>>,
    cases: Vec<Case>,
    stalls: Vec<Case>,
    denials: Vec<Case>,
}

#[derive(Deserialize)]
struct Source {
    url: String,
    body: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    rule: String,
    ip: String,
    user_agent: Option<String>,
    path: Option<String>,
    service: Option<String>,
    records: Vec<String>,
    resolver: BTreeMap<String, String>,
    outcome: String,
    reasons: Vec<String>,
    evidence: Option<String>,
    action: Option<String>,
    matched: Option<String>,
    queries: Option<Vec<String>>,
}

#[test]
fn each_case_has_its_verdict_and_its_queries() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/conformance/dns/site.toml");
    let site: Site = toml::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let held = site.sources.iter().map(|source| HeldCopy::new(&source.url, source.body.as_bytes(), Some(NOW)));
    let bundle = Bundle::load(&compiled(&site.config, &held.collect::<Vec<_>>())).unwrap();
    for (cases, behaviour) in [(&site.cases, "honest"), (&site.stalls, "honest"), (&site.denials, "denying")] {
        assert!(!cases.is_empty());
        for case in cases {
            let resolver = Resolver::new(expand(&case.records)).behaving(behaviour, "");
            let resolver = case.resolver.iter().fold(resolver, |resolver, (owner, how)| resolver.behaving(how, owner));
            let (verdict, queries) = judge(&bundle, case, &[resolver]);
            for (key, value) in expected(&site, case).as_object().unwrap() {
                assert_eq!(&verdict[key], value, "{key} of {}", case.rule);
            }
            if let Some(owners) = &case.queries {
                let names: Vec<_> = expand(owners).iter().map(|owner| owner_name(owner)).collect();
                assert_eq!(queries, names, "{}", case.rule);
            }
        }
    }
}

/// The verdict, and the names that were asked for.
fn judge(bundle: &Bundle, case: &Case, resolvers: &[Resolver]) -> (Value, Vec<String>) {
    let user_agent = case.user_agent.clone().unwrap_or_else(|| format!("{}/1.0", case.service.as_ref().unwrap()));
    let (mut inquiry, mut queries) = (Inquiry::new(bundle, user_agent.as_bytes()), Vec::new());
    loop {
        match inquiry.verdict() {
            Ok(verdict) => return (serde_json::from_str(&verdict.to_json()).unwrap(), queries),
            Err(Need::Message) => inquiry.supply_unsigned(),
            Err(Need::Client) => inquiry.supply_client(client_address(case.ip.as_bytes()), NOW),
            Err(Need::Count(_)) => panic!("the table has no limits"),
            Err(Need::Target) => inquiry.supply_target(b"", case.path.as_deref().unwrap_or("/").as_bytes()),
            Err(Need::Dns(address)) => {
                let run = look_up(address, bundle.host_patterns(), resolvers, &mut DnsServers::over_udp(1), NOW);
                let names = run.sent.into_iter().map(|(_, name, _)| name);
                queries.extend(names.filter(|name| !HEALTH_TESTS.contains(&name.as_str())));
                queries.dedup();
                inquiry.supply_hosts(run.hosts);
            }
        }
    }
}

fn expected(site: &Site, case: &Case) -> Value {
    let of_service = |key| case.service.as_ref().and_then(|service| site.services[service].get(key));
    json!({
        "outcome": case.outcome,
        "origin": of_service("origin"),
        "service": case.service,
        "category": of_service("category"),
        "reasons": case.reasons,
        "action": case.action.as_deref().unwrap_or("allow"),
        "evidence": case.evidence.as_deref().or((case.outcome == "confirmed").then_some("address")),
        "rule": case.matched,
    })
}

/// `a-{1..3}` is `a-1`, `a-2` and `a-3`.
fn expand(texts: &[String]) -> Vec<String> {
    let one = |text: &String| match text.split_once("{1..") {
        Some((before, rest)) => {
            let (last, after) = rest.split_once('}').unwrap();
            (1..=last.parse().unwrap()).map(|number: u32| format!("{before}{number}{after}")).collect()
        }
        None => vec![text.clone()],
    };
    texts.iter().flat_map(one).collect()
}
