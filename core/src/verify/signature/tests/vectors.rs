//! The published vectors.

use sailcheck_test_support::{needs_shared, shared};
use serde_json::Value;

use super::*;
use crate::KeyDirectory;

fn read(name: &str) -> Vec<u8> {
    std::fs::read(shared(&format!("data/web-bot-auth/{name}"))).unwrap()
}

fn rows(name: &str) -> Vec<Value> {
    serde_json::from_slice(&read(name)).unwrap()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

fn case_of(row: &Value, space: Space) -> Case {
    let directory = KeyDirectory::parse(&read(&text(&row["directory"])), space).value.unwrap();
    Case {
        method: text(&row["method"]),
        url: format!("{}://{}{}", text(&row["scheme"]), text(&row["authority"]), text(&row["target"])),
        headers: row["headers"].as_array().unwrap().iter().map(|pair| (text(&pair[0]), text(&pair[1]))).collect(),
        authorities: vec!["example.com", "example.org"],
        space,
        now: text(&row["now"]).parse::<Timestamp>().unwrap().millis() / 1000,
        keys: directory.keys().into(),
    }
}

/// They have no `tag`, so they test the base and the cryptography beneath the profile.
#[needs_shared]
#[test]
fn rfc_9421() {
    let rows = rows("rfc9421-ed25519.json");
    assert_eq!(rows.len(), 7);
    for row in &rows {
        let case = case_of(row, Space::Example);
        assert_eq!(case.statuses(), []);
        case.with_message(|message| {
            let site = authority::Site { scheme: authority::Scheme::Https, authority: text(&row["authority"]) };
            let [inputs, signatures] = ["signature-input", "signature"].map(|name| message.dictionary(name).unwrap());
            let (label, input) = inputs.iter().next().unwrap();
            let base = base::build(message, &site, input).unwrap();
            let signature = signatures.get(label).unwrap().item.bytes().unwrap().try_into().unwrap();
            assert_eq!(
                LoadedKey::from(case.keys[0].clone()).verifies(&base, &signature),
                row["verifies"],
                "{}",
                row["name"]
            );
            assert!(row["verifies"] == false || row["base"] == base, "{base}");
        });
    }
}

#[needs_shared]
#[test]
fn the_drafts_verify_in_example_mode_only() {
    let rows = rows("draft-vectors.json");
    assert_eq!(rows.len(), 3);
    for (row, in_public) in rows.iter().zip([(Invalid, "time"), (Unverified, "key"), (Invalid, "time")]) {
        let case = case_of(row, Space::Example);
        case.is(VERIFIED);
        assert_eq!(case.reports()[0].base.as_deref(), row["base"].as_str());
        case_of(row, Space::Public).is(in_public);
    }
}

/// A field as Section 4.1 of RFC 9651 writes it, or `None` if it is refused.
fn serialised(kind: &str, raw: &str) -> Option<String> {
    let written = |item: &fields::Item| {
        let mut text = String::new();
        item.write(&mut text);
        text
    };
    let member = |(name, member): &(String, Member)| match written(&member.item) {
        text if member.item.value == "?1" => format!("{name}{}", &text[2..]),
        text => format!("{name}={text}"),
    };
    Some(match kind {
        "item" => written(&fields::item(raw)?),
        "list" => written(&fields::dictionary(&format!("a={}", raw.trim_start_matches(' ')))?.get("a")?.item),
        _ => fields::dictionary(raw)?.iter().map(member).collect::<Vec<_>>().join(", "),
    })
}

#[needs_shared]
#[test]
fn structured_fields() {
    let folder = shared("data/web-bot-auth/structured-fields");
    let joined = |lines: &Value| Some(lines.as_array()?.iter().map(text).collect::<Vec<_>>().join(", "));
    let names = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut count = 0;
    for name in names.filter(|name| name.ends_with(".json")) {
        for row in rows(&format!("structured-fields/{name}")) {
            let (kind, raw) = (text(&row["header_type"]), joined(&row["raw"]).unwrap());
            // No field of a signature is a list. A list of one is read as a dictionary's member.
            if kind == "list" && (raw.is_empty() || raw.contains(',')) {
                continue;
            }
            let expected = (row["must_fail"] != true).then(|| joined(&row["canonical"]).unwrap_or(raw.clone()));
            let found = serialised(&kind, &raw);
            assert!(found == expected || (row["can_fail"] == true && found.is_none()), "{row}: {found:?}");
            count += 1;
        }
    }
    assert!(count > 200, "{count}");
}
