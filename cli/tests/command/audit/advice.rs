//! Each piece of advice, followed as it is printed. Those for servers and `discover` are followed in `tests/audit`.

use std::fs;
use std::path::Path;
use std::process::Command;

use sailcheck_test_support::dns::NO_RESOLVER;
use serde_json::json;

use super::*;

/// It has the keys that `init` writes, and nothing to fetch.
const STARTER: &str = r#"
example = true

[policy]
mode = "observe"
exempt_tokens = []
proxies = []

[catalogue]
names = []

[[lists]]
origin = "example.com"
services = ["ExampleBot"]
category = "ai-training"
files = ["a.txt"]
received = "mtime"
exhaustive = true
"#;

/// Runs a line in a shell, and gives what it prints.
fn shell(folder: &Folder, line: &str) -> String {
    let programs = Path::new(env!("CARGO_BIN_EXE_sailcheck")).parent().unwrap();
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", line]).current_dir(folder.path("")).env_clear();
    let output = shell.env("PATH", programs).env("SAILCHECK_RESOLVER", NO_RESOLVER).output().unwrap();
    assert!(output.status.success(), "{line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn site_with_log(log: &str) -> Folder {
    let folder = Folder::new();
    folder
        .write("sailcheck.toml", STARTER)
        .write("a.txt", "192.0.2.0/24")
        .write("log", log.replace("01/Dec/2026", "01/Dec/9999"));
    shell(&folder, "sailcheck sync");
    folder
}

fn report_of(folder: &Folder, command: &str) -> Value {
    serde_json::from_str(&shell(folder, &format!("{command} --format json"))).unwrap()
}

/// The advice of that code, which the text shows word for word.
fn advice(folder: &Folder, command: &str, code: &str) -> Value {
    let report = report_of(folder, command);
    let lists = report["warnings"].as_array().unwrap().iter().chain([&report]);
    let piece = lists.flat_map(|it| it["advice"].as_array().unwrap()).find(|piece| piece["code"] == code);
    let (piece, text) = (piece.unwrap_or_else(|| panic!("no {code} in {report}")), shell(folder, command));
    for typed in [&piece["setting"], &piece["command"]].into_iter().filter_map(Value::as_str).flat_map(str::lines) {
        assert!(text.contains(&format!("\n    {typed}\n")), "{text}");
    }
    piece.clone()
}

/// The report on a log, before and after the advice is followed.
fn follow(log: &str, code: &str) -> [Value; 2] {
    let folder = site_with_log(log);
    let (before, advice) = (report_of(&folder, "sailcheck audit log"), advice(&folder, "sailcheck audit log", code));
    let setting = advice["setting"].as_str().unwrap();
    let config = match advice["table"].as_str() {
        Some(table) => {
            let (above, below) = STARTER.split_once(&format!("[{table}]")).unwrap();
            let old = below.lines().find(|line| line.split(' ').next() == setting.split(' ').next()).unwrap();
            format!("{above}[{table}]{}", below.replacen(old, setting, 1))
        }
        None => format!("{STARTER}{setting}"),
    };
    shell(folder.write("sailcheck.toml", config), advice["command"].as_str().unwrap());
    [before, report_of(&folder, "sailcheck audit log")]
}

#[test]
fn each_setting_has_the_effect_that_it_promises() {
    let impostor = line(OUT, "SeoTool (compatible; ExampleBot)");
    let balanced = (line(OUT, BROWSER) + &line(OUT, "ExampleBot")).repeat(20);
    for (code, log, pointer, expected) in [
        ("names", line(OUT, "Bytespider"), "/services/0/requests", [Value::Null, json!(1)]),
        ("rule", line(IN, "ExampleBot"), "/rejected", [json!(0), json!(1)]),
        ("exempt", impostor.clone(), "/rejected", [json!(1), json!(0)]),
        ("enforce", impostor, "/advice/1/code", [json!("enforce"), Value::Null]),
        ("proxies", balanced, "/services/0/proxied", [json!(20), json!(0)]),
    ] {
        assert_eq!(
            follow(&log, code).map(|report| report.pointer(pointer).cloned().unwrap_or_default()),
            expected,
            "{code}"
        );
    }
}

#[test]
fn the_advised_hops_lead_to_the_client_whether_too_few_or_too_many_were_given() {
    let folder = site_with_log("");
    let behind_cdn = line("10.0.0.1", &format!("ExampleBot\" \"{IN}, 162.158.63.116"));
    for number in 0..5 {
        folder.write(&format!("it's here/access.log.{number}"), &behind_cdn);
    }
    fs::rename(folder.path("sailcheck.bundle"), folder.path("other bundle")).unwrap();
    let template = r#"'$remote_addr - - [$time_local] "$request" $status $body_bytes_sent "-" "$http_user_agent" "$http_x_forwarded_for"'"#;
    for options in ["", "--trusted-hops 1", "--trusted-hops 5", &format!("--log-format {template}")] {
        let advice = advice(&folder, &format!("sailcheck audit it*/* --bundle other* {options}"), "trusted-hops");
        let command = advice["command"].as_str().unwrap();
        assert!(command.ends_with(" --trusted-hops 2") && command.contains("access.log.'* "), "{command}");
        assert_eq!(report_of(&folder, command)["claims"]["confirmed"], 5, "{command}");
    }
}

#[test]
fn hops_are_not_advised_for_a_log_without_the_header() {
    let folder = site_with_log(&line(IN, "ExampleBot"));
    let too_many = "sailcheck audit log --trusted-hops 1";
    assert_eq!(report_of(&folder, too_many)["headline"], "--trusted-hops 1 is too high for this log.");
    assert_eq!(advice(&folder, too_many, "trusted-hops")["command"], "sailcheck audit log --resolver 127.0.0.1:0");
    assert!(!audit(line("10.0.0.1", "ExampleBot"), "").stdout.contains("--trusted-hops"));
}

#[test]
fn sync_is_advised_for_the_bundle_in_use() {
    let folder = site_with_log(&line(IN, "ExampleBot"));
    fs::rename(folder.path("sailcheck.bundle"), folder.path("other")).unwrap();
    let advice = advice(&folder, "sailcheck audit log --bundle other", "sync");
    shell(
        folder.write("a.txt", "192.0.2.0/24\n203.0.113.0/24").write("log", line(OUT, "ExampleBot")),
        advice["command"].as_str().unwrap(),
    );
    assert_eq!(report_of(&folder, "sailcheck audit log --bundle other")["claims"]["confirmed"], 1);
}
