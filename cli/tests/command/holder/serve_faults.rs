//! No fault of its files makes `serve` publish less than it had.

use std::fs;

use sailcheck_core::{Bundle, Outcome};

use super::serve::Serving;
use super::succession::with_file;
use super::*;

fn serving_file() -> (World, Serving) {
    let world = World::new();
    world.write("a.txt", "192.0.2.0/24");
    world.configure(&with_file("", 0));
    world.at(2000, "sync");
    let serving = Serving::start(&world, 2000);
    (world, serving)
}

impl Serving {
    fn until_fault(&self, part: &str, value: u8) {
        until(|| self.has_metric(&format!("sailcheck_fault{{part=\"{part}\"}} {value}")));
    }

    fn bundle(&self) -> Bundle {
        Bundle::load(&self.ask("GET /bundle", "").body).unwrap()
    }

    fn file_expires(&self) -> Option<Timestamp> {
        self.bundle().sources().find(|source| source.url() == "a.txt")?.expires()
    }
}

#[test]
fn a_file_that_is_missing_invalid_or_held_back_is_kept_unrenewed_and_holds_up_no_policy() {
    let versions = [(None, "refuted"), (Some("192.0.2.0/33"), "refuted"), (Some("192.0.2.0/28"), "doubted")];
    for (version, stands) in versions {
        let (world, serving) = serving_file();
        match version {
            Some(text) => _ = world.write("a.txt", text),
            None => fs::remove_file(world.path("a.txt")).unwrap(),
        }
        serving.until_fault("config", 1);
        world.configure(&with_file("names = [{ origin = 'example.net', services = ['NewBot'] }]", 2000));
        until(|| serving.bundle().services().count() == 3);
        assert_eq!(serving.file_expires(), Some(time(7 * DAY)), "{version:?}");
        assert_eq!(serving.outcome_of("FiledBot", "192.0.2.200"), Outcome::Confirmed);
        assert_eq!(serving.outcome_of("FiledBot", "203.0.113.1") == Outcome::Refuted, stands == "refuted");
        assert_eq!(serving.has_metric("sailcheck_source_doubted{url=\"a.txt\"} 1"), stands == "doubted");

        world.write("a.txt", "192.0.2.0/25\n");
        serving.until_fault("config", 0);
        assert_eq!(serving.file_expires(), Some(time(2000 + 7 * DAY)));
        assert_eq!(serving.outcome_of("FiledBot", "192.0.2.200"), Outcome::Refuted);
    }
}

#[test]
fn a_configuration_that_is_emptied_or_moves_a_list_to_no_file_waits() {
    let (world, serving) = serving_file();
    let bundle = world.read("sailcheck.bundle");
    world.write("sailcheck.toml", "");
    serving.until_fault("config", 1);
    assert_eq!(serving.ask("GET /bundle", "").body, bundle);
    world.configure(&with_file("", 0));
    serving.until_fault("config", 0);

    world.configure(&with_file("", 0).replace("a.txt", "b.txt"));
    serving.until_fault("config", 1);
    assert_eq!(serving.ask("GET /bundle", "").body, bundle);
    world.write("b.txt", "203.0.113.0/24");
    until(|| serving.outcome_of("FiledBot", "203.0.113.1") == Outcome::Confirmed);
}

#[test]
fn a_state_file_that_is_deleted_is_made_again_and_one_that_is_spoilt_holds_up_no_policy() {
    let (world, serving) = serving_file();
    world.server.serve(LIST, Reply::status(503));
    fs::remove_file(world.path("sailcheck.db")).unwrap();
    until(|| serving.has_metric("sailcheck_fetches_total 1"));
    assert_eq!(world.status(2000, LIST)["state"], "FAILED");
    assert_eq!(serving.outcome_of("ListedBot", "198.51.100.1"), Outcome::Confirmed);

    world.write("sailcheck.db", "spoilt ".repeat(1000));
    serving.until_fault("state", 1);
    world.configure(&with_file("names = [{ origin = 'example.net', services = ['NewBot'] }]", 0));
    until(|| serving.bundle().services().count() == 3);
    assert_eq!(serving.outcome_of("ListedBot", "198.51.100.1"), Outcome::Confirmed);

    world.server.serve(LIST, Reply::ok(list(250)));
    fs::remove_file(world.path("sailcheck.db")).unwrap();
    until(|| serving.outcome_of("ListedBot", "198.51.100.249") == Outcome::Confirmed);
    serving.until_fault("state", 0);
}
