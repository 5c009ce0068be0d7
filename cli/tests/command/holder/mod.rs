//! `sync`, `serve`, `status` and `compile --state`, as processes against a TLS server on loopback.

mod keys;
mod processes;
mod robots;
mod serve;
mod serve_faults;
mod state_file;
mod succession;
mod sync;
mod too_large;
mod version_1;
mod version_2;

use std::ops::Deref;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use sailcheck_core::Timestamp;
use sailcheck_test_support::server::{self, Reply, Server};
use serde_json::Value;

use crate::support::{Folder, Run};

/// Public by the draft, and allocated to nobody. A literal needs no lookup, and the proxy leads only to its own server.
const ORIGIN: &str = "https://[3000::1]";
const DOCUMENT: &str = "https://[3000::1]/.well-known/sail";
const LIST: &str = "https://[3000::1]/list.txt";

const DAY: i64 = 86_400;

/// A site that pins `ExampleBot` to a document and `ListedBot` to a list, and the server that has both.
struct World {
    folder: Folder,
    server: Server,
}

impl World {
    fn new() -> Self {
        let world = Self { folder: Folder::new(), server: Server::start() };
        world.write("roots.pem", world.server.root_pem());
        world.server.serve(DOCUMENT, Reply::ok(document("192.0.2.0/24", 3600))).serve(LIST, Reply::ok(list(200)));
        world.configure(&format!(
            "publishers = [{{ origin = '{ORIGIN}', services = ['ExampleBot'] }}]
             lists = [{{ origin = '{ORIGIN}', services = ['ListedBot'], urls = ['{LIST}'], exhaustive = true }}]"
        ));
        world
    }

    fn configure(&self, entries: &str) {
        self.write(
            "sailcheck.toml",
            format!("example = true\nfetch.proxy = 'http://{}'\n{entries}", self.server.address()),
        );
    }

    fn prepare(&self, line: &str) -> Command {
        let mut command = self.command(&line.split_whitespace().collect::<Vec<_>>());
        command.env("SSL_CERT_FILE", self.path("roots.pem"));
        command
    }

    /// The command under a `ulimit`.
    fn limited(&self, limit: &str, line: &str) -> Command {
        let mut command = Command::new("sh");
        let script = format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" {line}");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_sailcheck")]).env("SSL_CERT_FILE", "roots.pem");
        command.current_dir(self.path("")).stderr(Stdio::piped());
        command
    }

    fn spawn(&self, line: &str) -> Process {
        Process(self.prepare(line).spawn().unwrap())
    }

    /// Runs a command that many seconds after the test's start of time.
    fn at(&self, seconds: i64, line: &str) -> Run {
        finish(&mut self.prepare(&format!("{line} --now {}", time(seconds))))
    }

    /// The outcome by sailcheck.bundle.
    fn outcome(&self, seconds: i64, name: &str, address: &str) -> String {
        let line = format!("check --bundle sailcheck.bundle --ip {address} --user-agent {name} --format json");
        self.at(seconds, &line).json()["outcome"].as_str().unwrap().into()
    }

    fn status(&self, seconds: i64, url: &str) -> Value {
        let report = self.at(seconds, "status --format json").json();
        report["sources"].as_array().unwrap().iter().find(|source| source["url"] == url).unwrap().clone()
    }

    fn asked(&self, url: &str) -> usize {
        self.server.requested_urls().iter().filter(|asked| *asked == url).count()
    }

    fn database(&self) -> rusqlite::Connection {
        let database = rusqlite::Connection::open(self.path("sailcheck.db")).unwrap();
        database.busy_timeout(DEADLINE).unwrap();
        database
    }
}

impl Deref for World {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.folder
    }
}

/// A process that does not outlive its test.
struct Process(Child);

impl Process {
    fn terminate(&mut self) -> Option<i32> {
        assert!(Command::new("sh").args(["-c", &format!("kill -TERM {}", self.0.id())]).status().unwrap().success());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code().unwrap(), stdout, stderr }
}

#[track_caller]
fn assert_ends(run: &Run, status: i32, text: &str) {
    assert!(run.status == status && (run.stderr.contains(text) || run.stdout.contains(text)), "{run:#?}");
}

const DEADLINE: Duration = Duration::from_secs(120);

#[track_caller]
fn until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < DEADLINE, "the condition never held");
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn time(seconds: i64) -> Timestamp {
    "2026-12-01T00:00:00Z".parse::<Timestamp>().unwrap().plus_seconds(seconds)
}

fn document(prefix: &str, lifetime: i64) -> String {
    format!(
        "schema = 'draft-kelley-webbotauth-sail-00'\nmodified = 2026-09-02T14:00:00Z\nexpires_after = {lifetime}\n\
         [[services]]\nname = 'ExampleBot'\nexhaustive = true\nipv4_prefixes = ['{prefix}']\n"
    )
}

/// The addresses from 198.51.100.0 on.
fn list(entries: usize) -> String {
    (0..entries).map(|host| format!("198.51.100.{host}/32\n")).collect()
}
