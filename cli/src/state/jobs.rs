//! The job queue: `TODO` → `PENDING` → `NORMAL` or `FAILED`.
//!
//! Each function is a step within a transaction of [`State`](super::State), so a job's result and
//! its change of state are stored together or not at all.

use std::time::SystemTime;

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{OptionalExtension, Row, Transaction, params};
use sailcheck_core::Timestamp;
use sailcheck_holder::{Failure, FailureKind, JOB_SECONDS};

use crate::options::timestamp;

/// How long a lease lasts, in milliseconds: twice the time limit of a fetch.
const LEASE: u32 = 2 * JOB_SECONDS * 1000;

/// Defines an enum that is stored and shown by name.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident { $($variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
        pub enum $type { $(#[serde(rename = $name)] $variant,)* }

        impl $type {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                let name = value.as_str()?;
                Self::ALL.iter().copied().find(|known| known.as_str() == name).ok_or(FromSqlError::InvalidType)
            }
        }
    };
}

named! {
    /// What a job fetches. A worker takes only jobs of its own kind, so one kind never delays another.
    JobKind { Source = "source", Snapshot = "snapshot", Discovery = "discovery", }
}

named! {
    /// Where a job stands.
    JobState { Todo = "TODO", Pending = "PENDING", Normal = "NORMAL", Failed = "FAILED", }
}

/// A job and its current state. There is one job for each kind and URL.
#[derive(Clone, Debug)]
pub struct Job {
    pub id: i64,
    pub kind: JobKind,
    pub url: String,
    pub state: JobState,
    /// When the job last ended, in success or failure.
    pub finished: Option<Timestamp>,
    /// When the job last succeeded.
    pub succeeded: Option<Timestamp>,
    /// Why the last run failed, if it did.
    pub failure: Option<Failure>,
}

/// The right to run a job and to store its result.
#[derive(Clone, Debug)]
pub struct Lease {
    pub id: i64,
    token: i64,
}

/// Sets the job to `TODO`, unless a worker is running it. Returns its id.
pub fn enqueue(file: &Transaction<'_>, kind: JobKind, url: &str) -> rusqlite::Result<i64> {
    let mut statement = file.prepare_cached(
        "INSERT INTO jobs (kind, url, state) VALUES (?1, ?2, 'TODO')
         ON CONFLICT (kind, url) DO UPDATE SET state = iif(state = 'PENDING', state, 'TODO') RETURNING id",
    )?;
    statement.query_row([kind.as_str(), url], |row| row.get(0))
}

/// Takes the job if it is `TODO`. A job whose lease has expired counts as `TODO`.
pub fn lease(file: &Transaction<'_>, id: i64) -> rusqlite::Result<Option<Lease>> {
    let mut statement = file.prepare_cached(&format!(
        "UPDATE jobs SET state = 'PENDING', claims = claims + 1, leased = ?1
         WHERE id = ?2 AND {} = 'TODO' RETURNING claims",
        present_state()
    ))?;
    statement.query_row([lease_clock(), id], |row| Ok(Lease { id, token: row.get(0)? })).optional()
}

/// Ends the job. If this gives `false`, another worker has taken it over, and the result must be dropped.
pub fn finish(
    file: &Transaction<'_>,
    lease: &Lease,
    failure: Option<&Failure>,
    now: Timestamp,
) -> rusqlite::Result<bool> {
    let mut statement = file.prepare_cached(
        "UPDATE jobs SET state = iif(?4 IS NULL, 'NORMAL', 'FAILED'), leased = NULL, finished = ?3,
             succeeded = iif(?4 IS NULL, ?3, succeeded), failure_kind = ?4, failure_message = ?5
         WHERE id = ?1 AND claims = ?2 AND state = 'PENDING'",
    )?;
    let (kind, message) = failure.map(|failure| (failure.kind.as_str(), &failure.message)).unzip();
    Ok(statement.execute(params![lease.id, lease.token, now.millis(), kind, message])? == 1)
}

/// Gives the job back unfinished, so that no worker has to wait for the lease to run out.
pub fn release(file: &Transaction<'_>, lease: &Lease) -> rusqlite::Result<()> {
    let sql = "UPDATE jobs SET state = 'TODO', leased = NULL WHERE id = ?1 AND claims = ?2 AND state = 'PENDING'";
    file.execute(sql, [lease.id, lease.token]).map(drop)
}

/// The job for a URL, if it was ever queued.
pub fn find(file: &Transaction<'_>, kind: JobKind, url: &str) -> rusqlite::Result<Option<Job>> {
    let mut statement = file.prepare_cached(&select("kind = ?2 AND url = ?3"))?;
    statement.query_row(params![lease_clock(), kind.as_str(), url], job).optional()
}

/// Every job of a kind, the oldest first.
pub fn list(file: &Transaction<'_>, kind: JobKind) -> rusqlite::Result<Vec<Job>> {
    let mut statement = file.prepare_cached(&select("kind = ?2 ORDER BY id"))?;
    statement.query_map(params![lease_clock(), kind.as_str()], job)?.collect()
}

fn select(condition: &str) -> String {
    let state = present_state();
    format!(
        "SELECT id, kind, url, {state}, finished, succeeded, failure_kind, failure_message FROM jobs WHERE {condition}"
    )
}

fn job(row: &Row<'_>) -> rusqlite::Result<Job> {
    let time = |column| row.get::<_, Option<i64>>(column).map(|millis| millis.map(Timestamp::from_millis));
    let kind = row.get::<_, Option<String>>(6)?.as_deref().and_then(FailureKind::named);
    Ok(Job {
        id: row.get(0)?,
        kind: row.get(1)?,
        url: row.get(2)?,
        state: row.get(3)?,
        finished: time(4)?,
        succeeded: time(5)?,
        failure: kind.zip(row.get::<_, Option<String>>(7)?).map(|(kind, message)| Failure::new(kind, message)),
    })
}

/// SQL for a job's state at the time `?1`. A lease that starts far in the future, because the clock was set back, also
/// counts as expired.
fn present_state() -> String {
    format!("iif(state = 'PENDING' AND abs(?1 - leased) >= {LEASE}, 'TODO', state)")
}

/// Leases are about running processes, so they follow the system's clock and never `--now`.
fn lease_clock() -> i64 {
    timestamp(SystemTime::now()).millis()
}
