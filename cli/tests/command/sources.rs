//! `import`, `catalogue` and `init`, and lists in `compile`.

use crate::support::Folder;
use sailcheck_core::CATEGORIES;

const NOW: &str = "--now 2026-12-01T00:00:00Z";

const JAFAR: &str = r#"{"creationTime": "2026-11-02T03:04:05.000000", "prefixes": [
    {"ipv6Prefix": "2001:db8::/32", "services": ["crawl"]},
    {"ipv4Prefix": "192.0.2.0/24", "services": ["crawl"]},
    {"ipv4Prefix": "198.51.100.7", "services": ["mail"]}
]}"#;

fn outcome(folder: &Folder, source: &str, address: &str, name: &str) -> String {
    let run = folder.run(&format!("check {source} --ip {address} --user-agent {name} --format json {NOW}"));
    run.json()["outcome"].as_str().unwrap().into()
}

#[test]
fn import_prints_a_document_that_lint_passes() {
    let folder = Folder::new();
    folder.write("bot.json", JAFAR);
    let run = folder.run(&format!("import bot.json --service ExampleBot --select crawl --example {NOW}"));
    assert!(run.status == 0 && run.stderr.contains("[not-exhaustive]"), "{run:?}");
    assert_eq!(
        run.stdout,
        r#"# Serve this at /.well-known/sail, as application/sail+toml.
schema = "draft-kelley-webbotauth-sail-00"
modified = 2026-11-02T03:04:05Z
expires_after = 604800 # seconds

[[prefix_sets]]
name = "egress"
exclusive = false # true says that this document describes all your use of these prefixes
ipv4_prefixes = [
  "192.0.2.0/24",
]
ipv6_prefixes = [
  "2001:db8::/32",
]

[[services]]
name = "ExampleBot"
prefix_sets = ["egress"]
exhaustive = false # true says that this service sends from nowhere else
"#
    );
    folder.write("sail.toml", run.stdout);
    let lint = folder.run(&format!("lint sail.toml --example --format json {NOW}"));
    assert_eq!(lint.json()["valid"], true);
}

#[test]
fn import_joins_files_and_standard_input() {
    let folder = Folder::new();
    folder.write("bot.json", JAFAR);
    let line = format!("import bot.json - --service One --service Two --exhaustive --example --out sail.toml {NOW}");
    let run = folder.run_with(&line.split(' ').collect::<Vec<_>>(), b"203.0.113.1\r\n10.0.0.1\r\n");
    assert_eq!((run.status, run.stdout.as_str()), (0, ""));
    assert!(run.stderr.contains("list-not-public") && run.stderr.contains("standard input:2:1"), "{}", run.stderr);
    let source = "--document sail.toml --origin example.com --example";
    let outcomes = ["198.51.100.7", "203.0.113.1", "203.0.113.2"].map(|at| outcome(&folder, source, at, "Two"));
    assert_eq!(outcomes, ["confirmed", "confirmed", "refuted"]);
}

#[test]
fn import_writes_nothing_when_it_fails() {
    let folder = Folder::new();
    folder.write("good.txt", "8.8.8.8").write("bad.txt", "8.8.8.8\n8.8.4.256\n").write("sail.toml", "kept");
    for (arguments, status, cause) in [
        ("good.txt bad.txt --service Bot", 1, "bad.txt:2:1"),
        ("good.txt --service Bot --select api", 1, "it has no labels"),
        ("absent.txt --service Bot", 2, "cannot read absent.txt"),
        ("good.txt --service Bot/1.0", 2, "without its version"),
        ("good.txt --service Bot --expires-after 0", 2, "1 to 2592000 seconds"),
        ("good.txt", 2, "--service"),
    ] {
        let run = folder.run(&format!("import {arguments} --out sail.toml"));
        assert!(run.status == status && run.stderr.contains(cause), "{arguments}: {run:?}");
        assert_eq!(folder.read("sail.toml"), b"kept");
    }
}

#[test]
fn catalogue_prints_the_same_entries_in_each_form() {
    let folder = Folder::new();
    let json = folder.run("catalogue --format json").json();
    let entries = json["entries"].as_array().unwrap();
    assert!(entries.len() >= 70);
    let (table, urls) = (folder.run("catalogue").stdout, folder.run("catalogue --urls").stdout);
    for (entry, row) in entries.iter().zip(table.lines().skip(1)) {
        let cells = ["name", "category", "origin"].map(|key| entry[key].as_str().unwrap());
        assert_eq!(row.split_whitespace().take(3).collect::<Vec<_>>(), cells);
        for url in entry["urls"].as_array().unwrap() {
            assert_eq!(urls.lines().filter(|line| line == url).count(), 1);
        }
    }
}

#[test]
fn catalogue_filters_and_says_why_a_name_is_absent() {
    let folder = Folder::new();
    let entry = folder.run("catalogue CLAUDE-U --category AI-User").stdout;
    assert!(entry.starts_with("Claude-User\n") && entry.ends_with("people's own machines\n"), "{entry}");
    let absent = folder.run("catalogue Google-Extended");
    assert!(absent.status == 1 && absent.stderr.contains("robots.txt"), "{absent:?}");
    assert_eq!(folder.run("catalogue --category ai").status, 2);
}

