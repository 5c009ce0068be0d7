//! The table in `tests/conformance`, whose README describes its rows.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use sailcheck_core::{Bundle, ExplainedClaim, HeldCopy, Inquiry, Request, Response, client_address};
use sailcheck_test_support::{needs_shared, shared};
use serde::Deserialize;
use serde_json::json;

use crate::{NOW, compiled};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Suite {
    origin: String,
    config: String,
    sources: Vec<Source>,
    cases: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Source {
    url: String,
    body: String,
    shared: Option<String>,
    age: i64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    rule: String,
    ip: String,
    user_agent: String,
    host: Option<String>,
    path: Option<String>,
    outcome: String,
    origin: Option<String>,
    service: Option<String>,
    category: Option<String>,
    reasons: Vec<String>,
    mention: bool,
    action: Option<String>,
    matched: Option<String>,
    observed: Option<String>,
    status: Option<u16>,
    claims: Option<Vec<String>>,
    response: BTreeMap<String, String>,
}

fn table(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/conformance").join(name)
}

#[test]
fn verdicts() {
    assert!(check_suites(|suite| !suite.needs_shared()) > 100);
}

#[needs_shared]
#[test]
fn verdicts_by_real_documents() {
    assert!(check_suites(Suite::needs_shared) > 10);
}

impl Suite {
    fn needs_shared(&self) -> bool {
        self.sources.iter().any(|source| source.shared.is_some())
    }
}

/// Returns the number of cases.
fn check_suites(is_wanted: fn(&Suite) -> bool) -> usize {
    let files = fs::read_dir(table("verdicts")).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    let mut count = 0;
    for suite in files.map(|text| toml::from_slice(&text).unwrap()).filter(is_wanted) {
        let bundle = bundle_of(&suite);
        suite.cases.iter().for_each(|case| check(&bundle, &suite, case));
        count += suite.cases.len();
    }
    count
}

fn bundle_of(suite: &Suite) -> Bundle {
    let body = |source: &Source| match &source.shared {
        Some(name) => fs::read(shared(name)).unwrap(),
        None => source.body.clone().into_bytes(),
    };
    let bodies: Vec<_> = suite.sources.iter().map(body).collect();
    let copies = suite.sources.iter().zip(&bodies);
    let held = copies.map(|(source, body)| HeldCopy::new(&source.url, body, Some(NOW.plus_seconds(-source.age))));
    Bundle::load(&compiled(&suite.config, &held.collect::<Vec<_>>())).unwrap()
}

fn check(bundle: &Bundle, suite: &Suite, case: &Case) {
    assert!(!case.rule.is_empty(), "{case:?}");
    let user_agent: Vec<u8> = case.user_agent.chars().map(|character| character.try_into().unwrap()).collect();
    let url = format!("https://{}{}", case.host.as_deref().unwrap_or("site.test"), case.path.as_deref().unwrap_or("/"));
    let path = url.as_bytes();
    let request = Request { address: case.ip.as_bytes(), user_agent: &user_agent, path, now: NOW };
    let expected = json!({
        "outcome": case.outcome,
        "origin": case.service.as_ref().map(|_| case.origin.as_ref().unwrap_or(&suite.origin)).filter(|it| !it.is_empty()),
        "service": case.service,
        "category": case.category,
        "reasons": case.reasons,
        "mention": case.mention,
        "action": case.action.as_deref().unwrap_or("allow"),
        "evidence": (case.outcome == "confirmed").then_some("address"),
        "rule": case.matched,
        "signature": null,
        "signer": null,
        "status": case.action.as_ref().map(|_| case.status.unwrap_or(403)),
        "observed": case.observed,
    });
    let verdict = bundle.verify(&request);
    assert_eq!(serde_json::from_str::<serde_json::Value>(&verdict.to_json()).unwrap(), expected, "{case:?}");

    let explanation = bundle.explain(&request);
    assert_eq!(explanation.verdict.to_json(), verdict.to_json(), "{case:?}");
    if let Some(claims) = &case.claims {
        assert_eq!(&explanation.claims.iter().map(describe).collect::<Vec<_>>(), claims, "{case:?}");
    }
    for (key, expected) in &case.response {
        assert_eq!(part_of_response(bundle, &request, key).as_ref(), Some(expected), "{case:?}");
    }
}

/// The body, or a header.
fn part_of_response(bundle: &Bundle, request: &Request<'_>, key: &str) -> Option<String> {
    let mut inquiry = Inquiry::new(bundle, request.user_agent);
    inquiry.supply_unsigned();
    inquiry.supply_client(client_address(request.address), request.now);
    inquiry.supply_target(b"", request.path);
    let Response::Reject { headers, body, .. } = inquiry.response() else { return None };
    headers.into_iter().chain([("body".into(), body)]).find(|(name, _)| name == key).map(|(_, value)| value)
}

fn describe(claim: &ExplainedClaim<'_>) -> String {
    let prefix = claim.governing_prefix.map_or("null".into(), |prefix| prefix.to_string());
    let mention = if claim.mention { " mention" } else { "" };
    format!("{} {} {prefix}{mention}", claim.service.name(), claim.outcome().as_str())
}
