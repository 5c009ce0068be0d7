//! `sailcheck catalogue`

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};

use clap::builder::PossibleValuesParser;
use sailcheck_core::{CATEGORIES, Catalogue, CatalogueEntry, SourceKind};

use crate::exit::CheckFailed;
use crate::options::{Format, FormatOption};
use crate::output::{self, STRONG};

/// List the crawlers that sailcheck knows
///
/// Choose which of them to verify under [catalogue] in sailcheck.toml.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sailcheck catalogue --category search\n  sailcheck catalogue GPTBot")]
pub struct Args {
    /// Show the details of the crawlers whose name or origin contains this text
    filter: Option<String>,
    /// List only this category. May be repeated
    #[arg(long, value_parser = PossibleValuesParser::new(CATEGORIES), ignore_case = true, value_delimiter = ',')]
    category: Vec<String>,
    /// Print only the URLs of these crawlers' address lists, SAIL documents and keys
    #[arg(long, conflicts_with = "format")]
    urls: bool,
    #[command(flatten)]
    report: FormatOption,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let catalogue = Catalogue::built_in();
    let entries: Vec<&CatalogueEntry> = catalogue.entries().iter().filter(|entry| args.selects(entry)).collect();
    if let Some(filter) = args.filter.as_ref().filter(|_| entries.is_empty()) {
        let reason = catalogue.omission(filter).map(|reason| format!(": {reason}")).unwrap_or_default();
        return Err(CheckFailed::Because(format!("no entry matches `{filter}`{reason}")).into());
    }
    match args.report.format {
        Format::Json => output::print_json(&serde_json::json!({ "entries": entries })),
        Format::Text if args.urls => Ok(write_urls(&mut output::stdout(), &entries)?),
        Format::Text if args.filter.is_some() => Ok(write_in_full(&mut output::stdout(), &entries)?),
        Format::Text => Ok(write_table(&mut output::stdout(), &entries)?),
    }
}

impl Args {
    fn selects(&self, entry: &CatalogueEntry) -> bool {
        let filter = self.filter.as_deref().unwrap_or_default().to_ascii_lowercase();
        (entry.name.to_ascii_lowercase().contains(&filter) || entry.origin.as_str().contains(&filter))
            && (self.category.is_empty() || self.category.iter().any(|name| name.eq_ignore_ascii_case(&entry.category)))
    }
}

fn write_urls(out: &mut impl Write, entries: &[&CatalogueEntry]) -> io::Result<()> {
    let in_use = entries.iter().filter(|entry| entry.retired.is_none());
    let urls: BTreeSet<String> = in_use.flat_map(|entry| entry.fetched_urls()).collect();
    urls.iter().try_for_each(|url| writeln!(out, "{url}"))
}

fn write_table(out: &mut impl Write, entries: &[&CatalogueEntry]) -> io::Result<()> {
    let widest =
        |text: fn(&CatalogueEntry) -> &str| entries.iter().map(|entry| text(entry).len()).max().unwrap_or(0).max(8);
    let (name, category) = (widest(|entry| &entry.name), widest(|entry| &entry.category));
    let origin = widest(|entry| entry.origin.as_str());
    writeln!(out, "{STRONG}{:name$}  {:category$}  {:origin$}  Evidence{STRONG:#}", "Name", "Category", "Origin")?;
    for entry in entries {
        let (evidence, site) = (summary(entry), entry.origin.as_str());
        writeln!(out, "{:name$}  {:category$}  {site:origin$}  {evidence}", entry.name, entry.category)?;
    }
    let verifiable = entries.iter().filter(|entry| !entry.is_name_only()).count();
    writeln!(out, "\n{}, {verifiable} of them verifiable.", output::counted(entries.len(), "name"))?;
    writeln!(
        out,
        "complete: impostors are refuted.\n\
         partial: the evidence has gaps, so no request is refuted.\n\
         shared: anyone can make this crawler fetch a URL."
    )?;
    writeln!(out, "Run `sailcheck catalogue NAME` for the details of one crawler.")
}

/// The entry's evidence in a few words, such as `list, DNS (complete)`.
fn summary(entry: &CatalogueEntry) -> String {
    let joined = |words: &[(bool, &str)]| {
        words.iter().filter(|(applies, _)| *applies).map(|&(_, word)| word).collect::<Vec<_>>().join(", ")
    };
    let evidence = joined(&[
        (!entry.urls.is_empty(), if entry.kind() == SourceKind::Document { "SAIL" } else { "list" }),
        (!entry.prefixes.is_empty(), "prefixes"),
        (!entry.hosts.is_empty(), "DNS"),
        (entry.signer.is_some(), "signature"),
        (entry.is_name_only(), "name only"),
    ]);
    let marks = joined(&[
        (entry.complete, "complete"),
        (entry.partial.is_some(), "partial"),
        (entry.shared.is_some(), "shared"),
        (entry.retired.is_some(), "retired"),
    ]);
    if marks.is_empty() { evidence } else { format!("{evidence} ({marks})") }
}

fn write_in_full(out: &mut impl Write, entries: &[&CatalogueEntry]) -> io::Result<()> {
    for (index, entry) in entries.iter().enumerate() {
        writeln!(out, "{}{STRONG}{}{STRONG:#}", if index == 0 { "" } else { "\n" }, entry.name)?;
        let mut row = |label: &str, value: &dyn Display| writeln!(out, "  {label:10}  {value}");
        if entry.family {
            row("also", &format_args!("every token that begins with `{}-`", entry.name))?;
        }
        row("origin", &entry.origin)?;
        row("category", &entry.category)?;
        entry.urls.iter().try_for_each(|url| row("source", url))?;
        entry.strays_to.iter().try_for_each(|url| row("strays to", url))?;
        entry.format.iter().try_for_each(|format| row("format", format))?;
        entry.select.iter().try_for_each(|label| row("select", label))?;
        let date = entry.prefixes_date.as_deref().unwrap_or_default();
        entry.prefixes.iter().try_for_each(|prefix| row("prefix", &format_args!("{prefix}, as of {date}")))?;
        entry.hosts.iter().try_for_each(|pattern| row("host", pattern))?;
        entry.signer.iter().try_for_each(|agent| row("signer", agent))?;
        entry.shared.iter().try_for_each(|reason| row("shared", reason))?;
        match (&entry.retired, &entry.partial) {
            (Some(reason), _) => row("retired", reason),
            (None, Some(reason)) => row("refuted", &format_args!("never: {reason}")),
            (None, None) => row("refuted", &refutation(entry)),
        }?;
    }
    Ok(())
}

fn refutation(entry: &CatalogueEntry) -> &'static str {
    if entry.is_name_only() {
        "never: only its name is known, so it cannot be confirmed either"
    } else if entry.urls.is_empty() && entry.hosts.is_empty() {
        "never: only a signature can confirm it, and a missing signature proves nothing"
    } else if entry.complete {
        "if it fails these checks, which its operator documents as complete"
    } else if entry.kind() == SourceKind::Document {
        "as its document says"
    } else {
        "only if you list it in `exhaustive` under `[catalogue]`"
    }
}
