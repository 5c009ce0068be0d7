//! Discovery in the state file. Each function is one transaction, so the bounds hold among processes too.
//!
//! A job is queued only when it may start. So the queue is never longer than the limits allow, and a
//! stranger cannot build up a backlog that outlives the run.

use crate::discovery::bounds::{self, Answer, Limit, MAX_DOCUMENT_BYTES, MAX_DOCUMENTS, RequestCounts};
use rusqlite::{OptionalExtension, Transaction, params};
use sailcheck_core::Timestamp;
use sailcheck_holder::Failure;

use crate::state::jobs::{self, Job, JobKind, JobState, Lease};

/// Whether a host is to be asked now.
pub enum Turn {
    Ours(Lease),
    /// The last result is still fresh, or another worker is fetching.
    NotDue,
    Limited(Limit),
    /// Its document is one of the site's sources.
    Source,
}

pub enum Outcome<'a> {
    Document { body: &'a [u8], expires: Timestamp },
    Failure(&'a Failure, Answer),
}

/// Everything that the state file has about a host.
pub struct Known {
    pub job: Job,
    /// The final status of its last failure.
    pub status: Option<u16>,
    /// Its document, with the time of receipt.
    pub copy: Option<(Timestamp, Vec<u8>)>,
}

/// Deletes the hosts that are due again and have no unexpired document.
pub fn delete_stale_hosts(file: &Transaction<'_>, now: Timestamp) -> rusqlite::Result<()> {
    let not_due = bounds::not_yet_due(now);
    let sql = "DELETE FROM jobs WHERE id IN (
                   SELECT job FROM discovered_hosts LEFT JOIN discovered_documents USING (job)
                   WHERE (due < ?1 AND coalesce(expires < ?1, true)) OR due >= ?2)";
    file.execute(sql, [not_due.start.millis(), not_due.end.millis()]).map(drop)
}

pub fn turn(file: &Transaction<'_>, url: &str, domain: &str, now: Timestamp) -> rusqlite::Result<Turn> {
    if jobs::find(file, JobKind::Source, url)?.is_some() {
        return Ok(Turn::Source);
    }
    if let Some(job) = jobs::find(file, JobKind::Discovery, url)? {
        let due = file.query_row("SELECT due FROM discovered_hosts WHERE job = ?1", [job.id], |row| row.get(0));
        let stands = due.optional()?.is_some_and(|due| bounds::not_yet_due(now).contains(&Timestamp::from_millis(due)));
        if job.state == JobState::Pending || (stands && job.state != JobState::Todo) {
            return Ok(Turn::NotDue);
        }
    }
    if let Err(limit) = charge(file, domain, now)? {
        return Ok(Turn::Limited(limit));
    }
    let id = jobs::enqueue(file, JobKind::Discovery, url)?;
    remember(file, id, Answer::Unfinished.due(now), None)?;
    Ok(jobs::lease(file, id)?.map_or(Turn::NotDue, Turn::Ours))
}

/// Counts one request against the hourly limits, if they allow it.
pub fn charge(file: &Transaction<'_>, domain: &str, now: Timestamp) -> rusqlite::Result<Result<(), Limit>> {
    let counted = bounds::counted_requests(now);
    file.prepare_cached("DELETE FROM discovery_requests WHERE sent < ?1 OR sent >= ?2")?
        .execute([counted.start.millis(), counted.end.millis()])?;
    let spent = file
        .prepare_cached("SELECT count(*), count(*) FILTER (WHERE domain = ?1) FROM discovery_requests")?
        .query_row([domain], |row| Ok(RequestCounts { in_all: row.get(0)?, on_domain: row.get(1)? }))?;
    let allowed = spent.allows_one_more();
    if allowed.is_ok() {
        file.execute("INSERT INTO discovery_requests (sent, domain) VALUES (?1, ?2)", params![now.millis(), domain])?;
    }
    Ok(allowed)
}

/// Ends the job. After a failure, any earlier document is kept.
pub fn finish(file: &Transaction<'_>, lease: &Lease, outcome: Outcome<'_>, now: Timestamp) -> rusqlite::Result<()> {
    let (failure, answer) = match outcome {
        Outcome::Document { expires, .. } => (None, Answer::Document(expires)),
        Outcome::Failure(failure, answer) => (Some(failure), answer),
    };
    if !jobs::finish(file, lease, failure, now)? {
        return Ok(());
    }
    if let Outcome::Document { body, expires } = outcome {
        file.execute(
            "REPLACE INTO discovered_documents (job, received, expires, body) VALUES (?1, ?2, ?3, ?4)",
            params![lease.id, now.millis(), expires.millis(), body],
        )?;
        drop_excess_documents(file)?;
    }
    remember(file, lease.id, answer.due(now), failure.and_then(|failure| failure.status))
}

fn remember(file: &Transaction<'_>, job: i64, due: Timestamp, status: Option<u16>) -> rusqlite::Result<()> {
    let sql = "REPLACE INTO discovered_hosts (job, due, status) VALUES (?1, ?2, ?3)";
    file.execute(sql, params![job, due.millis(), status]).map(drop)
}

/// With too many documents, deletes the oldest. With too many bytes, deletes the largest.
fn drop_excess_documents(file: &Transaction<'_>) -> rusqlite::Result<()> {
    let sql = format!(
        "SELECT count(*) <= {MAX_DOCUMENTS} AND total(length(body)) <= {MAX_DOCUMENT_BYTES} FROM discovered_documents"
    );
    if file.query_row(&sql, [], |row| row.get(0))? {
        return Ok(());
    }
    let sql = format!(
        "DELETE FROM discovered_documents WHERE job IN (
             SELECT job FROM discovered_documents ORDER BY received DESC, job DESC LIMIT -1 OFFSET {MAX_DOCUMENTS});
         DELETE FROM discovered_documents WHERE job IN (
             SELECT job FROM (
                 SELECT job, sum(size) OVER (ORDER BY size, received DESC, job DESC) AS bytes
                 FROM (SELECT job, received, length(body) AS size FROM discovered_documents))
             WHERE bytes > {MAX_DOCUMENT_BYTES})"
    );
    file.execute_batch(&sql)
}

pub fn known(file: &Transaction<'_>, url: &str) -> rusqlite::Result<Option<Known>> {
    let Some(job) = jobs::find(file, JobKind::Discovery, url)? else { return Ok(None) };
    let sql = "SELECT status, received, body FROM discovered_hosts LEFT JOIN discovered_documents USING (job)
               WHERE job = ?1";
    let known = file.query_row(sql, [job.id], |row| {
        let received = row.get::<_, Option<i64>>(1)?.map(Timestamp::from_millis);
        Ok(Known { status: row.get(0)?, copy: received.zip(row.get(2)?), job })
    });
    known.optional()
}
