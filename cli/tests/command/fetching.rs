//! The built command with its own dialer and roots.
//!
//! Every run is configured with the test's own proxy on loopback, which leads only to itself. The URLs
//! have an address that is public by the draft's test and allocated to nobody, so no name is looked up.

use sailcheck_test_support::server;

use crate::support::{Folder, Run};
use serde_json::{Value, json};
use server::{Ending, Framing, Reply, Server, gzip};

const PAGE: &str = "https://[3000::1]/bot";

struct Site {
    server: Server,
    folder: Folder,
}

impl Site {
    fn new() -> Self {
        let (server, folder) = (Server::start(), Folder::new());
        folder.write("sailcheck.toml", format!("[fetch]\nproxy = \"http://{}\"\n", server.address()));
        folder.write("root.pem", server.root_pem());
        Self { server, folder }
    }

    fn run(&self, line: &str) -> Run {
        let args: Vec<&str> = line.split(' ').chain(["--config", "sailcheck.toml"]).collect();
        let mut command = self.folder.command(&args);
        let output = command.env("SSL_CERT_FILE", "root.pem").env_remove("SSL_CERT_DIR").output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().unwrap(), stdout, stderr }
    }
}

#[test]
fn snapshot_prints_a_line_for_each_page_and_exits_with_1_if_one_failed() {
    let site = Site::new();
    site.server.serve(PAGE, Reply::html("<title>ExampleBot</title>"));
    let run = site.run(&format!("snapshot {PAGE} --state state.db --format text"));
    assert_eq!((run.status, run.stdout), (0, format!("{PAGE}\n  Title          ExampleBot\n  Links to SAIL  no\n\n")));

    let run = site.run(&format!("snapshot {PAGE}/gone {PAGE} --state state.db"));
    let records: Vec<Value> = run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((run.status, records.len(), run.stderr.as_str()), (1, 2, ""));
    let failure = json!({"kind": "http", "message": "https://[3000::1]/bot/gone: the status is 404, not 200"});
    assert_eq!((&records[0]["state"], &records[0]["failure"]), (&json!("FAILED"), &failure));
    assert_eq!((&records[1]["state"], &records[1]["title"]), (&json!("NORMAL"), &json!("ExampleBot")));
    assert_eq!(site.server.tunnels(), ["[3000::1]:443"; 3]);
}

#[test]
fn the_roots_are_those_of_ssl_cert_file() {
    let site = Site::new();
    site.server.serve(PAGE, Reply::html(""));
    for (roots, words) in [(Server::start().root_pem(), "invalid peer certificate"), (String::new(), "SSL_CERT_FILE")] {
        site.folder.write("root.pem", roots);
        let failure = site.run(&format!("snapshot {PAGE} --state state.db")).json()["failure"].take();
        assert!(failure["kind"] == "network" && failure["message"].as_str().unwrap().contains(words), "{failure}");
    }
    assert_eq!(site.server.requests().len(), 0);
}

#[test]
fn probe_exits_with_1_on_an_error_and_with_0_on_warnings() {
    let site = Site::new();
    let document = "schema = 'draft-kelley-webbotauth-sail-00'\nmodified = 2026-09-02T14:00:00Z\nexpires_after = 3600\n\
                    services = [{ name = 'ExampleBot', exhaustive = true, ipv4_prefixes = ['192.0.2.0/24'] }]";
    site.server.serve("https://[3000::1]/.well-known/sail", Reply::ok(document));
    let run = site.run("probe https://[3000::1] --format json");
    assert_eq!((run.status, &run.json()["passed"]), (1, &json!(false)));
    assert_eq!(run.json()["diagnostics"][0]["line"], 4);

    let run = site.run("probe https://[3000::1] --example --user-agent ExampleBot/1.0 --format json");
    assert_eq!((run.status, &run.json()["passed"]), (0, &json!(true)));
    assert_eq!(
        run.json()["findings"][6],
        json!({"check": "claim", "result": "pass", "message": "the User-Agent claims `ExampleBot`", "remedy": null, "section": "6"})
    );
    assert_eq!(site.run("probe https://[3000::1] --example --deny-warnings").status, 1);
    assert_eq!(site.run("probe http://[3000::1]").status, 2);
}

#[test]
fn discover_reads_a_file_and_names_one_that_it_cannot_read() {
    let site = Site::new();
    site.folder.write("agents.txt", "curl/8.0\r\n\r\nBot (+https://[3000::1]/)\r\n").write("wide.txt", b"\xff\xfeB\0");
    let run = site.run("discover agents.txt --state state.db");
    assert_eq!((run.status, run.stdout.as_str()), (0, "Read 2 strings, and found 0 hosts and 0 documents.\n"));
    let run = site.run("discover wide.txt --state state.db");
    assert_eq!(
        (run.status, run.stderr.as_str()),
        (2, "error: cannot read wide.txt: it is in UTF-16; save it as UTF-8\n")
    );
    assert_eq!(site.server.tunnels().len(), 0);
}

/// The drip-fed body takes the whole time limit of a fetch.
#[test]
fn a_bad_transfer_ends_in_its_kind_of_failure_and_the_held_copy_stays() {
    const URL: &str = "https://[3000::1]/.well-known/sail";
    // Alone, the first part is valid too, and would refute the crawler.
    let first_part = "schema = 'draft-kelley-webbotauth-sail-00'\nmodified = 2026-09-02T14:00:00Z\n\
                      expires_after = 2592000\n[[services]]\nname = 'ExampleBot'\nexhaustive = true\n";
    let whole = Reply::ok(format!("{first_part}ipv4_prefixes = ['11.0.0.0/24']\n"));
    let site = Site::new();
    let pins = b"[[publishers]]\norigin = 'https://[3000::1]'\nservices = ['ExampleBot']\n";
    site.folder.write("sailcheck.toml", [&site.folder.read("sailcheck.toml")[..], pins].concat());
    let sync = |day: u32| site.run(&format!("sync --state state.db --out bundle --now 2026-12-{day:02}T00:00:00Z"));
    site.server.serve(URL, whole.clone());
    assert_eq!(sync(1).status, 0);
    let held = site.folder.read("bundle");

    let (ours, foreign) = (site.server.root_pem(), Server::start().root_pem());
    let bomb = Reply::ok(gzip(&vec![b'\n'; 1 << 20]).repeat(400)).header("Content-Encoding", "gzip");
    let cut = whole.clone().framing(Framing::Close).ending(Ending::CutAt(first_part.len()));
    let transfers = [
        (Reply::ok(first_part.to_owned() + &"\n".repeat(512 << 10)), &ours, "content", "larger than"),
        (bomb, &ours, "content", "larger than"),
        (Reply::ok(first_part).ending(Ending::Drip), &ours, "network", "timed out after 30 s"),
        (Reply::ok(first_part), &foreign, "network", "certificate"),
        (cut, &ours, "network", "cut short"),
    ];
    for (day, (reply, roots, kind, words)) in (3..).zip(transfers) {
        site.server.serve(URL, reply);
        site.folder.write("root.pem", roots);
        assert_eq!(sync(day).status, 1);
        let source = site.folder.run("status --state state.db --format json").json()["sources"][0].take();
        assert_eq!((&source["state"], &source["failure"]["kind"]), (&json!("FAILED"), &json!(kind)));
        assert!(source["failure"]["message"].as_str().unwrap().contains(words), "{source}");
        assert_eq!(site.folder.read("bundle"), held);
    }
}
