//! `sailcheck lint`

pub(super) mod input;
pub(super) mod warnings;

use std::io::Write;
use std::path::PathBuf;

use sailcheck_core::{Checked, Key, MAX_DIAGNOSTICS, Printable};
use sailcheck_publisher as publisher;

use crate::diagnostics::ReportFormat;
use crate::exit::CheckFailed;
use crate::fetcher::ConfigOption;
use crate::options::{Clock, ExampleOption};
use crate::output::{self, counted};
use input::{Input, names_directory};
use warnings::WarningOptions;

/// Check a SAIL document or a key directory for errors and likely mistakes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sailcheck lint sail.toml
  sailcheck lint https://example.com
  sailcheck lint sail.toml --format github --deny-warnings --allow prefer-expires
  sailcheck lint --keys https://agent.example")]
pub struct Args {
    /// A file, or an origin to fetch from, such as https://example.com
    #[arg(value_name = "FILE|ORIGIN")]
    document: PathBuf,
    /// Check a key directory instead of a SAIL document. For an origin, give the URL that you send in Signature-Agent
    #[arg(long)]
    keys: bool,
    #[command(flatten)]
    options: Options,
}

// The options that `diff` has too.
#[derive(clap::Args)]
pub(super) struct Options {
    #[command(flatten)]
    pub warnings: WarningOptions,
    #[command(flatten)]
    pub example: ExampleOption,
    #[command(flatten)]
    pub config: ConfigOption,
    #[command(flatten)]
    pub clock: Clock,
    /// The output format
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: ReportFormat,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Options { warnings, example, config, clock, format } = args.options;
    let fetcher = config.fetcher(format.into())?;
    let wants_keys = args.keys || args.document.to_str().is_some_and(names_directory);
    let read = if wants_keys { Input::read_directory } else { Input::read };
    let Input { name, body } = read(&args.document, &fetcher)?;
    let allowed = warnings.allowed();
    let (space, now) = (example.space(), clock.now());
    let (checked, invalid) = if wants_keys || publisher::is_directory(&body) {
        let checked = publisher::lint_directory(&body, space, now, &allowed);
        (checked.map(|directory| directory.keys().to_vec()), "no usable key directory")
    } else {
        let checked = publisher::lint_allowing(&body, space, now, &allowed);
        (checked.map(|_| Vec::new()), "not valid, so consumers ignore all of it")
    };
    if format == ReportFormat::Json {
        output::print_json(&checked)?;
    } else {
        let mut out = output::stdout();
        format.write(&mut out, &name, &body, &checked.diagnostics)?;
        for Key { thumbprint, .. } in checked.value.iter().flatten() {
            writeln!(out, "keyid=\"{thumbprint}\"")?;
        }
        writeln!(out, "{} is {}.", Printable(&name), summary(&checked, invalid))?;
    }
    CheckFailed::unless(checked.value.is_some() && warnings.tolerate(checked.diagnostics.len()))
}

fn summary<T>(checked: &Checked<T>, invalid: &str) -> String {
    match (&checked.value, checked.diagnostics.len()) {
        (None, _) => invalid.into(),
        (Some(_), 0) => "valid".into(),
        (Some(_), count) if count > MAX_DIAGNOSTICS => format!("valid, with over {MAX_DIAGNOSTICS} warnings"),
        (Some(_), count) => format!("valid, with {}", counted(count, "warning")),
    }
}
