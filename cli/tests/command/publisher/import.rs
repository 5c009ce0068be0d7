//! What `import` warns of, and how it updates a document.

use super::{AS_IN_MANUAL, HEAD, address, repeated};
use crate::support::{Folder, Run};

const SETS: &str = r#"
[[prefix_sets]]
name = "crawl" # ours
ipv4_prefixes = [ # by region
    # Europe
    "192.0.2.0/24",  # Frankfurt
    '198.51.100.7', # going

    # Asia
    '203.0.113.9'
] # end

[[prefix_sets]]
name = "spare"
exclusive = true
ipv6_prefixes = ["2001:db8:1::/48"]

[[services]]
name = "Bot"
exhaustive = true
prefix_sets = ["crawl"]
"#;

fn import(document: &str, list: &str, options: &str) -> (Run, String) {
    let folder = Folder::new();
    folder.write("sail.toml", document).write("list.txt", list);
    let run = folder.run(&format!("import list.txt {options} {AS_IN_MANUAL}"));
    (run, String::from_utf8(folder.read("sail.toml")).unwrap())
}

fn advanced(document: &str) -> String {
    document.replace("2026-11-20T09:30:00Z", "2026-12-01T00:00:00Z")
}

#[test]
fn a_new_document_can_have_expires_and_no_warning() {
    let (run, text) = import("", "192.0.2.0/24", "--service Bot --exhaustive --expires-in 14d --out sail.toml");
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    assert!(text.contains("\nexpires = 2026-12-15T00:00:00Z\n") && !text.contains("expires_after"), "{text}");
}

#[test]
fn it_reports_what_lint_would() {
    for (list, place) in [
        ("52.10.20.0/24\n52.10.21.7/8\n", "list.txt:2:1"),
        (r#"{"prefixes": [{"ipv4Prefix": "52.10.21.7\/8"}]}"#, "list.txt:1:"),
    ] {
        let (run, _) = import("", list, "--service Mozilla");
        for said in ["[host-bits-set]", "all of 52.0.0.0/8", place, "[browser-name]"] {
            assert!(run.status == 0 && run.stderr.contains(said), "{said}: {run:?}");
        }
        let strict = "--service Bot --exhaustive --expires-in 7d --out sail.toml --deny-warnings";
        let (run, text) = import("kept", list, strict);
        assert_eq!((run.status, text.as_str()), (1, "kept"));
        assert_eq!(import("", list, &format!("{strict} --allow host-bits-set")).0.status, 0);
    }
}

#[test]
fn an_update_keeps_comments_spelling_and_line_ends() {
    let expected = SETS.replace("'198.51.100.7', # going", "# going").replace(
        "'203.0.113.9'\n] # end",
        "'203.0.113.9',\n    \"11.0.0.0/24\",\n] # end\nipv6_prefixes = [\"2001:db8::/48\"]",
    );
    for newline in ["\n", "\r\n"] {
        let whole = |body: &str| format!("\u{feff}{HEAD}{body}").replace('\n', newline);
        let list = "203.0.113.9\n2001:db8::/48\n192.0.2.0/24\n11.0.0.0/24";
        let (run, text) = import(&whole(SETS), list, "--update sail.toml --set CRAWL");
        assert_eq!(text, advanced(&whole(&expected)));
        assert!(run.stderr.contains("[refuted-by-new]") && run.stderr.contains("[refuted-by-old]"), "{run:?}");
    }
}

#[test]
fn modified_stays_where_the_prefixes_do() {
    let (document, list) = (format!("{HEAD}{SETS}"), "203.0.113.9/32\n198.51.100.7\n192.0.2.0/24");
    let (run, text) = import(&document, list, "--update sail.toml --service bot --deny-warnings");
    assert_eq!((run.status, run.stderr.as_str()), (0, "sail.toml has the same prefixes as before.\n"));
    assert_eq!(text, document);
    let (_, text) = import(&document, list, "--update sail.toml --service bot --expires-in 14d");
    assert_eq!(text, document.replace("12-08", "12-15"));
}

#[test]
fn a_family_can_come_and_go_in_any_kind_of_table() {
    for (before, after) in [
        ("services = [{ name = 'A' }]", r#"services = [{ name = 'A', ipv6_prefixes = ["2001:db8::/48"] }]"#),
        ("[[services]]\nname = 'A' # a", "[[services]]\nname = 'A' # a\nipv6_prefixes = [\"2001:db8::/48\"]"),
        (
            "services = [{name='A',ipv4_prefixes=['192.0.2.1']}]",
            r#"services = [{name='A',ipv4_prefixes=[], ipv6_prefixes = ["2001:db8::/48"]}]"#,
        ),
    ] {
        let (run, text) = import(&format!("{HEAD}{before}"), "2001:db8::/48", "--update sail.toml --service A");
        assert_eq!(text, advanced(&format!("{HEAD}{after}")), "{run:?}");
    }
}

#[test]
fn what_was_imported_can_be_updated_again_and_again() {
    // So many that they fit only when merged.
    let many = repeated(33_000, |number| format!("11.0.{}.{}\n", number >> 8, number & 255));
    let (_, first) = import("", &address(0), "--service Bot --out sail.toml");
    let (_, second) = import(&first, &many, "--update sail.toml");
    assert!(second.contains("\"11.0.0.0/17\"") && second.contains("modified = 2026-12-01T00:00:01Z"), "{second}");
    assert_eq!(import(&second, &many, "--update sail.toml").1, second);
}

#[test]
fn an_update_that_is_in_doubt_writes_nothing() {
    let document = format!("{HEAD}{SETS}");
    for (document, options, status, cause) in [
        (&document, "", 2, "`crawl` and `spare`"),
        (&document, "--set crawler", 2, "no prefix set or service named"),
        (&document, "--service A,B", 2, "takes one --service"),
        (&document, "--set crawl --deny-warnings --allow refuted-by-old", 1, "[refuted-by-new]"),
        (&document.replace("192.0.2.0", "10.0.0.0"), "--set spare", 1, "[not-public]"),
        (&document.replace("12-08", "11-28"), "--set crawl", 1, "[expires-before-modified]"),
    ] {
        let (run, text) = import(document, "192.0.2.0/24", &format!("--update sail.toml {options}"));
        assert!(run.status == status && run.stderr.contains(cause) && text == *document, "{options}: {run:?}");
    }
}

const LABELLED: &str = r#"{"prefixes": [
    {"ipv4Prefix": "192.0.2.0/24", "services": ["crawl"]},
    {"ipv4Prefix": "198.51.100.0/24", "services": ["ads"]}
]}"#;

