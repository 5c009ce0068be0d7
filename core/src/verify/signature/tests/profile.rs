//! Each step of the profile, and the faults that other verifiers have had.

use super::*;

fn with_parameters(from: &str, to: &str) -> Case {
    assert!(PARAMETERS.contains(from));
    Case::unsigned().sign_as("sig1", &[SITE, AGENT], &PARAMETERS.replace(from, to))
}

#[test]
fn other_signatures_are_not_reported() {
    assert_eq!(Case::unsigned().statuses(), []);
    assert_eq!(Case::unsigned().add("Signature", "keyId=\"a\",signature=\"b\"").statuses(), []);
    assert_eq!(with_parameters("web-bot-auth", "payment").statuses(), []);
    assert_eq!(with_parameters("\"web-bot-auth\"", "web-bot-auth").statuses(), []);
    (0..200)
        .fold(Case::unsigned(), |case, n| case.add("Signature-Input", &format!("s{n}=()")))
        .sign(&[SITE, AGENT])
        .is(VERIFIED);
}

#[test]
fn fields() {
    let fault = (Invalid, "fields");
    Case::signed().without("Signature").is(fault);
    Case::signed().edit("Signature", |value| value.replace("sig1", "sig2")).is(fault);
    Case::signed().edit("Signature", |value| value.replace(':', "\"")).is(fault);
    Case::signed().edit("Signature-Input", |value| format!("{value},")).is(fault);
    Case::signed().edit("Signature", |_| "sig1=:AAAA:".into()).is((Invalid, "signature"));
    Case::signed().edit("Signature", |value| value.replace("==", "")).is(VERIFIED);
    // The last letter has four bits to spare, and the next in the alphabet sets one of them.
    let with_padding_bit = |value: &str| {
        let (start, end) = value.split_at(value.len() - 4);
        format!("{start}{}==:", char::from(end.as_bytes()[0] + 1))
    };
    Case::signed().edit("Signature", with_padding_bit).is(VERIFIED);
    let in_base64url = |value: &str| value.replace('+', "-").replace('/', "_");
    Case::signed().edit("Signature", in_base64url).is(fault);
    for name in ["Signature", "Signature-Input"] {
        let padded =
            |size: usize| Case::signed().edit(name, |value| format!("{value:x<size$}").replacen("xx", ",x", 1));
        padded(8192).is(VERIFIED);
        padded(8193).is(fault);
    }
}

#[test]
fn parameters() {
    for (from, to) in [("created", "c"), ("expires", "e"), ("keyid", "k"), ("\"k\"", "k"), ("060", "060.0")] {
        with_parameters(from, to).is((Invalid, "parameters"));
    }
    with_parameters("=1800000000", "=\"1800000000\"").is((Invalid, "parameters"));
    with_parameters(";tag", ";alg=\"hmac-sha256\";tag").is((Unverified, "parameters"));
    with_parameters(";tag", ";alg=\"ed25519\";nonce=\"a+b/c==\";new;other=-1.5;tag").is(VERIFIED);
    let reordered = r#";tag="web-bot-auth";keyid="k";expires=1800000060;created=1800000000"#;
    Case::unsigned().sign_as("any.label", &[AGENT, SITE], reordered).is(VERIFIED);
    let loosely = |value: &str| value.replace('(', "(  ").replace(";created=", "; created=00");
    Case::signed().edit("Signature-Input", loosely).is(VERIFIED);
}

#[test]
fn time() {
    let fault = (Invalid, "time");
    for (offset, expected) in [(-61, fault), (-60, VERIFIED), (120, VERIFIED), (121, fault)] {
        Case { now: NOW + offset, ..Case::signed() }.is(expected);
    }
    for (lifetime, public, example) in
        [(-1, fault, fault), (0, VERIFIED, VERIFIED), (86_400, VERIFIED, VERIFIED), (86_401, fault, VERIFIED)]
    {
        let case = with_parameters("1800000060", &(NOW + lifetime).to_string());
        case.is(public);
        Case { space: Space::Example, ..case }.is(example);
    }
    with_parameters("1800000000;expires=1800000060", "-999999999999999;expires=999999999999999").is(fault);
    let report = Case { now: NOW + 3600, ..Case::signed() }.reports().remove(0);
    assert_eq!(
        report.failure.unwrap().to_string(),
        "it expired at 2027-01-15T08:01:00Z, and the time is 2027-01-15T09:00:00Z"
    );
}

