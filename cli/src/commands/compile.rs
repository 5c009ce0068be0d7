//! `sailcheck compile`

use std::path::PathBuf;

use crate::exit::Wanting;
use crate::options::{Clock, Format, FormatOption};
use crate::site::Site;
use crate::{files, output};

/// Write the bundle from local files and what the state holds, without the network
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sailcheck compile --config sailcheck.toml --out sailcheck.bundle")]
pub struct Args {
    /// The site's sailcheck.toml
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
    /// The bundle. It is replaced only by a complete one
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    report: FormatOption,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let format = args.report.format;
    anyhow::ensure!(format == Format::Text || !files::is_standard(&args.out), "with --format json, --out needs a file");
    let site = Site::load(&args.config, format)?;
    let copies = site.local_copies()?;
    let compiled = site.compile(&copies, args.clock.now());
    if format == Format::Text {
        site.write_diagnostics(&mut anstream::stderr(), &copies, &compiled.diagnostics)?;
    }
    let bundle = compiled.value.as_ref().filter(|_| compiled.errors().next().is_none());
    if let Some(bundle) = bundle {
        files::replace(&args.out, bundle)?;
    }
    if format == Format::Json {
        output::print_json(&compiled)?;
    }
    let out = args.out.display();
    let bundle =
        bundle.ok_or_else(|| Wanting::Because(format!("a source is not valid, so {out} is left as it was")))?;
    if format == Format::Text {
        output::note(format_args!("Wrote {out}: {} bytes.", bundle.len()));
    }
    Ok(())
}