#[test]
fn labels_are_merged_in_silence_only_on_request() {
    let warns = |list: &str, options| import("", list, options).0.stderr.contains("[list-labels-merged]");
    assert!(warns(LABELLED, "--service A,B") && warns(LABELLED, "--service A=crawl,B"));
    for options in ["--service A=crawl,B=ads", "--service A --select ads", "--service A,B --select *"] {
        assert!(!warns(LABELLED, options), "{options}");
        assert_eq!(import("", LABELLED, options).0.status, 0, "{options}");
    }
    assert!(!warns(&LABELLED.replace("ads", "Crawl"), "--service A"));
}

#[test]
fn an_update_takes_only_the_services_own_label() {
    let (first, _) = import("", LABELLED, "--service A=crawl,B=ads");
    let moved = LABELLED.replace("0/24", "0/25");
    let (_, updated) = import(&first.stdout, &moved, "--update sail.toml --service B=ads");
    assert_eq!(
        Vec::from_iter(updated.split('"').filter(|text| text.contains(".0/"))),
        ["192.0.2.0/24", "198.51.100.0/25"]
    );
}

#[test]
fn a_creation_time_that_cannot_be_read_is_reported() {
    for (time, is_reported) in [("\"01/02/2026\"", true), ("1790000000", true), ("\"2026-01-02 03:04:05\"", false)] {
        let list = format!(r#"{{"creationTime": {time}, "prefixes": ["192.0.2.1"]}}"#);
        let (run, _) = import("", &list, "--service Bot");
        assert_eq!(run.stderr.contains("[list-time-unreadable]"), is_reported, "{time}");
    }
}
