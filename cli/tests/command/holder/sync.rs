use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::server::Ending;
use super::*;

#[test]
fn a_second_sync_asks_nobody_and_renews_nothing() {
    let world = World::new();
    let first = world.at(0, "sync --config sailcheck.toml --state sailcheck.db --out sailcheck.bundle");
    assert_ends(&first, 0, "Asked 2 of 2 sources; in force: 2.");
    let bundle = world.read("sailcheck.bundle");
    assert_ends(&world.at(1799, "sync"), 0, "Asked 0 of 2");
    assert_eq!((world.asked(DOCUMENT), world.asked(LIST)), (1, 1));
    assert_eq!(world.read("sailcheck.bundle"), bundle);
    assert_eq!(world.outcome(3599, "ExampleBot", "192.0.2.1"), "confirmed");
    assert_eq!(world.outcome(3600, "ExampleBot", "192.0.2.1"), "indeterminate");

    assert_ends(&world.at(2000, "compile --state sailcheck.db --out other.bundle"), 0, "Wrote other.bundle");
    assert_eq!(world.read("other.bundle"), bundle);
    let report = world.at(2000, "sync --format json").json();
    assert_eq!((&report["ok"], &report["fetched"]), (&json!(true), &json!([DOCUMENT])));
    assert_eq!(report["sources"][0]["expires"], time(5600).to_string());
}

