//! `sailcheck robots`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sailcheck_core::{MAX_ROBOTS_SIZE, Printable, RobotsBlock, RobotsHostError, RobotsText};
use similar::TextDiff;

use crate::exit::CheckFailed;
use crate::options::Format;
use crate::site::Site;
use crate::state::options::SiteOption;
use crate::{diagnostics, files, output};

/// Write your rules into robots.txt
///
/// Adds Disallow lines for the requests that your rules reject, even in observe mode. Without --update or --check, it
/// prints only the groups that block a crawler from the whole site. Those are safe to append to any robots.txt.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sailcheck robots --update public/robots.txt\n  sailcheck robots --check public/robots.txt"
)]
pub struct Args {
    /// Add or update sailcheck's block in this robots.txt, and keep the other lines. Use - to read standard input and
    /// print the result
    #[arg(long, value_name = "FILE")]
    update: Option<PathBuf>,
    /// Show what --update would change in this file. Exits with status 1 if the file is out of date
    #[arg(long, value_name = "FILE", conflicts_with = "update")]
    check: Option<PathBuf>,
    /// The host that serves this robots.txt. Needed if any rule has `hosts`
    #[arg(long)]
    host: Option<String>,
    #[command(flatten)]
    site: SiteOption,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let site = Site::load(&args.site.config, Format::Text)?;
    let block = RobotsBlock::new(&site.config, args.host.as_deref()).map_err(|error| match error {
        RobotsHostError::Missing(_) => anyhow::anyhow!("{error}; name one with --host"),
        _ => anyhow::anyhow!("--host: {error}"),
    })?;
    match (&args.update, &args.check) {
        (Some(path), _) => update(&block, path),
        (_, Some(path)) => check(&block, path),
        _ => print(&block),
    }
}

fn print(block: &RobotsBlock) -> anyhow::Result<()> {
    let text = block.appendix();
    write_notes(&text);
    if text.bytes.is_empty() && text.notes.is_empty() {
        output::note("No rule rejects a genuine crawler, so there is nothing to add to robots.txt.");
    }
    Ok(io::stdout().lock().write_all(&text.bytes)?)
}

fn update(block: &RobotsBlock, path: &Path) -> anyhow::Result<()> {
    let (before, after) = before_and_after(block, path)?;
    if files::is_stdio(path) {
        return files::replace(path, &after);
    }
    let outcome = match (after == before, path.exists()) {
        (true, true) => "already matches the rules",
        (true, false) => "was not created, because the rules add nothing to it",
        (false, true) => files::replace(path, &after).map(|()| "now matches the rules")?,
        (false, false) => files::replace(path, &after).map(|()| "was created")?,
    };
    output::note(format_args!("{} {outcome}.", Printable(path.display())));
    Ok(())
}

fn check(block: &RobotsBlock, path: &Path) -> anyhow::Result<()> {
    let ((before, after), name) = (before_and_after(block, path)?, files::name(path));
    if after == before {
        output::note(format_args!("{} matches the rules.", Printable(&name)));
        return Ok(());
    }
    let [before, after] = [&before, &after].map(|bytes| String::from_utf8_lossy(bytes));
    // After the timeout the diff is still correct, but may not be the shortest.
    let difference = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&*before, &*after);
    let difference = difference.unified_diff().header(&name, "after --update").to_string();
    let mut stdout = output::stdout();
    for line in difference.split(['\r', '\n']).filter(|line| !line.is_empty()) {
        writeln!(stdout, "{}", Printable(line))?;
    }
    Err(CheckFailed::Because(format!("{name} does not match the rules; run `sailcheck robots --update` on it")).into())
}

/// The file before and after the update. A missing file counts as empty, as it does for a crawler.
fn before_and_after(block: &RobotsBlock, path: &Path) -> anyhow::Result<(Vec<u8>, Vec<u8>)> {
    let is_absent = !files::is_stdio(path) && matches!(path.try_exists(), Ok(false));
    let before = if is_absent { Vec::new() } else { files::read(path, MAX_ROBOTS_SIZE)? };
    let (checked, name) = (block.update(&before), files::name(path));
    diagnostics::write(&mut anstream::stderr(), &name, &before, &checked.diagnostics)?;
    let text = checked.value.ok_or_else(|| CheckFailed::Because(format!("{name} cannot be updated")))?;
    write_notes(&text);
    Ok((before, text.bytes))
}

fn write_notes(text: &RobotsText) {
    text.notes.iter().for_each(|note| output::note(Printable(note)));
}
