//! The site's robots.txt as a source.

use sailcheck_core::Bundle;

use super::serve::Serving;
use super::*;

const ROBOTS: &str = "https://[3000::1]/robots.txt";
const CLOSED: &str = "User-agent: *\nDisallow: /private/\n";

fn with_robots(key: &str) -> World {
    let world = World::new();
    world.server.serve(ROBOTS, Reply::ok(CLOSED));
    world.configure(&format!(
        "policy.mode = 'enforce'
         names = [{{ origin = '{ORIGIN}', services = ['ExampleBot'] }}]
         robots = [{{ {key} }}]
         rules = [{{ name = 'obey', robots_txt = 'disallowed', action = 'reject' }}]"
    ));
    world
}

fn is_rejected(world: &World, seconds: i64) -> bool {
    let line = "check --ip 192.0.2.1 --user-agent ExampleBot --path /private/a --format json";
    world.at(seconds, line).json()["action"] == "reject"
}

#[test]
fn it_is_fetched_hourly_and_a_404_is_an_empty_file() {
    let world = with_robots(&format!("url = '{ROBOTS}'"));
    assert_ends(&world.at(0, "sync"), 0, "in force: 1");
    assert!(is_rejected(&world, 0));
    assert_ends(&world.at(3299, "sync"), 0, "Asked 0 of 1");
    world.server.serve(ROBOTS, Reply::status(404));
    assert_ends(&world.at(3600, "sync"), 0, "Asked 1 of 1 source; in force: 1");
    assert!(!is_rejected(&world, 3600));
}

#[test]
fn a_failure_keeps_the_copy_for_its_day_even_without_the_state_file() {
    let world = with_robots(&format!("url = '{ROBOTS}'"));
    world.at(0, "sync");
    world.server.serve(ROBOTS, Reply::ok("<!doctype html><title>Just a moment</title>"));
    assert_ends(&world.at(3600, "sync"), 1, "HTML page");
    world.server.serve(ROBOTS, Reply::status(403));
    assert_ends(&world.at(7200, "sync --state other.db"), 1, "403");
    assert_eq!([DAY - 1, DAY].map(|seconds| is_rejected(&world, seconds)), [true, false]);
}

#[test]
fn a_file_never_expires_and_serve_follows_its_changes() {
    let world = with_robots("file = 'public/robots.txt'");
    world.write("public/robots.txt", CLOSED);
    assert!(!world.at(0, "sync").stderr.contains("warning"));
    assert!(is_rejected(&world, 1000 * DAY));

    let serving = Serving::start(&world, 0);
    let is_closed = || {
        let bundle = Bundle::load(&serving.ask("GET /bundle", "").body).ok()?;
        Some(bundle.robots(b"", time(0))?.crawler("ExampleBot", "").ruling(b"/private/a").disallowed)
    };
    until(|| is_closed() == Some(true));
    world.write("public/robots.txt", "");
    until(|| is_closed() == Some(false));
}
