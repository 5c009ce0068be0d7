//! What `compile` and `sync` make of the bundle that is there.

use std::fs;

use super::*;

/// `ListedBot` is fetched, and `FiledBot` is in a.txt.
pub fn with_file(policy: &str, received: i64) -> String {
    format!(
        "{policy}
         [[lists]]\norigin = '{ORIGIN}'\nservices = ['ListedBot']\nurls = ['{LIST}']\nexhaustive = true
         [[lists]]\norigin = 'example.org'\nservices = ['FiledBot']\nfiles = ['a.txt']\nreceived = {}\nexhaustive = true",
        time(received)
    )
}

fn action(world: &World, name: &str) -> Value {
    let line = format!("check --bundle sailcheck.bundle --ip 203.0.113.1 --user-agent {name} --format json");
    world.at(0, &line).json()["action"].clone()
}

#[test]
fn plain_compile_reads_the_state_and_without_it_keeps_what_is_in_force() {
    let world = World::new();
    world.at(0, "sync");
    assert_ends(&world.at(0, "compile --out new.bundle"), 0, "Wrote");
    assert_eq!(world.read("new.bundle"), world.read("sailcheck.bundle"));

    fs::remove_file(world.path("sailcheck.db")).unwrap();
    world.write("a.txt", "192.0.2.0/24");
    world.configure(&with_file("policy.mode = 'enforce'", 0));
    assert_ends(&world.at(60, "compile"), 0, &format!("no usable copy of {LIST}, so the bundle keeps"));
    assert_eq!(action(&world, "ListedBot"), "reject");
    assert_eq!(world.outcome(7 * DAY - 1, "ListedBot", "198.51.100.1"), "confirmed");
    assert_eq!(world.outcome(7 * DAY, "ListedBot", "198.51.100.1"), "indeterminate");
    assert_eq!(world.outcome(60, "ExampleBot", "192.0.2.1"), "no-claim");
}

#[test]
fn sync_keeps_a_source_that_it_lacks_and_holds_up_no_policy() {
    let world = World::new();
    world.write("a.txt", "192.0.2.0/24");
    world.configure(&with_file("", 0));
    assert_ends(&world.at(0, "sync"), 0, "Wrote");

    fs::remove_file(world.path("sailcheck.db")).unwrap();
    world.server.serve(LIST, Reply::status(503));
    world.write("a.txt", "192.0.2.0/33");
    world.configure(&with_file("policy.mode = 'enforce'", DAY));
    assert_ends(&world.at(DAY, "sync"), 1, "a.txt:1:");
    assert_eq!([action(&world, "ListedBot"), action(&world, "FiledBot")], ["reject", "reject"]);
    assert_eq!(world.outcome(7 * DAY - 1, "FiledBot", "192.0.2.1"), "confirmed");
    assert_eq!(world.outcome(7 * DAY, "FiledBot", "192.0.2.1"), "indeterminate");
}

#[test]
fn an_emptied_configuration_replaces_no_bundle() {
    let world = World::new();
    world.at(0, "sync");
    let bundle = world.read("sailcheck.bundle");
    world.write("sailcheck.toml", "");
    for command in ["compile", "sync"] {
        assert_ends(&world.at(0, command), 1, "names no crawler, so sailcheck.bundle was not changed");
    }
    assert_eq!(world.read("sailcheck.bundle"), bundle);
}

#[test]
fn the_bundle_never_replaces_an_input() {
    let world = World::new();
    world.write("a.txt", "192.0.2.0/24");
    world.configure(&with_file("", 0));
    std::os::unix::fs::symlink("a.txt", world.path("link")).unwrap();
    for command in ["compile", "sync"] {
        for out in ["./sailcheck.db", "sailcheck.toml", "a.txt", "link"] {
            assert_ends(&world.at(0, &format!("{command} --out {out}")), 2, "which is an input");
        }
    }
    assert_eq!(world.read("a.txt"), b"192.0.2.0/24");
}

#[test]
fn a_sound_catalogue_is_checked_in_two_lines_and_synced_in_a_few() {
    let world = World::new();
    world.write("sailcheck.toml", "catalogue.categories = ['all']");
    let run = world.at(0, "compile --out /dev/null");
    assert_ends(&run, 0, "sailcheck.toml is valid");
    assert_eq!((run.stdout.as_str(), run.stderr.lines().count()), ("", 2), "{run:?}");

    // The catalogue's own hosts would need a resolver.
    let urls: Vec<_> = (0..60).map(|number| format!("{ORIGIN}/{number}.txt")).collect();
    world.configure(&format!("lists = [{{ origin = '{ORIGIN}', services = ['Bot'], urls = {urls:?} }}]"));
    world.server.serve_all(|_| Reply::status(503));
    let run = world.at(0, "sync");
    assert_ends(&run, 1, "and 55 more, which `sailcheck status` shows");
    assert!(run.stderr.lines().count() < 10, "{run:?}");
    assert_ends(&run, 1, "60 sources failed. These crawlers cannot be verified yet by their lists: Bot. To try again");

    world.server.refuse_tunnels();
    let run = world.at(0, "sync --retry");
    assert_ends(&run, 1, "no source could be reached. Check the network");
    assert_eq!(run.stderr.lines().filter(|line| !line.starts_with("Wrote ")).count(), 1, "{run:?}");
}
