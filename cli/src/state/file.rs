//! The state file: one SQLite database that any number of processes share.
//!
//! It uses a rollback journal, not a write-ahead log. So when idle it is a single file, which can be copied, or read
//! from a read-only folder.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use crate::files;

/// Identifies a state file among other SQLite databases: `SAIL` in ASCII.
const APPLICATION_ID: i32 = 0x5341_494c;

/// The SQL that upgrades the schema to each version from the previous one. Never change a released migration.
const MIGRATIONS: &[&str] = &[concat!(
    include_str!("schema/jobs.sql"),
    include_str!("schema/sources.sql"),
    include_str!("schema/snapshots.sql"),
    include_str!("schema/discovery.sql"),
)];

/// How long to wait for another process's transaction. No transaction stays open during a fetch.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// An open state file of the present version.
pub struct State {
    connection: Connection,
    path: PathBuf,
    identity: Option<(u64, u64)>,
}

impl State {
    /// Opens the file, and makes it if there is none.
    pub fn open_or_create(path: &Path) -> anyhow::Result<Self> {
        Self::connect(path, OpenFlags::SQLITE_OPEN_CREATE)
    }

    /// Opens a file that must exist. It may be read-only.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        path.metadata().with_context(|| {
            format!(
                "cannot read the state file {} (`sailcheck sync` and `serve` create it where their --state says)",
                path.display()
            )
        })?;
        Self::connect(path, OpenFlags::empty())
    }

    /// Reopens the path if the file has been deleted or replaced, because SQLite then refuses to write to the old file.
    pub fn reopened(&self) -> anyhow::Result<Option<Self>> {
        (identity(&self.path) != self.identity).then(|| Self::open_or_create(&self.path)).transpose()
    }

    /// Runs queries on one consistent view of the file.
    pub fn read<T>(&self, work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>) -> anyhow::Result<T> {
        self.transact(TransactionBehavior::Deferred, work).map_err(|error| explain(error, "read", &self.path))
    }

    /// Runs a write transaction, which excludes other writers.
    pub fn write<T>(&self, work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>) -> anyhow::Result<T> {
        self.transact(TransactionBehavior::Immediate, work).map_err(|error| explain(error, "write", &self.path))
    }

    /// For a test that makes thousands of transactions.
    #[cfg(test)]
    pub fn skip_flushing(&self) {
        self.connection.pragma_update(None, "synchronous", "OFF").unwrap();
    }

    fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        let transaction = Transaction::new_unchecked(&self.connection, behavior)?;
        let value = work(&transaction)?;
        transaction.commit()?;
        Ok(value)
    }

    fn connect(path: &Path, flags: OpenFlags) -> anyhow::Result<Self> {
        ensure!(!files::is_stdio(path), "--state needs a file");
        ensure!(!path.is_dir(), "the state file {} is a folder; name a file in it", path.display());
        // SQLite treats names such as `:memory:` and `file:x` specially. An absolute path is always just a file.
        let absolute = std::path::absolute(path).context("--state needs a file")?;
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(absolute, flags).and_then(|connection| {
            connection.busy_timeout(BUSY_TIMEOUT)?;
            connection.pragma_update(None, "foreign_keys", true)?;
            Ok(connection)
        });
        let connection = connection.map_err(|error| explain(error, "open", path))?;
        let state = Self { connection, path: path.into(), identity: identity(path) };
        state.prepare()?;
        Ok(state)
    }

    /// Refuses a foreign, newer or damaged file before writing anything to it. Upgrades an older file.
    fn prepare(&self) -> anyhow::Result<()> {
        let name = self.path.display();
        let (application, version, is_blank) = self.read(|file| {
            let is_blank = file.query_row("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get(0))?;
            Ok((pragma::<i32>(file, "application_id")?, schema_version(file)?, is_blank))
        })?;
        ensure!(
            application == APPLICATION_ID || (is_blank && application == 0 && version == 0),
            "{name} is another program's database, not a state file; name another file"
        );
        let known = MIGRATIONS.len();
        ensure!(
            version <= known,
            "the state file {name} has version {version}, from a newer sailcheck, and this one reads up to version \
             {known}; upgrade sailcheck, or name another file"
        );
        if self.read(|file| pragma::<String>(file, "quick_check"))? != "ok" {
            bail!("cannot read the state file {name}: {DAMAGED}");
        }
        if version < known { self.write(upgrade) } else { Ok(()) }
    }
}

/// The file's device and inode, to detect a replacement. Only Unix lets an open file be deleted.
fn identity(path: &Path) -> Option<(u64, u64)> {
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;
    #[cfg(unix)]
    return path.metadata().ok().map(|file| (file.dev(), file.ino()));
    #[cfg(not(unix))]
    return path.exists().then_some((0, 0));
}

fn upgrade(file: &Transaction<'_>) -> rusqlite::Result<()> {
    // Another process may have done it since the version was read.
    for (version, statements) in (1..).zip(MIGRATIONS).skip(schema_version(file)?) {
        file.execute_batch(statements)?;
        file.pragma_update(None, "user_version", version)?;
    }
    file.pragma_update(None, "application_id", APPLICATION_ID)
}

fn schema_version(file: &Connection) -> rusqlite::Result<usize> {
    Ok(pragma::<u32>(file, "user_version")? as usize)
}

fn pragma<T: rusqlite::types::FromSql>(file: &Connection, name: &str) -> rusqlite::Result<T> {
    file.pragma_query_value(None, name, |row| row.get(0))
}

const DAMAGED: &str = "it is damaged, and was left as it is; restore it, or move it away and sync again";

fn explain(error: rusqlite::Error, verb: &str, path: &Path) -> anyhow::Error {
    let cause = match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => "the disk is full; the file keeps what it held".into(),
        Some(ErrorCode::ReadOnly) => "it or its folder is read-only".into(),
        Some(ErrorCode::CannotOpen) => "its folder is missing or read-only, or access is denied".into(),
        Some(ErrorCode::NotADatabase) => "it is damaged, or is not a state file, and was left as it is".into(),
        Some(ErrorCode::DatabaseCorrupt) => DAMAGED.into(),
        Some(ErrorCode::DatabaseBusy) => format!("another process has kept it locked for {BUSY_TIMEOUT:?}"),
        Some(ErrorCode::SystemIoFailure) => format!("{error}; check the disk, its free space and any quota"),
        None if matches!(error, rusqlite::Error::FromSqlConversionFailure(..)) => format!("{DAMAGED} ({error})"),
        _ => error.to_string(),
    };
    anyhow!("cannot {verb} the state file {}: {cause}", path.display())
}
