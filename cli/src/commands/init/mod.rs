//! `sailcheck init`

use std::path::{Path, PathBuf};

use sailcheck_core::Authority;

use crate::{files, output};

const DEFAULT_PATH: &str = "sailcheck.toml";
const STARTER: &str = include_str!("starter.toml");

/// Write a commented sailcheck.toml
///
/// It pins the whole catalogue and only labels requests, so it is safe to deploy as it stands.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sailcheck init --site example.com")]
pub struct Args {
    /// A host of this site, such as example.com or *.example.com, for which signatures are checked. Its `www.` is included. May be repeated
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    site: Vec<Authority>,
    /// Where to write it
    #[arg(long, value_name = "FILE", default_value = DEFAULT_PATH)]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    // A site that answers at example.com nearly always answers at www.example.com too.
    let www = args.site.iter().filter_map(Authority::with_www).filter(|www| !args.site.contains(www));
    let hosts: Vec<_> = args.site.iter().cloned().chain(www).map(|host| format!("\"{}\"", host.as_str())).collect();
    let configuration = STARTER.replace("authorities = []", &format!("authorities = [{}]", hosts.join(", ")));
    if files::is_standard(&args.out) {
        return files::replace(&args.out, configuration.as_bytes());
    }
    let path = args.out.display();
    anyhow::ensure!(args.force || !args.out.is_file(), "{path} exists already; --force replaces it");
    files::replace(&args.out, configuration.as_bytes())?;
    let option = if args.out == Path::new(DEFAULT_PATH) { String::new() } else { format!(" --config {path}") };
    output::note(format_args!(
        "Wrote {path}. Next, fetch the operators' lists and try them on a log:\n  \
         sailcheck sync{option}\n  \
         sailcheck audit access.log"
    ));
    Ok(())
}