#[test]
fn coverage() {
    for lines in [&[][..], &[SITE], &[AGENT], &[AGENT, r#""@path": /"#]] {
        Case::unsigned().sign(lines).is((Invalid, "coverage"));
    }
    Case::unsigned().without("Signature-Agent").sign(&[SITE]).is((Unverified, "coverage"));
    Case::signed().without("Signature-Agent").is((Invalid, "fields"));
}

#[test]
fn agents() {
    let (a, b) = (r#""https://a.example""#, r#""https://b.example""#);
    let whole = |sent: &str| Case::unsigned().agent(sent).sign(&[SITE, &format!("\"signature-agent\": {sent}")]);
    let member = |key: &str, value: &str| format!("\"signature-agent\";key=\"{key}\": {value}");
    let keyed = |sent: &str, lines: &[&str]| Case::unsigned().agent(sent).sign(&[&[SITE], lines].concat());
    let unusable = (Unverified, "coverage");

    for sent in [a, "https://a.example", "\"HTTPS://A.example:443/?x\"", &format!("g={a}")] {
        whole(sent).is(VERIFIED);
    }
    for sent in [
        "\"http://a.example\"",
        "a.example",
        "\"https://u@a.example\"",
        &format!("{a};type=cimd"),
        &format!("{a}, {b}"),
    ] {
        whole(sent).is(unusable);
    }
    keyed(&format!("sig1={a}"), &[&member("sig1", a)]).is(VERIFIED);
    keyed(&format!("agent2={a}"), &[&member("agent2", a)]).is(VERIFIED);
    keyed(&format!("sig1={b}, g={a}"), &[&member("g", a)]).is(VERIFIED);
    keyed(&format!("g={b}, sig1={a}"), &[&member("g", b), &member("sig1", a)]).is(VERIFIED);
    keyed(&format!("g={a}, h={b}"), &[&member("g", a), &member("h", b)]).is(unusable);
    keyed(&format!("g={a};type=cimd"), &[&member("g", &format!("{a};type=cimd"))]).is(unusable);
    keyed(&format!("g={a}"), &[&member("h", a)]).is((Invalid, "fields"));
    keyed(a, &[&member("g", a)]).is((Invalid, "fields"));
    keyed(&format!("g={a}"), &[&member("g", &format!("g={a}"))]).is((Invalid, "signature"));
    // The key is looked up with its agent, so one signer cannot sign as another.
    whole(b).is((Invalid, "signature"));
    whole("\"https://c.example\"").is((Unverified, "key"));
    whole("\"https://a.example/other\"").is((Unverified, "key"));
}

#[test]
fn keys() {
    let unknown = (Unverified, "key");
    let named = |seed, thumbprint| Key { kid: Some("k".into()), ..key(seed, thumbprint) };
    let timed = |from, to| Key { not_before: Some(at(NOW + from)), expires: Some(at(NOW + to)), ..key(1, "k") };
    for (keys, expected) in [
        (vec![key(1, "other")], unknown),
        (vec![named(1, "t")], VERIFIED),
        (vec![named(1, "t"), named(2, "u")], unknown),
        (vec![named(2, "t"), key(1, "k")], VERIFIED),
        (vec![timed(60, 99)], VERIFIED),
        (vec![timed(61, 99)], unknown),
        (vec![timed(-99, -60)], VERIFIED),
        (vec![timed(-99, -61)], unknown),
        (vec![timed(-99, -61), timed(0, 99)], VERIFIED),
    ] {
        Case { keys, ..Case::signed() }.is(expected);
    }
}

#[test]
fn verification_is_strict() {
    // With the neutral point as key and as R, and S = 0, the equation holds for every message.
    let mut forged = [0; 64];
    forged[0] = 1;
    let weak = Key { public: forged[..32].try_into().unwrap(), ..key(1, "k") };
    let case = Case::signed().edit("Signature", |_| format!("sig1=:{}:", BASE64_STANDARD.encode(forged)));
    Case { keys: vec![weak], ..case }.is((Invalid, "signature"));
}

#[test]
fn components() {
    let covering = |url: &str, lines: &[&str]| Case::new(url).sign(&[&[SITE, AGENT], lines].concat());
    let bare = [r#""@path": /"#, r#""@query": ?"#, r#""@target-uri": https://example.com/"#, r#""@scheme": https"#];
    covering("HTTPS://example.com#part", &bare).is(VERIFIED);
    covering("https://example.com/a/../%7e//b?", &[r#""@target-uri": https://example.com/a/../%7e//b?"#]).is(VERIFIED);
    let root = |lines: &[&str]| covering("https://example.com/", lines);
    root(&[r#""x": a, , b  c"#]).add("X", " a\t").add("x", "").add("X", "b  c").is(VERIFIED);
    root(&[r#""x";key="a": (1 b);c"#, r#""x";key="d": ?1"#]).add("x", "a=( 01  b );c=?1,d").is(VERIFIED);
    for value in ["é", "a\nb"] {
        root(&[&format!("\"x\": {value}")]).add("x", value).is((Invalid, "fields"));
    }
    root(&[r#""x": "#]).is((Invalid, "fields"));
    for line in [SITE, r#""X": a"#, r#""@signature-params": a"#] {
        root(&[line]).add("x", "a").is((Invalid, "base"));
    }
    for line in [r#""@query-param";name="a": b"#, r#""@status": 200"#, r#""x";sf: a"#, r#""@method";req: GET"#] {
        root(&[line]).add("x", "a").is((Unverified, "base"));
    }
}

#[test]
fn changing_any_covered_byte_fails() {
    let lines = [SITE, AGENT, r#""@method": GET"#, r#""@path": /a"#, r#""@query": ?b=c"#, r#""x": y"#];
    let sound = Case::new("https://example.com/a?b=c").add("x", "y").sign(&lines);
    sound.is(VERIFIED);
    for part in 0..sound.headers.len() + 2 {
        for place in 0.. {
            let mut case = sound.clone();
            let Case { method, url, headers, .. } = &mut case;
            let text = [method, url].into_iter().chain(headers.iter_mut().map(|(_, value)| value)).nth(part).unwrap();
            let Some(&byte) = text.as_bytes().get(place) else { break };
            // Either letter differs from the byte in a bit that base64 keeps, even in its last character.
            text.replace_range(place..=place, if matches!(byte, b'w'..=b'z' | b'W'..=b'Z') { "g" } else { "z" });
            assert!(!case.statuses().contains(&Verified), "{} {} {:?}", case.method, case.url, case.headers);
        }
    }
}