#[test]
fn a_bad_answer_fails_its_source_alone_and_the_held_copy_stays() {
    let challenge = "<!DOCTYPE html><html><title>Just a moment...</title></html>";
    let answers = [
        (Reply::ok(""), "content"),
        (Reply::ok(r#"{"prefixes": []}"#), "content"),
        (Reply::html(challenge), "content"),
        (Reply::status(403), "http"),
        (Reply::ok(list(200)).ending(Ending::CutAt(list(150).len())), "network"),
        (Reply::ok(vec![b'\n'; (4 << 20) + 1]).gzipped(), "content"),
        (Reply::redirect(302, "http://[3000::1]/list.txt"), "policy"),
    ];
    for (reply, kind) in answers {
        let world = World::new();
        world.at(0, "sync");
        world.server.serve(LIST, reply).serve(DOCUMENT, Reply::ok(document("203.0.113.0/24", 3600)));
        assert_ends(&world.at(DAY, "sync"), 1, &format!("[{kind}]; the copy is in force until 2026-12-08T00:00:00Z"));
        let status = world.status(DAY, LIST);
        assert_eq!((&status["state"], &status["failure"]["kind"]), (&json!("FAILED"), &json!(kind)));
        assert_eq!(status["lastSuccess"], time(0).to_string());
        assert_eq!(world.outcome(DAY, "ListedBot", "198.51.100.199"), "confirmed");
        assert_eq!(world.outcome(DAY, "ExampleBot", "203.0.113.1"), "confirmed");
        assert_ends(&world.at(DAY, "status"), 0, &format!("1 {kind}"));
    }
}

#[test]
fn a_list_that_moves_is_followed_and_one_that_is_gone_is_kept_until_it_expires() {
    let (world, moved) = (World::new(), "https://[3000::1]/moved.txt");
    world.server.serve(LIST, Reply::redirect(301, "/moved.txt")).serve(moved, Reply::ok(list(9)));
    assert_ends(&world.at(0, "sync"), 0, &format!("{LIST}: redirects to {moved}"));
    assert_ends(&world.at(0, "status"), 0, &format!("{LIST} leads to {moved}"));
    world.server.serve(LIST, Reply::status(404));
    assert_ends(&world.at(7 * DAY - 1, "sync"), 1, "the status is 404");
    assert_eq!(world.outcome(7 * DAY - 1, "ListedBot", "198.51.100.1"), "confirmed");
    assert_eq!(world.outcome(7 * DAY, "ListedBot", "198.51.100.1"), "indeterminate");

    // The crawler has moved to a new range meanwhile.
    assert_eq!(world.outcome(8 * DAY, "ListedBot", "198.51.100.99"), "indeterminate");
    world.server.serve(LIST, Reply::ok(list(100)));
    assert_ends(&world.at(8 * DAY, "sync"), 0, "in force: 2");
    assert_eq!(world.outcome(8 * DAY, "ListedBot", "198.51.100.99"), "confirmed");
}

#[test]
fn a_list_that_is_held_back_refutes_nothing_until_it_has_stood_for_a_day_or_is_accepted() {
    for (at, line) in [(2 * DAY, "sync".into()), (DAY + 3601, format!("sync --accept {LIST}"))] {
        let world = World::new();
        world.at(0, "sync");
        assert_eq!(world.outcome(0, "ListedBot", "203.0.113.1"), "refuted");
        world.server.serve(LIST, Reply::ok(list(20)));
        assert_ends(
            &world.at(DAY, "sync"),
            1,
            "until 2026-12-03T00:00:00Z or `sync --accept`, because it keeps only 10%",
        );
        assert_ends(&world.at(DAY + 3600, "sync"), 1, "held back");
        assert_eq!((world.asked(LIST), &world.status(DAY + 3600, LIST)["doubted"]), (3, &json!(true)));
        assert_eq!(world.outcome(DAY, "ListedBot", "198.51.100.199"), "confirmed");
        assert_ne!(world.outcome(DAY, "ListedBot", "203.0.113.1"), "refuted");
        assert_ends(&world.at(at, &line), 0, "Wrote");
        assert_eq!(world.outcome(at, "ListedBot", "198.51.100.199"), "refuted");
    }
}

#[test]
fn accepting_what_is_not_held_back_changes_nothing() {
    let world = World::new();
    world.at(0, "sync");
    assert_ends(&world.at(1, &format!("sync --accept {LIST}")), 0, "there is nothing to accept");
    assert_ends(&world.at(1, &format!("sync --accept {LIST}x")), 2, "has no such source");
    assert_eq!(world.asked(LIST), 1);
}

#[test]
fn a_document_that_arrives_expired_displaces_no_copy() {
    let world = World::new();
    world.at(0, "sync");
    world.server.serve(DOCUMENT, Reply::ok(document("203.0.113.0/24", 0)));
    assert_ends(&world.at(2000, "sync --out new.bundle"), 1, "had already expired");
    assert_eq!(world.read("new.bundle"), world.read("sailcheck.bundle"));
}

#[test]
fn a_list_of_proxies_is_refreshed_like_any_other() {
    let (world, proxies) = (World::new(), "https://[3000::1]/proxies.txt");
    world.configure(&format!(
        "policy.proxies = ['{proxies}']
         lists = [{{ origin = '{ORIGIN}', services = ['ListedBot'], urls = ['{LIST}'], exhaustive = true }}]"
    ));
    let days = [(0, "203.0.113.0/25", "refuted"), (DAY, "203.0.113.0/24", "indeterminate")];
    for (at, body, outcome) in days {
        world.server.serve(proxies, Reply::ok(body));
        assert_ends(&world.at(at, "sync"), 0, "Asked 2 of 2");
        assert_eq!(world.outcome(at, "ListedBot", "203.0.113.1"), "indeterminate");
        assert_eq!(world.outcome(at, "ListedBot", "203.0.113.200"), outcome);
    }
}

#[test]
fn a_failed_source_is_left_alone_as_it_asked_unless_the_operator_insists() {
    let world = World::new();
    world.server.serve(DOCUMENT, Reply::status(429).header("Retry-After", "900"));
    assert_ends(&world.at(0, "sync"), 1, "no copy is held");
    assert_eq!(world.outcome(0, "ListedBot", "198.51.100.1"), "confirmed");
    assert_ends(&world.at(899, "sync"), 1, "the status is 429");
    assert_eq!(world.asked(DOCUMENT), 1);
    world.server.serve(DOCUMENT, Reply::ok(document("192.0.2.0/24", 3600)));
    assert_ends(&world.at(899, "sync --retry"), 0, "Asked 1 of 2");
}

#[test]
fn a_slow_source_delays_no_other_and_a_stopped_sync_gives_its_job_back() {
    let (world, answers) = (World::new(), Arc::new(AtomicBool::new(false)));
    let gate = answers.clone();
    world.server.serve_with(DOCUMENT, move |_| {
        until(|| gate.load(Ordering::SeqCst));
        Reply::ok(document("192.0.2.0/24", 3600))
    });
    let mut sync = world.spawn(&format!("sync --now {}", time(0)));
    until(|| world.asked(LIST) + world.asked(DOCUMENT) == 2 && world.status(0, LIST)["state"] == "NORMAL");
    assert_eq!(world.status(0, DOCUMENT)["state"], "PENDING");
    assert_eq!(sync.terminate(), Some(2));
    assert_eq!(world.status(0, DOCUMENT)["state"], "TODO");
    answers.store(true, Ordering::SeqCst);
    assert_ends(&world.at(1, "sync"), 0, "Asked 1 of 2");
}

#[test]
fn a_strangers_text_stays_text() {
    let world = World::new();
    world.server.serve(LIST, Reply::ok("198.51.100.1\n\u{1b}]owned\u{7}\u{9b}2J\u{202e}\n"));
    for run in [world.at(0, "sync"), world.at(0, "status")] {
        let text = run.stdout + &run.stderr;
        assert!(text.contains("owned") && !text.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']), "{text:?}");
    }
}
