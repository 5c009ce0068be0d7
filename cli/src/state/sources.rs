//! The stored copies and their records. A function that takes a transaction runs inside a [`State`] transaction.

use std::collections::BTreeSet;

use rusqlite::{OptionalExtension, Transaction, params};
use sailcheck_core::{Config, Diagnostic, SourceSpec, Timestamp};
use sailcheck_holder::{Arrival, Failure, Jitter, Record, StoredCopy};

use super::State;
use super::jobs::{self, JobKind, JobState, Lease};

/// How long a source that the configuration has dropped is kept, in seconds. No copy is in force for longer.
const RETENTION: i64 = 30 * 86_400;

/// A source as the state file knows it.
#[derive(Clone, Debug)]
pub struct SourceStatus {
    pub url: String,
    /// The state of the source's job.
    pub state: JobState,
    pub record: Record,
}

/// The answer to a worker that wants to fetch a source.
pub enum Turn {
    Ours(Lease),
    NotDue,
    /// Another worker is fetching it.
    Theirs,
}

/// The sources of a configuration that are not local files.
pub fn fetched(config: &Config) -> impl Iterator<Item = &SourceSpec> {
    config.sources().iter().filter(|spec| spec.local.is_none())
}

/// Updates each source's record to match its stored copy. Deletes the sources that have been unused for [`RETENTION`].
pub fn reconcile(file: &Transaction<'_>, config: &Config, now: Timestamp) -> rusqlite::Result<()> {
    for spec in fetched(config) {
        let copy = copy(file, &spec.url)?;
        update(file, &spec.url, |record| record.observe(spec, copy.as_ref(), now, jitter()))?;
    }
    let needed: BTreeSet<_> = fetched(config).map(|spec| &spec.url).collect();
    for SourceStatus { url, record, .. } in all(file)? {
        let is_old = record.attempted().is_none_or(|attempted| now.seconds_since(attempted) > RETENTION);
        if is_old && !needed.contains(&url) {
            file.execute("DELETE FROM sources WHERE url = ?1", [&url])?;
            file.execute("DELETE FROM copies WHERE url = ?1", [&url])?;
            file.execute("DELETE FROM jobs WHERE kind = ?1 AND url = ?2", [JobKind::Source.as_str(), &url])?;
        }
    }
    Ok(())
}

/// Leases a source's job if it is due, and notes the attempt.
pub fn take_turn(file: &Transaction<'_>, url: &str, now: Timestamp) -> rusqlite::Result<Turn> {
    if status(file, url)?.state == JobState::Pending {
        return Ok(Turn::Theirs);
    }
    if update(file, url, |record| record.settle_clock(now))?.due(now) > now {
        return Ok(Turn::NotDue);
    }
    let Some(lease) = jobs::lease(file, jobs::enqueue(file, JobKind::Source, url)?)? else { return Ok(Turn::Theirs) };
    update(file, url, |record| record.begin(now))?;
    Ok(Turn::Ours(lease))
}

/// Stores what a fetch brought. Gives the record and any warning, or `None` if the lease was lost.
pub fn conclude(
    file: &Transaction<'_>,
    spec: &SourceSpec,
    lease: &Lease,
    fetched: Result<Arrival<'_>, &Failure>,
    now: Timestamp,
) -> rusqlite::Result<Option<(Record, Option<String>)>> {
    let mut record = record(file, &spec.url)?;
    let accepted = match fetched {
        Ok(arrival) => {
            let held = copy(file, &spec.url)?.map(|copy| copy.body);
            record
                .handle_body(spec, held.as_deref(), arrival, now, jitter())
                .ok()
                .map(|warning| (arrival.body, warning))
        }
        Err(failure) => {
            record.handle_failure(failure.clone(), now, jitter());
            None
        }
    };
    if !jobs::finish(file, lease, record.failure(), now)? {
        return Ok(None);
    }
    if let Some((body, _)) = accepted {
        let sql = "INSERT OR REPLACE INTO copies (url, received, body) VALUES (?1, ?2, ?3)";
        file.execute(sql, params![spec.url, now.millis(), body])?;
    }
    store(file, &spec.url, &record)?;
    Ok(Some((record, accepted.and_then(|(_, warning)| warning))))
}

/// Records which copies a compilation left out, and returns the sources' statuses. Writes only the records that
/// changed.
pub fn note_compiled(state: &State, config: &Config, found: &[Diagnostic]) -> anyhow::Result<Vec<SourceStatus>> {
    let mut statuses = state.read(|file| of(file, config))?;
    for SourceStatus { url, record, .. } in &mut statuses {
        if record.note_compiled(url, found) {
            state.write(|file| update(file, url, |record| _ = record.note_compiled(url, found)))?;
        }
    }
    Ok(statuses)
}

/// Changes a record, and writes it only if that made a difference.
pub fn update(file: &Transaction<'_>, url: &str, change: impl FnOnce(&mut Record)) -> rusqlite::Result<Record> {
    let mut record = record(file, url)?;
    change(&mut record);
    store(file, url, &record)?;
    Ok(record)
}

/// The held copies of a configuration's sources.
pub fn copies(file: &Transaction<'_>, config: &Config) -> rusqlite::Result<Vec<StoredCopy>> {
    fetched(config).filter_map(|spec| copy(file, &spec.url).transpose()).collect()
}

/// The status of each fetched source, in the configuration's order.
pub fn of(file: &Transaction<'_>, config: &Config) -> rusqlite::Result<Vec<SourceStatus>> {
    fetched(config).map(|spec| status(file, &spec.url)).collect()
}

/// The status of every source in the file, sorted by URL.
pub fn all(file: &Transaction<'_>) -> rusqlite::Result<Vec<SourceStatus>> {
    let mut statement = file.prepare("SELECT url FROM sources ORDER BY url")?;
    statement.query_map([], |row| status(file, &row.get::<_, String>(0)?))?.collect()
}

fn status(file: &Transaction<'_>, url: &str) -> rusqlite::Result<SourceStatus> {
    let state = jobs::find(file, JobKind::Source, url)?.map_or(JobState::Todo, |job| job.state);
    Ok(SourceStatus { url: url.into(), state, record: record(file, url)? })
}

fn copy(file: &Transaction<'_>, url: &str) -> rusqlite::Result<Option<StoredCopy>> {
    let doubted = record(file, url)?.is_doubted();
    let mut statement = file.prepare_cached("SELECT received, body FROM copies WHERE url = ?1")?;
    let copy = statement.query_row([url], |row| {
        let received = Some(Timestamp::from_millis(row.get(0)?));
        Ok(StoredCopy { url: url.into(), body: row.get(1)?, received, doubted })
    });
    copy.optional()
}

/// An unreadable record is replaced by a new one. That is safe, because a record is only a schedule.
fn record(file: &Transaction<'_>, url: &str) -> rusqlite::Result<Record> {
    let mut statement = file.prepare_cached("SELECT record FROM sources WHERE url = ?1")?;
    let json = statement.query_row([url], |row| row.get::<_, String>(0)).optional()?;
    Ok(json.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
}

fn store(file: &Transaction<'_>, url: &str, record: &Record) -> rusqlite::Result<()> {
    let json = serde_json::to_string(record).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
    let mut statement = file.prepare_cached(
        "INSERT INTO sources (url, record) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET record = ?2 WHERE record != ?2",
    )?;
    statement.execute([url, &json]).map(drop)
}

fn jitter() -> Jitter {
    Jitter(fastrand::u16(..))
}
