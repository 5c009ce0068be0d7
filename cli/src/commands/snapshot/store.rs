//! Snapshots in the state file.

use rusqlite::{Transaction, params};
use sailcheck_core::Timestamp;
use sailcheck_holder::Failure;

use crate::fetcher::Page;
use crate::state::jobs::{self, Job, JobKind, JobState, Lease};

/// Who is to fetch a page that was queued.
pub enum Turn {
    Ours(Lease),
    /// Another worker is fetching the page.
    Theirs,
    /// Another worker has finished it.
    Over(Result<Page, Failure>),
}

pub fn turn(file: &Transaction<'_>, url: &str) -> rusqlite::Result<Turn> {
    match jobs::find(file, JobKind::Snapshot, url)? {
        Some(Job { state: JobState::Failed, failure: Some(failure), .. }) => Ok(Turn::Over(Err(failure))),
        Some(Job { state: JobState::Normal, id, .. }) => Ok(Turn::Over(Ok(page(file, id)?))),
        _ => Ok(jobs::lease(file, jobs::enqueue(file, JobKind::Snapshot, url)?)?.map_or(Turn::Theirs, Turn::Ours)),
    }
}

/// Ends the job with its result. `false` means that the lease was lost, and nothing was written.
pub fn finish(
    file: &Transaction<'_>,
    lease: &Lease,
    result: &Result<Page, Failure>,
    now: Timestamp,
) -> rusqlite::Result<bool> {
    let is_ours = jobs::finish(file, lease, result.as_ref().err(), now)?;
    if let (true, Ok(page)) = (is_ours, result) {
        file.execute(
            "REPLACE INTO snapshots (job, final_url, title, description, links_to_sail) VALUES (?1, ?2, ?3, ?4, ?5)",
            params![lease.id, page.final_url, page.title, page.description, page.links_to_sail],
        )?;
    }
    Ok(is_ours)
}

pub fn page(file: &Transaction<'_>, job: i64) -> rusqlite::Result<Page> {
    file.query_row("SELECT final_url, title, description, links_to_sail FROM snapshots WHERE job = ?1", [job], |row| {
        Ok(Page { final_url: row.get(0)?, title: row.get(1)?, description: row.get(2)?, links_to_sail: row.get(3)? })
    })
}
