//! `sailcheck init`

use std::path::PathBuf;

use crate::{files, output};

const CONFIGURATION: &str = include_str!("starter.toml");

/// Write a commented sailcheck.toml
///
/// It pins the whole catalogue and only labels requests, so it is safe to deploy as it stands.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sailcheck init")]
pub struct Args {
    /// Where to write it
    #[arg(long, value_name = "FILE", default_value = "sailcheck.toml")]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    if files::is_standard(&args.out) {
        return files::replace(&args.out, CONFIGURATION.as_bytes());
    }
    let path = args.out.display();
    anyhow::ensure!(args.force || !args.out.is_file(), "{path} exists already; --force replaces it");
    files::replace(&args.out, CONFIGURATION.as_bytes())?;
    output::note(format_args!(
        "Wrote {path}. Next, fetch the operators' lists and try them on a log:\n  \
         sailcheck sync --config {path} --state sailcheck.db --out sailcheck.bundle\n  \
         sailcheck audit access.log --bundle sailcheck.bundle"
    ));
    Ok(())
}
