//! `sailcheck audit`, as its user sees it.

mod addresses;
mod advice;
mod answers;
mod dns;
mod first_run;
mod happened;
mod policy;
mod reading;
mod real_logs;
mod robots;
mod warnings;

use std::io::Write;

use crate::support::{Folder, Run};
use flate2::{Compression, write::GzEncoder};
use serde_json::Value;

const IN: &str = "192.0.2.1";
const OUT: &str = "203.0.113.9";
const BROWSER: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";

/// ExampleBot's list is taken as complete, OtherBot's is not, and LostBot has none. The mode is `observe`.
const CONFIG: &str = r#"
example = true
policy = { exempt_paths = ["/robots.txt"], exempt_tokens = ["SeoTool"], proxies = ["198.51.100.128/25"] }
lists = [
  { origin = "example.com", services = ["ExampleBot"], files = ["a.txt"], received = 2026-12-01T10:00:00Z, exhaustive = true },
  { origin = "example.net", services = ["OtherBot"], files = ["b.txt"], received = 2026-12-01T10:00:00Z },
  { origin = "example.org", services = ["LostBot"], urls = ["https://example.org/list.txt"] },
]
"#;

fn site() -> Folder {
    site_with(CONFIG)
}

fn site_with(config: &str) -> Folder {
    let folder = Folder::new();
    folder.write("sailcheck.toml", config).write("a.txt", "192.0.2.0/24").write("b.txt", "198.51.100.0/25");
    let run = folder.run("compile --config sailcheck.toml --out sailcheck.bundle --now 2026-12-01T10:00:00Z");
    assert_eq!(run.status, 0, "{run:?}");
    folder
}

fn line_at(time: &str, address: &str, path: &str, user_agent: &str) -> String {
    format!("{address} - - [{time} +0000] \"GET {path} HTTP/1.1\" 200 5 \"-\" \"{user_agent}\"\n")
}

fn line(address: &str, user_agent: &str) -> String {
    line_at("01/Dec/2026:10:00:00", address, "/", user_agent)
}

fn audit(log: impl AsRef<[u8]>, options: &str) -> Run {
    let args: Vec<_> = "audit -".split(' ').chain(options.split_whitespace()).collect();
    site().run_with(&args, log.as_ref())
}

fn report(log: impl AsRef<[u8]>) -> Value {
    audit(log, "--format json").json()
}

fn warnings(report: &Value) -> Vec<&str> {
    let warnings = report["warnings"].as_array().unwrap();
    assert!(
        warnings.iter().all(|warning| warning["advice"][0]["text"].is_string()),
        "a warning has no step: {warnings:?}"
    );
    warnings.iter().map(|warning| warning["code"].as_str().unwrap()).collect()
}

/// That many requests, each from an address of its own.
fn visitors(count: usize, user_agent: &str) -> String {
    (0..count).map(|number| line(&format!("2001:db8:{number:x}::1"), user_agent)).collect()
}

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn varied_log() -> String {
    [
        line(IN, "ExampleBot/1.0").repeat(3),
        line(OUT, "ExampleBot/1.0").repeat(2),
        line("2001:db8:1:2::3", "ExampleBot/1.0"),
        line_at("01/Dec/2026:10:02:30", "203.0.113.200", "/robots.txt?x", "ExampleBot/1.0"),
        line(OUT, "SeoTool (compatible; ExampleBot 2.1)"),
        line("198.51.100.7", "Reader/1.0 (like ExampleBot; +https://reader.example/about)"),
        line(OUT, "OtherBot/2"),
        line(IN, BROWSER),
        line(OUT, "Mozilla/5.0 (compatible; NewBot/1.0; +http://New.example/bot)").repeat(2),
        line(OUT, "Mozilla/5.0 (compatible; NewBot/1.1; +http://new.example/bot)"),
        line(OUT, "GPTBot/1.2"),
    ]
    .concat()
}
