//! Reads users' files within a size limit, and replaces files atomically.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use anyhow::Context;
use sailcheck_core::{Bundle, MAX_BUNDLE_SIZE};

use crate::exit::CheckFailed;
use crate::output;

/// The files in the current folder that the commands use where no other is named.
pub const DEFAULT_CONFIG: &str = "sailcheck.toml";
pub const DEFAULT_BUNDLE: &str = "sailcheck.bundle";

/// Whether the path is `-`, which stands for standard input or output.
pub fn is_stdio(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether two paths lead to the same file, which need not exist yet.
pub fn is_same(first: &Path, second: &Path) -> bool {
    let resolve = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
    resolve(first) == resolve(second)
}

/// The name of an input in messages.
pub fn name(path: &Path) -> String {
    if is_stdio(path) { "standard input".into() } else { path.display().to_string() }
}

/// Opens a file, or standard input for `-`.
pub fn open(path: &Path) -> anyhow::Result<Box<dyn Read + Send>> {
    if is_stdio(path) {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).with_context(|| cannot_read(path))?))
}

pub fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", name(path))
}

/// Reads at most one byte more than the limit. That is enough for `core` to refuse the input, even if it never ends.
pub fn read(path: &Path, limit: usize) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes).with_context(|| cannot_read(path))?;
    Ok(bytes)
}

/// Fails if the file does not exist. The error names the command that creates the file.
pub fn require(path: &Path, maker: &str) -> anyhow::Result<()> {
    let is_missing = !is_stdio(path) && matches!(path.try_exists(), Ok(false));
    anyhow::ensure!(
        !is_missing,
        "{}: there is no such file. Change to the folder that has it, or run `{maker}` to create it",
        cannot_read(path)
    );
    Ok(())
}

pub fn read_bundle(path: &Path) -> anyhow::Result<Bundle> {
    require(path, "sailcheck sync")?;
    Bundle::load(&read(path, MAX_BUNDLE_SIZE)?)
        .map_err(|error| CheckFailed::Because(format!("cannot use {}: {error}", name(path))).into())
}

/// Warns if the bundle is the default one, and the configuration beside it was changed later.
pub fn warn_if_outdated(bundle: &Path) {
    let modified = |path: &str| fs::metadata(path).and_then(|file| file.modified()).ok();
    let times = modified(DEFAULT_CONFIG).zip(modified(DEFAULT_BUNDLE));
    if bundle == Path::new(DEFAULT_BUNDLE) && times.is_some_and(|(config, bundle)| config > bundle) {
        output::warn(format_args!(
            "{DEFAULT_CONFIG} is newer than {DEFAULT_BUNDLE}, so this result may use old rules. Run `sailcheck compile`"
        ));
    }
}

/// Writes a file atomically. `-` is standard output.
pub fn replace(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    if is_stdio(path) {
        let mut stdout = io::stdout().lock();
        return Ok(stdout.write_all(bytes).and_then(|()| stdout.flush())?);
    }
    replace_file(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Follow a symlink instead of replacing it. Write directly to a device or a pipe.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let existing = fs::metadata(&target).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // `create_new` honours the umask, so that a server under another user can read the result.
    let mut file = tempfile::Builder::new().prefix(".sailcheck").make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(target)?;
    Ok(())
}
