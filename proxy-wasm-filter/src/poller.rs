//! One thread's part in polling for the bundle: take the lease, ask, check the answer, publish.

use std::time::Duration;

use proxy_wasm::hostcalls;
use proxy_wasm::types::{BufferType, LogLevel, MapType, Status};
use sailcheck_core::{Bundle, BundleError, MAX_BUNDLE_SIZE, Timestamp};

use crate::host;
use crate::ledger::Ledger;
use crate::settings::Remote;
use crate::shared::{Shared, Version, fingerprint};
use crate::statistics::Statistics;

/// Every thread reads the tag on each tick. Servers send a few dozen bytes.
const MAX_ETAG_SIZE: usize = 256;
const USER_AGENT: &str = concat!("sailcheck-filter/", env!("CARGO_PKG_VERSION"));

pub struct Poller {
    remote: Remote,
    shared: Shared,
    /// The call in flight, and the ledger as this thread wrote it when it took the lease.
    lease: Option<(u32, Ledger)>,
}

/// What a good poll found.
enum Answer {
    NotModified,
    Body { bytes: Vec<u8>, generation: u64, etag: Option<String> },
}

impl Poller {
    pub fn new(remote: Remote, shared: Shared) -> Self {
        Self { remote, shared, lease: None }
    }

    pub fn period_millis(&self) -> i64 {
        self.remote.poll_millis
    }

    /// Polls, if that is due and no other thread gets there first.
    pub fn poll(&mut self, ledger: &Ledger, version: Version, now: Timestamp, statistics: &mut Statistics) {
        let Some(leased) = ledger.leased(&self.remote, now) else { return };
        if !self.shared.replace_ledger(&leased, version) {
            return;
        }
        match self.ask(leased.etag.as_deref()) {
            Ok(call) => self.lease = Some((call, leased)),
            Err(Status::BadArgument) => self.settle(&leased, Err("the proxy has no such cluster".into()), statistics),
            Err(_) => self.settle(&leased, Err("the cluster has no host that takes requests".into()), statistics),
        }
    }

    pub fn handle_response(&mut self, call: u32, headers: usize, body_size: usize, statistics: &mut Statistics) {
        let Some((_, leased)) = self.lease.take_if(|(awaited, _)| *awaited == call) else { return };
        // A call that failed has no headers, and asking for one would trap.
        let answer = match headers {
            0 => Err("the answer broke off".into()),
            _ => read_answer(&leased, body_size),
        };
        self.settle(&leased, answer, statistics);
    }

    fn ask(&self, etag: Option<&str>) -> Result<u32, Status> {
        let Remote { cluster, authority, path, timeout_millis, .. } = &self.remote;
        let mut headers = vec![
            (":method", "GET"),
            (":authority", authority),
            (":path", path),
            ("user-agent", USER_AGENT),
            ("accept-encoding", "identity"),
        ];
        headers.extend(etag.map(|etag| ("if-none-match", etag)));
        let timeout = Duration::from_millis(timeout_millis.unsigned_abs());
        hostcalls::dispatch_http_call(cluster, headers, None, Vec::new(), timeout)
    }

    /// Enters the result in the ledger, which returns the lease.
    fn settle(&self, leased: &Ledger, answer: Result<Answer, String>, statistics: &mut Statistics) {
        statistics.count_poll(answer.is_ok());
        let (mut ledger, version) = self.shared.ledger();
        // The lease has lapsed and another thread has it, whose answer is the newer.
        if ledger != *leased {
            return;
        }
        match answer {
            Ok(answer) => self.accept(&mut ledger, answer),
            Err(complaint) => self.refuse(&mut ledger, complaint),
        }
        self.shared.replace_ledger(&ledger, version);
    }

    fn accept(&self, ledger: &mut Ledger, answer: Answer) {
        if ledger.complaint.is_some() {
            self.log(LogLevel::Info, "polls succeed again");
        }
        if let Answer::Body { bytes, generation, etag } = answer {
            if ledger.generation.replace(generation) != Some(generation) {
                self.shared.publish(&bytes);
                self.log(LogLevel::Info, &format!("took a new bundle of {} bytes", bytes.len()));
            }
            ledger.etag = etag;
        }
        ledger.succeed(&self.remote, host::now());
    }

    /// An outage is logged when it begins and when its cause changes.
    fn refuse(&self, ledger: &mut Ledger, complaint: String) {
        if ledger.complaint.as_ref() != Some(&complaint) {
            let meanwhile = match ledger.generation {
                Some(_) => "The last good bundle stays",
                None => "Every verdict is indeterminate until a bundle arrives",
            };
            self.log(LogLevel::Warn, &format!("{complaint}. {meanwhile}."));
        }
        ledger.fail(&self.remote, host::now(), complaint);
    }

    fn log(&self, level: LogLevel, message: &str) {
        // A query may hold a signature.
        let path = self.remote.path.split('?').next().unwrap_or_default();
        host::log(level, &format!("{path} at cluster {}: {message}", self.remote.cluster));
    }
}

fn read_answer(ledger: &Ledger, body_size: usize) -> Result<Answer, String> {
    match response_header(":status").unwrap_or_default().as_str() {
        "200" => read_body(ledger, body_size).map_err(|error| error.to_string()),
        "304" if ledger.etag.is_some() => Ok(Answer::NotModified),
        // The proxy writes these two itself, as a rule.
        "503" => Err("the server cannot be reached or is not ready (status 503)".into()),
        "504" => Err("no answer within `bundle.timeout_seconds` (status 504)".into()),
        status => Err(format!("the server answered with status {status}")),
    }
}

fn read_body(ledger: &Ledger, size: usize) -> Result<Answer, BundleError> {
    // A module's memory never shrinks, so an oversized body is not even copied in.
    if size > MAX_BUNDLE_SIZE {
        return Err(BundleError::TooLarge);
    }
    let bytes = hostcalls::get_buffer(BufferType::HttpCallResponseBody, 0, size).ok().flatten().unwrap_or_default();
    let generation = fingerprint(&bytes);
    if ledger.generation != Some(generation) {
        Bundle::load(&bytes)?;
    }
    Ok(Answer::Body { bytes, generation, etag: response_header("etag").filter(|etag| etag.len() <= MAX_ETAG_SIZE) })
}

/// A header of the answer, if it is fit for a log line and for sending back.
fn response_header(name: &str) -> Option<String> {
    let bytes = hostcalls::get_map_value_bytes(MapType::HttpCallResponseHeaders, name).ok()??;
    String::from_utf8(bytes).ok().filter(|text| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_graphic()))
}
