use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use sailcheck_core::{Bundle, Outcome, Request};

use super::*;

pub struct Serving {
    process: Process,
    address: String,
}

pub struct Answer {
    status: u16,
    head: String,
    pub body: Vec<u8>,
}

impl Serving {
    pub fn start(world: &World, seconds: i64) -> Self {
        Self::watch(world.spawn(&format!("serve --listen 0 --now {}", time(seconds))))
    }

    fn watch(mut process: Process) -> Self {
        let mut log = BufReader::new(process.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address = log.find_map(|line| Some(line.strip_prefix("Serving http://")?.replace("/bundle", ""))).unwrap();
        std::thread::spawn(move || log.for_each(drop));
        Self { process, address }
    }

    pub fn ask(&self, request: &str, header: &str) -> Answer {
        let (mut stream, mut bytes) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        write!(stream, "{request} HTTP/1.1\r\nHost: sailcheck\r\n{header}Connection: close\r\n\r\n").unwrap();
        stream.read_to_end(&mut bytes).unwrap();
        let body = bytes.split_off(bytes.windows(4).position(|window| window == b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(bytes).unwrap();
        Answer { status: head[9..12].parse().unwrap(), head, body }
    }

    pub fn has_metric(&self, line: &str) -> bool {
        String::from_utf8(self.ask("GET /metrics", "").body).unwrap().lines().any(|found| found == line)
    }

    fn outcome(&self, address: &str) -> Outcome {
        self.outcome_of("ExampleBot", address)
    }

    pub fn outcome_of(&self, name: &str, address: &str) -> Outcome {
        until(|| self.ask("GET /readyz", "").status == 200);
        let request = Request { address: address.as_bytes(), user_agent: name.as_bytes(), path: b"/", now: time(2000) };
        Bundle::load(&self.ask("GET /bundle", "").body).unwrap().verify(&request).outcome()
    }
}

#[test]
fn it_starts_from_its_state_and_then_serves_what_it_fetches() {
    let (world, answers) = (World::new(), Arc::new(AtomicBool::new(false)));
    world.at(0, "sync");
    let gate = answers.clone();
    world.server.serve_with(DOCUMENT, move |_| {
        until(|| gate.load(Ordering::SeqCst));
        Reply::ok(document("203.0.113.0/24", 3600))
    });
    let mut serving = Serving::start(&world, 2000);
    assert!(serving.address.starts_with("127.0.0.1:"));
    let first = serving.ask("GET /bundle", "");
    assert_eq!(first.body, world.read("sailcheck.bundle"));
    assert!(serving.has_metric(&format!("sailcheck_source_expiry_seconds{{url=\"{DOCUMENT}\"}} 1600")));

    let etag = first.head.lines().find_map(|line| line.strip_prefix("etag: ")).unwrap();
    let status_with = |tags: &str| serving.ask("GET /bundle", &format!("If-None-Match: {tags}\r\n")).status;
    assert_eq!([etag, &format!("\"other\", W/{etag}"), "\"other\""].map(status_with), [304, 304, 200]);
    let statuses = ["GET /healthz", "HEAD /bundle", "GET /bundle?x", "GET /", "PUT /bundle"];
    assert_eq!(statuses.map(|request| serving.ask(request, "").status), [200, 200, 200, 404, 405]);

    answers.store(true, Ordering::SeqCst);
    until(|| status_with(etag) == 200);
    assert_eq!(serving.outcome("203.0.113.1"), Outcome::Confirmed);
    assert!(serving.has_metric("sailcheck_fetches_total 1"));
    let _idle = TcpStream::connect(&serving.address).unwrap();
    assert_eq!(serving.process.terminate(), Some(0));
    assert_eq!((world.asked(DOCUMENT), world.asked(LIST)), (2, 1));
}

#[test]
fn it_counts_failures_by_kind_and_takes_up_what_another_process_fetched() {
    let world = World::new();
    world.server.serve(DOCUMENT, Reply::status(503));
    let serving = Serving::start(&world, 2000);
    until(|| serving.has_metric("sailcheck_fetch_failures_total{kind=\"http\"} 1"));
    assert!(serving.has_metric("sailcheck_fetch_failures_total{kind=\"network\"} 0"));
    assert!(serving.has_metric(&format!("sailcheck_source_failing{{url=\"{DOCUMENT}\"}} 1")));
    assert_eq!(serving.outcome("192.0.2.1"), Outcome::Indeterminate);

    world.server.serve(DOCUMENT, Reply::ok(document("192.0.2.0/24", 3600)));
    assert_ends(&world.at(2200, "sync"), 0, "Asked 1 of 2");
    until(|| serving.outcome("192.0.2.1") == Outcome::Confirmed);
}

#[test]
fn it_follows_its_files_and_keeps_the_last_valid_version_of_each() {
    let world = World::new();
    let entry = format!(
        "[[publishers]]\norigin = 'example.com'\nservices = ['ExampleBot']\nfile = 'a.toml'\nreceived = {}",
        time(0)
    );
    world.write("a.toml", document("192.0.2.0/24", 3600));
    world.configure(&entry);
    let serving = Serving::start(&world, 2000);
    let until_fault = |value| until(|| serving.has_metric(&format!("sailcheck_fault{{part=\"config\"}} {value}")));

    world.write("a.toml", "schema = ");
    until_fault(1);
    assert_eq!(serving.outcome("192.0.2.1"), Outcome::Confirmed);
    world.write("a.toml", document("203.0.113.0/24", 3600));
    until_fault(0);
    assert_eq!(serving.outcome("192.0.2.1"), Outcome::Refuted);

    world.configure("unknown = 1");
    until_fault(1);
    assert_eq!(serving.outcome("192.0.2.1"), Outcome::Refuted);
    world.configure(&format!("publishers = [{{ origin = '{ORIGIN}', services = ['ExampleBot'] }}]"));
    until(|| serving.outcome("192.0.2.1") == Outcome::Confirmed);
    until_fault(0);
}

#[test]
fn a_port_that_is_taken_is_named() {
    let world = World::new();
    let taken = world.server.address();
    assert_ends(&world.at(0, &format!("serve --listen {taken}")), 2, &format!("cannot listen on {taken}"));
}

const RULE: &str = "rules = [{ name = 'none', services = ['ListedBot'], action = 'reject' }]\npolicy.mode = 'enforce'";

/// A site whose rule rejects `ListedBot`.
fn rejecting() -> World {
    let world = World::new();
    world.configure(&format!(
        "{RULE}\nlists = [{{ origin = '{ORIGIN}', services = ['ListedBot'], urls = ['{LIST}'] }}]"
    ));
    world
}

impl Serving {
    /// Those of `/verify` for `ListedBot`, `/bundle` and `/readyz`.
    fn statuses(&self) -> [u16; 3] {
        ["GET /verify", "GET /bundle", "GET /readyz"].map(|line| self.ask(line, "User-Agent: ListedBot\r\n").status)
    }
}

#[test]
fn rules_apply_from_the_first_moment_and_it_is_ready_once_the_first_fetches_have_failed() {
    for has_expired_copy in [false, true] {
        let (world, answers) = (rejecting(), Arc::new(AtomicBool::new(false)));
        if has_expired_copy {
            world.at(0, "sync");
        }
        let (gate, asked) = (answers.clone(), world.asked(LIST));
        world.server.serve_with(LIST, move |_| {
            until(|| gate.load(Ordering::SeqCst));
            Reply::status(503)
        });
        let serving = Serving::start(&world, 8 * DAY);
        assert_eq!(serving.statuses(), [403, 200, 503]);
        until(|| world.asked(LIST) > asked);
        assert_eq!(serving.statuses(), [403, 200, 503]);
        answers.store(true, Ordering::SeqCst);
        until(|| serving.statuses() == [403, 200, 200]);
        assert!(serving.has_metric("sailcheck_ready 1"));

        // The source is now left alone for a while, so there is no round to wait for.
        assert_eq!(Serving::start(&world, 8 * DAY).statuses(), [403, 200, 200]);
    }
}

#[test]
fn rules_apply_although_the_state_file_cannot_be_written() {
    let world = rejecting();
    world.run_with(&["sync", "--config", "-", "--out", "/dev/null"], b"");
    let serving = Serving::watch(Process(world.limited("-f 0", "serve --listen 0").spawn().unwrap()));
    assert_eq!(serving.statuses(), [403, 200, 200]);
    assert!(serving.has_metric("sailcheck_fault{part=\"state\"} 1"));
}

#[test]
fn sync_too_writes_the_rules_while_it_holds_no_copy() {
    let world = rejecting();
    world.server.serve(LIST, Reply::status(503));
    assert_eq!(world.at(0, "sync").status, 1);
    let check = "check --bundle sailcheck.bundle --ip 198.51.100.1 --user-agent ListedBot --format json";
    assert_eq!(world.at(0, check).json()["action"], "reject");
}

#[test]
fn idle_connections_past_the_limit_make_room_for_others() {
    let world = World::new();
    // 600 files leave room for 344 connections.
    let serving = Serving::watch(Process(world.limited("-n 600", "serve --listen 0").spawn().unwrap()));
    let mut idle: Vec<_> = (0..600).map(|_| TcpStream::connect(&serving.address).unwrap()).collect();
    assert_eq!(serving.ask("GET /healthz", "").status, 200);
    // Had the answer waited for the idle ones to time out, the last of those that fitted would be gone too.
    let is_open = |stream: &mut TcpStream| {
        stream.set_nonblocking(true).unwrap();
        stream.read(&mut [0]).is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock)
    };
    assert_eq!([0, 300, 599].map(|index| is_open(&mut idle[index])), [false, true, true]);
}
