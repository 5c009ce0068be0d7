//! One thread's part in polling for the bundle: take the lease, ask, check the answer, publish.

use proxy_wasm::types::LogLevel;
use sailcheck_core::{Bundle, BundleError, MAX_BUNDLE_SIZE, Succession, Timestamp};

use crate::call::{Call, Reply};
use crate::host;
use crate::ledger::Ledger;
use crate::settings::Remote;
use crate::shared::{Shared, Version, fingerprint};
use crate::statistics::Statistics;

/// Every thread reads the tag on each tick. Servers send a few dozen bytes.
const MAX_ETAG_SIZE: usize = 256;

pub struct Poller {
    remote: Remote,
    shared: Shared,
    /// The call in flight, and the ledger as this thread wrote it when it took the lease.
    lease: Option<(u32, Ledger)>,
}

/// What a good poll found.
enum Answer {
    NotModified,
    /// `next` is `None` if the server offered the same bundle last time.
    Body {
        offered: u64,
        etag: Option<String>,
        next: Option<Box<Succession>>,
    },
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
        let Remote { cluster, authority, path, timeout_millis, .. } = &self.remote;
        let header = leased.etag.as_deref().map(|etag| ("if-none-match", etag));
        match (Call { method: "GET", cluster, authority, path, header, timeout_millis: timeout_millis.unsigned_abs() })
            .send()
        {
            Ok(call) => self.lease = Some((call, leased)),
            Err(complaint) => self.settle(&leased, Err(complaint.into()), statistics),
        }
    }

    pub fn handle_reply(&mut self, call: u32, reply: Option<Reply>, statistics: &mut Statistics) {
        let Some((_, leased)) = self.lease.take_if(|(awaited, _)| *awaited == call) else { return };
        let answer =
            reply.ok_or_else(|| "the response was cut off".into()).and_then(|reply| self.read(&leased, &reply));
        self.settle(&leased, answer, statistics);
    }

    fn read(&self, ledger: &Ledger, reply: &Reply) -> Result<Answer, String> {
        match reply.status() {
            200 => self.read_body(ledger, reply).map_err(|error| error.to_string()),
            304 if ledger.etag.is_some() => Ok(Answer::NotModified),
            // These two statuses usually come from the proxy itself.
            503 => Err("the server cannot be reached or is not ready (status 503)".into()),
            504 => Err("no answer within `bundle.timeout_seconds` (status 504)".into()),
            status => Err(format!("the server answered with status {status}")),
        }
    }

    fn read_body(&self, ledger: &Ledger, reply: &Reply) -> Result<Answer, BundleError> {
        let bytes = reply.body(MAX_BUNDLE_SIZE).ok_or(BundleError::TooLarge)?;
        let offered = fingerprint(&bytes);
        let mut next = None;
        if ledger.offered != Some(offered) {
            // This thread's own copy may lag behind the published one.
            let present = Bundle::load(&self.shared.bundle()).ok();
            next = Some(Box::new(Bundle::succession(present.as_ref(), bytes, host::now())?));
        }
        Ok(Answer::Body { offered, etag: reply.header("etag").filter(|etag| etag.len() <= MAX_ETAG_SIZE), next })
    }

    /// Enters the result in the ledger, which returns the lease.
    fn settle(&self, leased: &Ledger, answer: Result<Answer, String>, statistics: &mut Statistics) {
        statistics.count_poll(answer.is_ok());
        let (mut ledger, version) = self.shared.ledger();
        // The lease has expired and another thread holds it. That thread's answer will be newer.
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
        if let Answer::Body { offered, etag, next } = answer {
            (ledger.offered, ledger.etag) = (Some(offered), etag);
            if let Some(next) = next {
                self.publish(ledger, &next);
            }
        }
        ledger.succeed(&self.remote, host::now());
    }

    fn publish(&self, ledger: &mut Ledger, Succession { bytes, carried, .. }: &Succession) {
        let generation = fingerprint(bytes);
        if ledger.generation.replace(generation) == Some(generation) {
            return;
        }
        self.shared.publish(bytes);
        let kept = match carried.len() {
            0 => String::new(),
            count => format!("; the server lacks {count} of its sources, whose copies stay until they expire"),
        };
        self.log(LogLevel::Info, &format!("took a new bundle of {} bytes{kept}", bytes.len()));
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
