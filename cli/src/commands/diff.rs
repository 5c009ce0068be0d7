//! `sailcheck diff`

use std::io::{self, Write};
use std::path::PathBuf;

use sailcheck_core::Outcome;
use sailcheck_publisher as publisher;
use sailcheck_publisher::{Change, Diff, Remark};

use super::lint::{Options, input::Input};
use crate::diagnostics::ReportFormat;
use crate::exit::CheckFailed;
use crate::files;
use crate::output::{self, STRONG, counted, outcome_style};

/// Show which verdicts change between two versions of a SAIL document
///
/// Also shows when you can start sending from new addresses, if you publish the new version now.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sailcheck diff old.toml sail.toml
  sailcheck diff https://example.com sail.toml
  git show main:sail.toml | sailcheck diff - sail.toml --deny-warnings --allow refuted-by-old")]
pub struct Args {
    /// The published version: a file, or an origin such as https://example.com. Give an empty file if nothing is
    /// published yet
    old: PathBuf,
    /// The new version
    new: PathBuf,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    anyhow::ensure!(
        !files::is_stdio(&args.old) || !files::is_stdio(&args.new),
        "only one of the versions can come from standard input"
    );
    let Options { warnings, example, config, clock, format } = args.options;
    let fetcher = config.fetcher(format.into())?;
    let (old, new) = (Input::read(&args.old, &fetcher)?, Input::read(&args.new, &fetcher)?);
    let diff = publisher::diff_allowing(&old.body, &new.body, example.space(), clock.now(), &warnings.allowed());
    let is_valid = diff.valid && warnings.tolerate(diff.diagnostics.len());
    if format == ReportFormat::Json {
        output::print_json(&diff)?;
        return CheckFailed::unless(is_valid);
    }
    let mut out = output::stdout();
    write_changes(&mut out, &diff)?;
    for (source, input) in [(Diff::OLD, &old), (Diff::NEW, &new)] {
        let found = diff.diagnostics.iter().filter(|diagnostic| diagnostic.source.as_deref() == Some(source));
        format.write(&mut out, &input.name, &input.body, found)?;
    }
    for &remark in &diff.remarks {
        writeln!(out, "{}", sentence(remark))?;
    }
    CheckFailed::unless(is_valid)
}

fn write_changes(out: &mut impl Write, diff: &Diff) -> io::Result<()> {
    for change in &diff.changes {
        let (names, others) = (change.services.join(", "), more(change.service_count - change.services.len()));
        let [before, after] = [change.before, change.after].map(outcome_text);
        writeln!(out, "{STRONG}{names}{STRONG:#}{others}: {before} -> {after}")?;
        write_ranges(out, change)?;
        writeln!(out)?;
    }
    Ok(())
}

fn write_ranges(out: &mut impl Write, change: &Change) -> io::Result<()> {
    if change.elsewhere {
        let is_listed_in_both = ![change.before, change.after].contains(&Outcome::Indeterminate);
        let which = if is_listed_in_both { " that is neither confirmed nor exclusive" } else { "" };
        return writeln!(out, "  any other address{which}");
    }
    change.ranges.iter().try_for_each(|range| writeln!(out, "  {range}"))?;
    match change.range_count - change.ranges.len() {
        0 => Ok(()),
        rest => writeln!(out, " {}", more(rest)),
    }
}

fn outcome_text(outcome: Outcome) -> String {
    let style = outcome_style(outcome);
    let note = if outcome == Outcome::Indeterminate { " (not listed)" } else { "" };
    format!("{style}{}{style:#}{note}", outcome.as_str())
}

fn more(count: usize) -> String {
    if count == 0 { String::new() } else { format!(" and {count} more") }
}

fn sentence(remark: Remark) -> String {
    match remark {
        Remark::Invalid => "Nothing was compared, because consumers ignore a version that is not valid.".into(),
        Remark::First => "The old version is empty, so the new one is taken to be the first.".into(),
        Remark::Count { found, shown, complete: false } => {
            format!("At least {} of verdict, of which {shown} are shown.", counted(found, "change"))
        }
        Remark::Count { found: 0, .. } => "No verdict changes.".into(),
        Remark::Count { found, shown, .. } if found > shown => {
            format!("{found} changes of verdict, of which {shown} are shown.")
        }
        Remark::Count { found, .. } => format!("{} of verdict.", counted(found, "change")),
        Remark::Expiry { old, new } => format!("A copy received now expires at {new}, instead of {old}."),
        Remark::StopFirst => "Stop sending from the addresses that become refuted before you publish.".into(),
        Remark::Wait { until } => {
            format!("If you publish now, the new addresses are safe to use from {STRONG}{until}{STRONG:#}.")
        }
        Remark::SafeAtOnce => "The new addresses are safe at once: no copy of the old version refutes them.".into(),
    }
}
