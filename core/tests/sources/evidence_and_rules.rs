//! The tables `[[hosts]]`, `[[signers]]`, `[[names]]`, `[[rules]]` and `[dns]`, and `prefixes`.

use sailcheck_core::{Config, Inquiry, Need, Outcome};

use crate::{NOW, bundle, faults, verdict};

fn entry(table: &str, keys: &str) -> String {
    format!("[[{table}]]\norigin = 'example.com'\nservices = ['Bot']\ncategory = 'search'\n{keys}\n")
}

/// A listed name, and a rule with each of these texts.
fn rules(rules: &[&str]) -> String {
    let tables = rules.iter().enumerate().map(|(number, keys)| format!("[[rules]]\nname = 'r{number}'\n{keys}\n"));
    entry("lists", "prefixes = ['8.8.8.0/24']") + &tables.collect::<String>()
}

fn assert_one(text: &str, code: &str, marked: &str, words: &str) {
    let checked = Config::parse(text.as_bytes());
    assert_eq!(faults(text, &checked), [(code, marked)], "{text}");
    assert!(checked.diagnostics[0].message.contains(words), "{:?}", checked.diagnostics);
}

#[test]
fn evidence_that_would_confirm_strangers_is_refused() {
    for (table, key, value, words) in [
        ("hosts", "patterns", ".com", "anyone can register"),
        ("hosts", "patterns", ".co.uk", "anyone can register"),
        ("hosts", "patterns", "bot.example*.com", "anyone can register"),
        ("hosts", "patterns", "*.bc.googleusercontent.com", "any customer"),
        ("hosts", "patterns", "ec2-*.compute-1.amazonaws.com", "any customer"),
        ("hosts", "patterns", ".azure.com", "any customer"),
        ("hosts", "patterns", "https://bots.example.org", "not a URL"),
        ("hosts", "patterns", "8.8.8.*.1", "addresses belong"),
        ("lists", "prefixes", "52.10.21.7/8", "host bits"),
        ("lists", "prefixes", "8.0.0.0/7", "too wide"),
        ("lists", "prefixes", "10.0.0.0/24", "public"),
    ] {
        assert_one(&entry(table, &format!("{key} = ['{value}']")), "config-bad-value", &format!("'{value}'"), words);
    }
}

#[test]
fn a_slip_in_a_rule_is_an_error() {
    for (keys, marked, words) in [
        ("action = 'block'", "'block'", "`reject`"),
        ("action = 'reject'\nservices = ['Bott']", "'Bott'", "did you mean `Bot`?"),
        ("action = 'reject'\ncategories = ['ai-training']", "'ai-training'", "`[catalogue]`"),
        ("action = 'reject'\nservices = []", "[]", "all or none"),
        ("action = 'reject'\npaths = ['api']", "'api'", "starts with `/`"),
        ("action = 'grant'\noutcomes = ['unconfirmed']", "'unconfirmed'", "only `confirmed`"),
    ] {
        assert_one(&rules(&[keys]), "config-bad-value", marked, words);
    }
    let twice = rules(&["action = 'allow'", "action = 'reject'"]).replace("r1", "r0");
    assert_one(&twice, "config-bad-value", "'r0'", "earlier rule");
    assert_one(&rules(&["action = 'allow'"]).replace("r0", "R 0"), "config-bad-value", "'R 0'", "lower-case");
}

#[test]
fn what_can_have_no_effect_is_a_warning() {
    let (wide, narrow) = ("action = 'reject'\npaths = ['/a*']", "action = 'allow'\npaths = ['/a/b']");
    for (text, marked, words) in [
        (rules(&[wide, narrow]), "'r1'", "earlier rules"),
        (rules(&["action = 'reject'\noutcomes = ['refuted']"]), "'r0'", "evidence"),
        (rules(&["action = 'grant'\npaths = ['/a/../b']"]), "'r0'", "several ways"),
        (rules(&[narrow]) + "[policy]\nmode = 'enforce'", "'enforce'", "can reject nothing"),
        (entry("signers", "agent = 'https://a.example'"), "'https://a.example'", "`authorities`"),
    ] {
        assert_one(&text, "config-no-effect", marked, words);
    }
    assert_eq!(Config::parse((rules(&[narrow, wide]) + "[policy]\nmode = 'enforce'").as_bytes()).diagnostics, []);
}

#[test]
fn a_name_in_several_tables_has_all_their_evidence_and_asks_dns_last() {
    let site = entry("names", "")
        + &entry("lists", "prefixes = ['8.8.8.0/24']")
        + &entry("hosts", "patterns = ['.example.com']");
    let needs = |site: &str, address: &str| {
        let bundle = bundle(site, &[]);
        let mut inquiry = Inquiry::new(&bundle, b"Bot");
        inquiry.supply_client(address.parse().ok(), NOW);
        inquiry.verdict().map(|verdict| verdict.outcome())
    };
    assert_eq!(needs(&site, "8.8.8.8"), Ok(Outcome::Confirmed));
    assert_eq!(needs(&site, "9.9.9.9"), Err(Need::Dns("9.9.9.9".parse().unwrap())));
    assert_eq!(needs(&(site + "[dns]\nenabled = false"), "9.9.9.9"), Ok(Outcome::Unconfirmed));
    let name_only = bundle(&entry("names", ""), &[]);
    assert!(verdict(&name_only, "9.9.9.9", "Bot").header().ends_with("reasons=\"name-only\""));
}

#[test]
fn a_browser_needs_nothing_however_many_rules_there_are() {
    let many: Vec<_> = (0..1000).map(|number| format!("action = 'reject'\npaths = ['/{number}']")).collect();
    let bundle = bundle(&rules(&many.iter().map(String::as_str).collect::<Vec<_>>()), &[]);
    assert_eq!(Inquiry::new(&bundle, b"Mozilla/5.0").verdict().map(|verdict| verdict.outcome()), Ok(Outcome::NoClaim));
}
