//! A folder with nothing in it but a log.

use super::*;

#[test]
fn without_a_bundle_the_catalogue_counts_and_nothing_is_fetched() {
    let folder = Folder::new();
    folder.write("access.log", line("66.249.66.1", "Googlebot/2.1") + &line("8.8.4.4", "GPTBot/1.2"));
    let run = folder.run("audit access.log --format json");
    let report = run.json();
    assert_eq!((run.status, warnings(&report), &report["dns"]), (0, vec!["no-bundle"], &Value::Null));
    assert_eq!([&report["categories"][0]["category"], &report["categories"][1]["category"]], ["ai-training", "search"]);
    assert_eq!(report["warnings"][0]["advice"][0]["command"], "sailcheck init && sailcheck sync");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);

    assert_eq!(folder.run("init").status, 0);
    let report = folder.run("audit access.log --format json").json();
    assert_eq!(report["warnings"][0]["advice"][0]["command"], "sailcheck sync");
}

#[test]
fn every_other_missing_file_names_the_command_that_makes_it() {
    for (command, maker) in [
        ("audit - --bundle sailcheck.bundle", "`sailcheck sync`"),
        ("check --ip 8.8.8.8 --user-agent x", "`sailcheck sync`"),
        ("sync", "`sailcheck init`"),
        ("robots", "`sailcheck init`"),
        ("status", "`sailcheck sync`"),
    ] {
        let run = Folder::new().run(command);
        assert!(run.status == 2 && run.stderr.contains(maker), "{run:?}");
    }
}
