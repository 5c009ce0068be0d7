//! Verdicts at the edges of time, and their forms: the header, JSON and words.

use sailcheck_core::{Action, Bundle, HeldCopy, Outcome, Prefix, Request, Response, Timestamp, Verdict};

use crate::{HEAD, NOW, compiled, request, small_bundle};

#[test]
fn a_document_is_in_force_until_the_instant_of_its_expiry() {
    let bundle = small_bundle();
    for (address, in_force) in [("192.0.2.1", Outcome::Confirmed), ("8.8.8.8", Outcome::Refuted)] {
        let at = |now| bundle.verify(&Request { now, ..request(address, "ExampleBot") }).outcome();
        let later = |millis| at(Timestamp::from_millis(NOW.millis() + millis));
        assert_eq!(
            [later(3_599_999), later(3_600_000), at(Timestamp::EARLIEST)],
            [in_force, Outcome::Indeterminate, in_force]
        );
    }
}

#[test]
fn a_copy_without_a_credible_receipt_is_expired() {
    let document = format!("{HEAD}services = [{{ name = \"Bot\", exhaustive = true }}]");
    for (received, reason) in [(None, "expired"), (Some(300), "exhaustive"), (Some(301), "expired")] {
        let received = received.map(|seconds| NOW.plus_seconds(seconds));
        let held = HeldCopy::new("https://example.com/.well-known/sail", document.as_bytes(), received);
        let bytes = compiled(r#"publishers = [{ origin = "example.com", services = ["Bot"] }]"#, &[held]);
        assert_eq!(Bundle::load(&bytes).unwrap().verify(&request("8.8.8.8", "Bot")).reasons()[0].as_str(), reason);
    }
}

#[test]
fn one_list_that_is_doubted_or_expired_keeps_the_others_from_refuting() {
    let config = r#"lists = [{ origin = "example.net", services = ["Bot"], urls = ["https://example.net/a", "https://example.net/b"], exhaustive = true }]"#;
    let (early, late) = (NOW.plus_seconds(-86_400), NOW);
    for (doubted, received, inside, outside) in [
        (false, early, Outcome::Confirmed, Outcome::Refuted),
        (true, early, Outcome::Confirmed, Outcome::Unconfirmed),
        (false, NOW.plus_seconds(-7 * 86_400), Outcome::Indeterminate, Outcome::Indeterminate),
    ] {
        for [first, second] in
            [["a", "b"], ["b", "a"]].map(|names| names.map(|name| format!("https://example.net/{name}")))
        {
            let mut weak = HeldCopy::new(&first, b"8.8.8.8", Some(received));
            weak.doubted = doubted;
            let bundle =
                Bundle::load(&compiled(config, &[weak, HeldCopy::new(&second, b"9.9.9.9", Some(late))])).unwrap();
            let claims = ["8.8.8.8", "9.9.9.9", "1.1.1.1"]
                .map(|address| bundle.explain(&request(address, "Bot")).claims.remove(0));
            assert_eq!(claims.each_ref().map(|claim| claim.outcome()), [inside, Outcome::Confirmed, outside]);
            let expiries = [received, late, received].map(|time| Some(time.plus_seconds(7 * 86_400)));
            assert_eq!(claims.map(|claim| claim.expires), expiries);
        }
    }
}

#[test]
fn the_header_leaves_out_its_empty_parameters() {
    let bundle = small_bundle();
    let header = |address, user_agent| bundle.verify(&request(address, user_agent)).header();
    assert_eq!(header("8.8.8.8", "curl/8"), "no-claim");
    assert_eq!(Verdict::NO_BUNDLE.header(), r#"indeterminate;reasons="no-bundle""#);
    assert_eq!(header("203.0.113.1", "ListBot"), r#"confirmed;origin="https://example.net";service="ListBot""#);
    assert_eq!(
        header("192.0.2.1", "like SideBot"),
        r#"refuted;origin="https://example.com";service="SideBot";category="search";reasons="exclusive";mention"#
    );
}

#[test]
fn an_exempt_token_is_no_claim() {
    assert_eq!(small_bundle().verify(&request("8.8.8.8", "SeoTool/1.0")).outcome(), Outcome::NoClaim);
}

#[test]
fn an_explanation_holds_each_claim() {
    let json = small_bundle().explain(&request("2001:db8::1", "LateBot (like ExampleBot)")).to_json();
    let expected = serde_json::json!({
        "outcome": "indeterminate", "origin": "https://example.org", "service": "LateBot", "category": null,
        "reasons": ["no-document"], "mention": false, "action": "allow",
        "evidence": null, "rule": null, "signature": null, "signer": null, "status": null, "observed": null,
        "claims": [
            { "origin": "https://example.org", "service": "LateBot", "outcome": "indeterminate", "reasons": ["no-document"],
              "mention": false, "governingPrefix": null, "expires": null },
            { "origin": "https://example.com", "service": "ExampleBot", "outcome": "confirmed", "reasons": [],
              "mention": true, "governingPrefix": "2001:db8::/48", "expires": "2026-12-01T01:00:00Z" },
        ],
    });
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap(), expected);
}

#[test]
fn each_of_many_services_is_claimed_once_however_often_it_is_named() {
    let names: Vec<String> = (0..12).map(|number| format!("Bot{number}")).collect();
    let config = format!(r#"publishers = [{{ origin = "example.com", services = {names:?} }}]"#);
    let bundle = Bundle::load(&compiled(&config, &[])).unwrap();
    let header = format!("like {} {}", names.join(" like "), names.join(" "));
    let claims = bundle.explain(&request("8.8.8.8", &header)).claims;
    assert_eq!(claims.iter().map(|claim| claim.service.name()).collect::<Vec<_>>(), names);
    assert!(claims.iter().all(|claim| !claim.mention));
    assert_eq!(
        [header.as_str(), "Bot12"].map(|header| bundle.verify(&request("8.8.8.8", header)).service().is_none()),
        [false, true]
    );
}

#[test]
fn the_words_give_the_grounds_and_the_consequence() {
    let bundle = small_bundle();
    for (address, user_agent, grounds, section, consequence) in [
        (
            "192.0.2.1",
            "ExampleBot",
            "This is ExampleBot: the address lies in 192.0.2.0/24",
            Some("7"),
            "may have the privileges",
        ),
        ("8.8.8.8", "ExampleBot", "sends only from the addresses that it lists", Some("7"), "rejected with status 403"),
        ("192.0.2.1", "SeoTool SideBot", "SideBot does not send from there", Some("7"), "exempts it"),
        ("8.8.8.8", "like ExampleBot", "This is not ExampleBot", Some("7"), "only says that it is like"),
        ("8.8.8.8", "ListBot", "treats its lists as complete", None, "In enforce mode"),
        ("8.8.8.8", "SideBot", "may or may not be SideBot", Some("7"), "is not confirmed"),
        ("8.8.8.8", "Unlisted", "does not list that name", None, "is not confirmed"),
        ("10.0.0.1", "SideBot", "client's address is unknown", None, "is not confirmed"),
        ("8.8.8.8", "LateBot", "has not been fetched", None, "is not confirmed"),
    ] {
        let explanation = bundle.explain(&request(address, user_agent));
        assert!(explanation.claims[0].sentence().contains(grounds), "{}", explanation.claims[0].sentence());
        assert_eq!(explanation.claims[0].section(), section, "{grounds}");
        assert!(explanation.consequence().contains(consequence), "{}", explanation.consequence());
    }
}

#[test]
fn a_rejection_says_whose_assertion_it_rests_on() {
    let bundle = small_bundle().enforcing();
    let [listed, documented] = ["ListBot", "ExampleBot"].map(|name| bundle.verify(&request("8.8.8.8", name)));
    assert_eq!(listed.action(), Action::Reject);
    let body = |verdict: Verdict<'_>| match verdict.common_response() {
        Response::Reject { status: 403, body, .. } => body,
        other => panic!("{other:?}"),
    };
    assert_eq!(
        body(listed),
        "Refused: this request claims to be ListBot, but https://example.net does not list your address for it.\n"
    );
    assert!(body(documented).ends_with("https://example.com states that it does not send from your address.\n"));
}

#[test]
fn times_and_prefixes_keep_their_meaning_as_text() {
    let time: Timestamp = "1970-01-01T08:59:58.25+09:00".parse().unwrap();
    assert_eq!((time.millis(), time.to_string().as_str()), (-1750, "1969-12-31T23:59:58.250Z"));
    assert_eq!([NOW.plus_seconds(2).seconds_since(NOW), time.seconds_since(Timestamp::from_millis(0))], [2, -2]);
    assert_eq!(Timestamp::EARLIEST.to_string(), "0000-01-01T00:00:00Z");

    let [outer, inner] = [23, 24].map(|length| Prefix::around([8, 8, 9, 9].into(), length));
    assert_eq!(format!("{outer} {}", outer.last()), "8.8.8.0/23 8.8.9.255");
    assert_eq!([outer.contains(inner), inner.contains(outer)], [true, false]);
}
