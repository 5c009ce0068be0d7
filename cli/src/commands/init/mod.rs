//! `sailcheck init`

use std::path::{Path, PathBuf};

use sailcheck_core::Authority;

use crate::{files, output};

const STARTER: &str = include_str!("starter.toml");

/// Create a sailcheck.toml to start from
///
/// The file verifies every crawler in the built-in catalogue. It only labels requests and blocks nothing, so it is safe
/// to deploy unchanged.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  sailcheck init\n  sailcheck init --site example.com")]
pub struct Args {
    /// Your site's host, such as example.com or *.example.com. Needed only to check signed requests. The `www.` host is
    /// added too. May be repeated
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    site: Vec<Authority>,
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = files::DEFAULT_CONFIG)]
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
    if files::is_stdio(&args.out) {
        return files::replace(&args.out, configuration.as_bytes());
    }
    let path = args.out.display();
    anyhow::ensure!(args.force || !args.out.is_file(), "{path} exists already; --force replaces it");
    files::replace(&args.out, configuration.as_bytes())?;
    let option = if args.out == Path::new(files::DEFAULT_CONFIG) { String::new() } else { format!(" --config {path}") };
    output::note(format_args!(
        "Wrote {path}. Next, fetch the crawlers' address lists and check an access log:\n  \
         sailcheck sync{option}\n  \
         sailcheck audit access.log"
    ));
    Ok(())
}
