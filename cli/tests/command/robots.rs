//! `sailcheck robots`, and holding crawlers to the file.

use crate::support::Folder;

const SITE: &str = "
    policy.mode = 'enforce'
    catalogue.names = ['Googlebot', 'GPTBot', 'Slackbot']
    rules = [{ name = 'no-training', categories = ['ai-training'], action = 'reject' }]
";

const FILE: &str = "User-agent: *\nDisallow: /wp-admin/\n";

#[test]
fn check_fails_until_update_has_run() {
    let folder = Folder::new();
    folder.write("sailcheck.toml", SITE).write("robots.txt", FILE);
    let run = folder.run("robots --check robots.txt");
    assert!(run.status == 1 && run.stdout.contains("\n+User-agent: GPTBot\n"), "{run:?}");
    assert_eq!(folder.read("robots.txt"), FILE.as_bytes());

    let piped = folder.run_with(&["robots", "--update", "-"], FILE.as_bytes()).stdout;
    for said in ["now matches", "already"] {
        let run = folder.run("robots --update robots.txt");
        assert!(run.status == 0 && run.stderr.contains(said), "{run:?}");
        assert_eq!(folder.read("robots.txt"), piped.as_bytes());
    }
    let run = folder.run("robots --check robots.txt");
    assert_eq!((run.status, run.stdout.as_str()), (0, ""));
    assert!(folder.run("robots --update new.txt").stderr.contains("was created"));
}

#[test]
fn compile_warns_of_an_enforced_block_that_the_rules_have_outgrown() {
    let folder = Folder::new();
    let site = format!("{SITE}robots = [{{ file = 'robots.txt' }}]");
    let warns = || folder.run("compile").stderr.contains("block in robots.txt does not match the rules");
    folder.write("sailcheck.toml", &site).write("robots.txt", FILE);
    assert!(!warns(), "a file needs no block");
    folder.run("robots --update robots.txt");
    assert!(!warns());
    folder.write("sailcheck.toml", site.replace("action", "except = ['GPTBot'], action"));
    assert!(warns());
}

#[test]
fn check_and_audit_warn_until_a_changed_configuration_is_compiled() {
    let folder = Folder::new();
    folder.write("sailcheck.toml", SITE).write("access.log", "").run("compile");
    let warns = |line| folder.run(line).stderr.contains("sailcheck.toml is newer than sailcheck.bundle");
    let warnings = || ["check --ip 9.9.9.9 --user-agent GPTBot --no-dns", "audit access.log --no-dns"].map(warns);
    let bundle = std::fs::File::options().write(true).open(folder.path("sailcheck.bundle")).unwrap();
    bundle.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(warnings(), [true, true]);
    folder.run("compile");
    assert_eq!(warnings(), [false, false]);
}

#[test]
#[cfg(unix)]
fn update_replaces_the_file_whole_and_keeps_its_mode_and_its_link() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};

    let folder = Folder::new();
    folder.write("sailcheck.toml", SITE).write("real.txt", FILE);
    fs::set_permissions(folder.path("real.txt"), Permissions::from_mode(0o640)).unwrap();
    symlink("real.txt", folder.path("robots.txt")).unwrap();
    let before = fs::metadata(folder.path("real.txt")).unwrap();
    assert_eq!(folder.run("robots --update robots.txt").status, 0);
    let after = fs::metadata(folder.path("real.txt")).unwrap();
    assert!(after.ino() != before.ino() && after.len() > before.len() && folder.path("robots.txt").is_symlink());
    assert_eq!(after.mode() & 0o777, 0o640);
}

#[test]
fn a_page_is_reported_and_left_as_it_is() {
    let folder = Folder::new();
    folder.write("sailcheck.toml", SITE).write("robots.txt", "<html>");
    let run = folder.run("robots --update robots.txt");
    assert!(run.status == 1 && run.stderr.contains("HTML page"), "{run:?}");
    assert_eq!(folder.read("robots.txt"), b"<html>");
}

#[test]
fn rules_with_hosts_need_a_host() {
    let folder = Folder::new();
    folder.write("sailcheck.toml", SITE.replace("action", "hosts = ['a.example'], action"));
    let run = folder.run("robots");
    assert!(run.status == 2 && run.stderr.contains("--host"), "{run:?}");
    assert!(folder.run("robots --host a.example").stdout.contains("GPTBot"));
    assert_eq!(folder.run("robots --host b.example").stdout, "");
}

#[test]
fn check_shows_the_group_and_the_line_that_decided() {
    let folder = Folder::new();
    folder.write("sailcheck.toml", format!("{SITE}robots = [{{ hosts = ['a.example'], file = 'robots.txt' }}]"));
    folder.write("robots.txt", format!("{FILE}Allow: /wp-admin/ajax # for themes\n"));
    assert_eq!(folder.run("compile").status, 0);
    let check = |rest: &str| folder.run(&format!("check --no-dns --ip 8.8.8.8 --user-agent {rest}"));
    for (request, sentence) in [
        (
            "Googlebot --url https://a.example/wp-admin/",
            "disallows it, by line 2 in the group for *: Disallow: /wp-admin/\n",
        ),
        (
            "Googlebot --url https://a.example/wp-admin/ajax",
            "allows it, by line 3 in the group for *: Allow: /wp-admin/ajax\n",
        ),
        ("Googlebot --url https://a.example/", "no line in the group for * forbids it"),
        ("Slackbot --url https://a.example/wp-admin/", "no group applies to this crawler"),
        ("Googlebot --url https://b.example/wp-admin/", "No robots.txt is in force for this host"),
    ] {
        let run = check(request);
        assert!(run.stdout.contains(sentence), "{run:?}");
    }
    let line = serde_json::json!({ "number": 2, "text": "Disallow: /wp-admin/" });
    let found = check("Googlebot --url https://a.example/wp-admin/ --format json").json();
    assert_eq!(found["robots"], serde_json::json!({ "disallowed": true, "group": "*", "line": line }));
}
