//! `sailcheck lint`

use std::io::Write;
use std::path::PathBuf;

use sailcheck_core::{MAX_DOCUMENT_SIZE, publisher};

use crate::exit::Wanting;
use crate::options::{Clock, ExampleOption, Format, FormatOption};
use crate::{diagnostics, files, output};

/// Validate a SAIL document
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sailcheck lint sail.toml")]
pub struct Args {
    /// The document
    file: PathBuf,
    #[command(flatten)]
    example: ExampleOption,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    report: FormatOption,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let body = files::read(&args.file, MAX_DOCUMENT_SIZE)?;
    let checked = publisher::lint(&body, args.example.space(), args.clock.now());
    match args.report.format {
        Format::Json => output::print_json(&checked)?,
        Format::Text => {
            let (mut out, name) = (output::stdout(), files::name(&args.file));
            diagnostics::write(&mut out, &name, &body, &checked.diagnostics)?;
            writeln!(out, "{name} is {}.", if checked.value.is_some() { "valid" } else { "not valid" })?;
        }
    }
    Wanting::unless(checked.value.is_some())
}
