//! Each example of `examples.md` gives its code and no other, and what it prints is kept as a snapshot.
//! The manual has every code.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use sailcheck_core::{MAX_DIAGNOSTICS, MAX_DOCUMENT_SIZE};
use sailcheck_publisher as publisher;

use super::manual::{DIAGNOSTICS, block, patched, sections};
use super::{AS_IN_MANUAL, HEAD, codes, intricate, repeated};
use crate::support::Folder;

const EXAMPLES: &str = include_str!("examples.md");

const COMPILE: &str = "compile --config sailcheck.toml --out sailcheck.bundle --now 2026-12-01T00:00:00Z";

pub fn document() -> &'static str {
    block(EXAMPLES, "toml").unwrap()
}

fn chapter(title: &str) -> &'static str {
    sections(EXAMPLES, "##").into_iter().find(|&(other, _)| other == title).unwrap().1
}

/// The documents of the examples that are too large or too odd to write out.
fn described_document(code: &str) -> Vec<u8> {
    let document = document();
    let text = match code {
        "not-utf8" => return [document.as_bytes(), b"# Z\xfcrich\n"].concat(),
        "too-large" => format!("{document}{}", "#".repeat(MAX_DOCUMENT_SIZE + 1 - document.len())),
        "too-many-tables" => document.to_owned() + &repeated(17_000, |number| format!("k{number}.a.a.a = 1\n")),
        "too-intricate" => intricate(2000),
        "too-many-diagnostics" => format!("{document}ipv4_prefixes = [\n{}]\n", "'x',\n".repeat(MAX_DIAGNOSTICS + 7)),
        "name-not-pinned" => format!("{document}[[services]]\nname = 'ExampleBot-News'\n"),
        "source-too-large" => {
            let addresses = repeated(40_000, |number| format!("'2600::{:x}',", number + 1));
            format!("{HEAD}services = [{{ name = 'ExampleBot', ipv6_prefixes = [{addresses}] }}]\n")
        }
        _ => panic!("{code} has no example"),
    };
    text.into()
}

fn check_example(folder: &Folder, command: &str, code: &str, status: i32) {
    let report = folder.run(&format!("{command} --format json")).json();
    let mut found = codes(&report);
    let run = folder.run(command);
    let mut printed = run.stdout + &run.stderr;
    // These come only after a flood of others.
    if ["too-many-diagnostics", "source-too-large"].contains(&code) {
        found.retain(|&other| !["bad-prefix", "name-not-listed", "name-not-pinned"].contains(&other));
        let paragraphs = printed.split_inclusive("\n\n");
        printed = paragraphs.filter(|paragraph| paragraph.contains(&format!("[{code}]"))).collect();
    }
    assert_eq!((found, run.status), (vec![code], status));
    // Only the JSON names each such source.
    if code == "not-fetched" {
        return assert_eq!(printed.lines().count(), 2, "the mode, and one summary: {printed}");
    }
    // The mode and the bundle's size are not this test's business.
    let is_summary = |line: &str| line.starts_with("The mode is ") || line.starts_with("Wrote ");
    let lines = printed.split_inclusive('\n').filter(|line| !is_summary(line));
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(code, lines.collect::<String>());
    });
}

/// Runs a command on `sail.toml`, as each example of a chapter changes it.
fn check_chapter(title: &str, command: &str, status: impl Fn(&str) -> i32) {
    let folder = Folder::new();
    let command = format!("{command} {AS_IN_MANUAL}");
    folder.write("old.toml", document()).write("sail.toml", document());
    assert_eq!(codes(&folder.run(&format!("{command} --format json")).json()), [""; 0]);
    for (code, text) in sections(chapter(title), "###") {
        let example = block(text, "diff").map(|patch| patched(document(), patch).into());
        folder.write("sail.toml", example.unwrap_or_else(|| described_document(code)));
        check_example(&folder, &command, code, status(code));
    }
}

#[test]
fn errors() {
    check_chapter("Errors", "lint sail.toml", |_| 1);
}

#[test]
fn warnings_of_lint() {
    check_chapter("Warnings of `lint`", "lint sail.toml", |code| i32::from(code == "too-many-diagnostics"));
}

#[test]
fn warnings_of_diff() {
    check_chapter("Warnings of `diff`", "diff old.toml sail.toml", |_| 0);
}

#[test]
fn diagnostics_of_compile() {
    let chapter = chapter("Diagnostics of `compile`");
    let config = block(chapter, "toml").unwrap();
    let folder = Folder::new();
    folder.write("sailcheck.toml", config).write("sail.toml", document());
    assert_eq!(codes(&folder.run(&format!("{COMPILE} --format json")).json()), [""; 0]);
    for (code, text) in sections(chapter, "###") {
        match block(text, "diff") {
            Some(patch) => folder.write("sailcheck.toml", patched(config, patch)).write("sail.toml", document()),
            None => folder.write("sailcheck.toml", config).write("sail.toml", described_document(code)),
        };
        if code == "source-too-large" {
            let entry = config.split_once("\n\n").unwrap().1;
            let entry = |number| {
                entry.replace("example.com", &format!("{number}.example")).replace("Bot", &format!("Bot{number}"))
            };
            folder.write("sailcheck.toml", repeated(11, entry));
        }
        // What an earlier bundle holds would stand in for a missing copy.
        fs::remove_file(folder.path("sailcheck.bundle")).ok();
        check_example(&folder, COMPILE, code, i32::from(code == "source-too-large"));
    }
}

/// A severity and a code.
type Kind = (String, String);

/// What the Rust files at a path define.
fn defined(path: &Path) -> Vec<Kind> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| defined(&entry.unwrap().path())).collect();
    }
    let source = String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    let calls = source
        .split("Code::")
        .skip(1)
        .filter_map(|rest| rest.split_once('"')?.0.strip_suffix('(').zip(rest.split('"').nth(1)));
    calls
        .filter(|(call, _)| ["error", "warning"].contains(call))
        .map(|(call, code)| (call.into(), code.into()))
        .collect()
}

/// The codes in the first column of each table, whose title is their severity.
fn documented() -> BTreeSet<Kind> {
    let tables = DIAGNOSTICS.split("\n\n").filter(|paragraph| paragraph.starts_with('|'));
    let kinds = tables.flat_map(|table| {
        let mut cells = table.lines().map(|row| row.split('|').nth(1).unwrap());
        let severity = cells.next().unwrap().trim().to_lowercase();
        cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(move |code| (severity.clone(), code.into()))
    });
    kinds.collect()
}

#[test]
fn the_manual_has_every_code_with_its_severity() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let crates = ["core", "holder", "publisher", "audit", "cli"];
    let defined: BTreeSet<Kind> = crates.iter().flat_map(|name| defined(&root.join(name).join("src"))).collect();
    assert_eq!(Vec::from_iter(documented().symmetric_difference(&defined)), Vec::<&Kind>::new());
}

#[test]
fn each_code_about_a_document_has_an_example() {
    let titles = |title| sections(chapter(title), "###").into_iter().map(|(code, _)| code).collect::<BTreeSet<_>>();
    let of_document = defined(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/src/compile/document"));
    let errors = of_document.iter().filter(|(severity, _)| severity == "error");
    assert_eq!(titles("Errors"), errors.map(|(_, code)| code.as_str()).collect());
    assert_eq!(titles("Warnings of `lint`"), publisher::warning_codes().chain(["too-many-diagnostics"]).collect());
    let of_diff = publisher::diff_warning_codes().filter(|&code| code != "too-intricate");
    assert_eq!(titles("Warnings of `diff`"), of_diff.collect());
}
