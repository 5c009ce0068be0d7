//! A state file that cannot be used gives a clear message, and loses nothing.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;

use super::*;

fn synced() -> World {
    let world = World::new();
    assert_ends(&world.at(0, "sync"), 0, "Wrote");
    world
}

#[track_caller]
fn assert_refused(world: &World, message: &str) {
    let files = || [world.read("sailcheck.db"), world.read("sailcheck.bundle")];
    let before = files();
    for line in ["sync", "status", "compile --state sailcheck.db", "serve --listen 0"] {
        let run = world.at(86_400, line);
        assert_ends(&run, 2, message);
        assert_ends(&run, 2, "sailcheck.db");
    }
    assert!(files() == before);
    assert_eq!(world.server.requests().len(), 2);
}

#[test]
fn a_newer_file_is_refused() {
    let world = synced();
    world.database().pragma_update(None, "user_version", 1000).unwrap();
    assert_refused(&world, "has version 1000, from a newer sailcheck");
}

#[test]
fn a_damaged_file_is_refused() {
    let world = synced();
    let sound = world.read("sailcheck.db");
    let overwritten = [&sound[..4096], &vec![0xa5; 4096], &sound[8192..]].concat();
    for damaged in [&overwritten, &sound[..sound.len() / 2], &sound[1..], b"mode = 'observe'\n"] {
        world.write("sailcheck.db", damaged);
        assert_refused(&world, "is damaged");
    }
}

#[test]
fn another_programs_database_is_refused() {
    let world = synced();
    fs::remove_file(world.path("sailcheck.db")).unwrap();
    world.database().execute("CREATE TABLE customers (name)", []).unwrap();
    assert_refused(&world, "another program's database");
}

#[test]
fn a_lock_is_waited_for_but_not_for_ever() {
    let world = synced();
    let other = world.database();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_ends(&world.at(86_400, "sync"), 2, "another process has kept it locked for 30s");
    assert_eq!(world.server.requests().len(), 2);

    let mut waiting = world.spawn(&format!("sync --now {}", time(86_400)));
    std::thread::sleep(Duration::from_secs(2));
    other.execute_batch("COMMIT").unwrap();
    assert!(waiting.0.wait().unwrap().success());
    assert_eq!(world.outcome(86_400, "ExampleBot", "192.0.2.1"), "confirmed");
}

#[test]
fn a_damaged_record_is_rebuilt_from_its_copy() {
    let world = synced();
    world.database().execute("UPDATE sources SET record = '{'", []).unwrap();
    assert_ends(&world.at(60, "sync"), 0, "Asked 0 of 2 sources; in force: 2.");
}

#[test]
fn a_missing_file_is_made_only_by_a_command_that_fetches() {
    let world = World::new();
    assert_ends(&world.at(0, "status"), 2, "cannot read the state file sailcheck.db");
    assert_ends(&world.at(0, "compile --state sailcheck.db"), 2, "cannot read the state file sailcheck.db");
    assert_ends(&world.at(0, "sync --state nowhere/sailcheck.db"), 2, "its folder is missing");
    assert!(!world.path("sailcheck.db").exists() && !world.path("sailcheck.bundle").exists());
}

#[test]
fn a_read_only_folder_can_be_read_and_nothing_is_fetched_into_it() {
    let world = synced();
    // Root may write anywhere, so the command then runs as another user, from where that user can reach it.
    fs::copy(env!("CARGO_BIN_EXE_sailcheck"), world.path("sailcheck")).unwrap();
    let is_root = fs::metadata(world.path("sailcheck")).unwrap().uid() == 0;
    let set_mode = |name, mode| fs::set_permissions(world.path(name), Permissions::from_mode(mode)).unwrap();
    let run = |line: &str| {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("./sailcheck {line} --now {}", time(2000))]).current_dir(world.path(""));
        finish(if is_root { command.uid(65_534) } else { &mut command })
    };
    let before = world.read("sailcheck.db");
    set_mode("sailcheck.toml", 0o444);
    set_mode("", 0o555);
    let runs = [0o666, 0o444].map(|mode| {
        set_mode("sailcheck.db", mode);
        ["sync", "status", "compile --state sailcheck.db --out /dev/null"].map(run)
    });
    set_mode("", 0o755);
    for [sync, status, compile] in runs {
        assert_ends(&sync, 2, "cannot write the state file sailcheck.db: it or its folder is read-only");
        assert_ends(&status, 0, "In force: 2 of 2");
        assert_ends(&compile, 0, "is valid");
    }
    assert!(world.read("sailcheck.db") == before);
    assert_eq!(world.server.requests().len(), 2);
}

#[test]
fn a_file_that_cannot_grow_keeps_the_held_copy() {
    let world = synced();
    let bundle = world.read("sailcheck.bundle");
    world.server.serve(DOCUMENT, Reply::ok(document("203.0.113.0/24", 3600) + &"\n".repeat(500_000)));
    let run = finish(&mut world.limited("-f 400", &format!("sync --now {}", time(2000))));
    assert_ends(&run, 2, "check the disk, its free space and any quota");
    assert_eq!(world.read("sailcheck.bundle"), bundle);
    assert_ends(&world.at(2000, "compile --state sailcheck.db"), 0, "Wrote");
    assert_eq!(world.read("sailcheck.bundle"), bundle);
}