#[test]
fn init_writes_a_configuration_that_compiles_as_it_stands() {
    let folder = Folder::new();
    assert_eq!(folder.run("init").status, 0);
    let run = folder.run("compile --config sailcheck.toml --out bundle --format json");
    assert_eq!(run.status, 0);
    assert!(run.json()["diagnostics"].as_array().unwrap().iter().all(|found| found["code"] == "not-fetched"));
    assert_eq!(outcome(&folder, "--bundle bundle", "8.8.8.8", "GPTBot"), "indeterminate");
}

#[test]
fn what_the_comments_of_init_suggest_is_valid() {
    let folder = Folder::new();
    let written = folder.run("init --out -").stdout;
    assert!(written.contains(&CATEGORIES.join(", ")));
    let lines = written.lines().map(|line| match line.strip_prefix("# ") {
        Some(setting) if setting.starts_with('[') || setting.contains(" = ") => setting,
        _ => line,
    });
    folder.write("site.toml", lines.collect::<Vec<_>>().join("\n").replace("\"observe\"", "\"enforce\""));
    assert_eq!(folder.run("compile --config site.toml --out bundle").status, 0);
    for (name, path, rule) in [
        ("GPTBot", "/", Some("no-training")),
        ("ChatGPT-User", "/api", Some("no-agents-in-checkout")),
        ("ChatGPT-User", "/news", None),
    ] {
        let verdict = folder
            .run(&format!("check --bundle bundle --ip 8.8.8.8 --user-agent {name} --path {path} --format json"))
            .json();
        assert_eq!((verdict["rule"].as_str(), verdict["action"] == "reject"), (rule, rule.is_some()), "{name} {path}");
    }
    let robots = folder.run("robots --config site.toml --update -").stdout;
    let group_of = |name| robots.split("\n\n").find(|group| group.contains(&format!("User-agent: {name}\n")));
    assert!(
        group_of("Google-Extended")
            .is_some_and(|group| group.contains("GPTBot") && group.trim_end().ends_with("Disallow: /"))
    );
    assert!(group_of("ChatGPT-User").is_some_and(|group| group.contains("Disallow: /subscribe")), "{robots}");
    assert_eq!(group_of("Googlebot"), None);
    for name in ["ExampleBot", "OtherBot"] {
        assert_eq!(outcome(&folder, "--bundle bundle", "8.8.8.8", name), "indeterminate");
    }
}

#[test]
fn init_has_signatures_checked_for_the_sites_that_it_is_given() {
    let folder = Folder::new();
    let run = folder.run("init --site Example.com --site *.example.com --out -");
    assert!(run.stdout.contains(r#"authorities = ["example.com", "*.example.com", "www.example.com"]"#), "{run:?}");
    assert_eq!(folder.run("init --site example.com/page").status, 2);
}

#[test]
fn init_replaces_a_file_only_when_forced() {
    let folder = Folder::new();
    folder.write("sailcheck.toml", "# mine");
    let run = folder.run("init");
    assert!(run.status == 2 && run.stderr.contains("--force"), "{run:?}");
    assert_eq!(folder.read("sailcheck.toml"), b"# mine");
    assert_eq!(folder.run("init --force").status, 0);
    assert_eq!(folder.read("sailcheck.toml"), folder.run("init --out -").stdout.as_bytes());
}

#[test]
fn compile_reads_lists_and_catalogue_copies_beside_the_configuration() {
    let folder = Folder::new();
    folder.write("site/lists/bot.json", JAFAR).write("site/lists/more.txt", "203.0.113.1").write(
        "site/sailcheck.toml",
        r#"example = true
        [[lists]]
        origin = "example.com"
        services = ["ExampleBot"]
        files = ["lists/bot.json", "lists/more.txt"]
        received = 2026-11-30T00:00:00Z
        [catalogue]
        exhaustive = ["GPTBot"]
        [[catalogue.copies]]
        url = "https://openai.com/gptbot.json"
        file = "lists/bot.json"
        received = 2026-11-30T00:00:00Z"#,
    );
    let compile = format!("compile --config site/sailcheck.toml --out bundle {NOW}");
    assert_eq!(folder.run(&compile).status, 0);
    let outcomes = |name| ["192.0.2.1", "203.0.113.1"].map(|at| outcome(&folder, "--bundle bundle", at, name));
    assert_eq!(outcomes("ExampleBot"), ["confirmed", "confirmed"]);
    assert_eq!(outcomes("GPTBot"), ["confirmed", "refuted"]);

    let before = folder.read("bundle");
    folder.write("site/lists/more.txt", "");
    let run = folder.run(&compile);
    assert!(run.status == 1 && run.stderr.contains("more.txt"), "{run:?}");
    assert_eq!(folder.read("bundle"), before);
}
