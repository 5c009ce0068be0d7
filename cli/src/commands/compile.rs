//! `sailcheck compile`

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use sailcheck_core::{Diagnostic, RobotsBlock, Severity, SourceKind};
use sailcheck_holder::StoredCopy;

use crate::exit::CheckFailed;
use crate::options::{Clock, Format, FormatOption};
use crate::output::{self, counted};
use crate::site::Site;
use crate::state::options::{DEFAULT_STATE, OutOption, SiteOption};
use crate::state::{State, sources};

/// Build the bundle without using the network
///
/// Reads the configuration, the local files that it names, and the copies that `sync` has already fetched. If there is
/// an error, the existing bundle is not changed.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sailcheck compile\n  sailcheck compile --out /dev/null    # only checks the configuration"
)]
pub struct Args {
    #[command(flatten)]
    site: SiteOption,
    /// The state file that `sync` or `serve` wrote [default: sailcheck.db, if it exists]
    #[arg(long, value_name = "FILE")]
    state: Option<PathBuf>,
    #[command(flatten)]
    bundle: OutOption,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    report: FormatOption,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (format, now, out) = (args.report.format, args.clock.now(), &args.bundle.out);
    let site = Site::load(&args.site.config, format)?;
    let state = args.state.as_deref().unwrap_or(Path::new(DEFAULT_STATE));
    args.bundle.check(&site, state, format)?;
    let mut copies = site.local_copies()?;
    if args.state.is_some() || state.exists() {
        copies.extend(State::open(state)?.read(|file| sources::copies(file, &site.config))?);
    }
    let mut compiled = site.compile(&copies, now);
    if format == Format::Text {
        // Hide warnings about fetched sources. The site cannot fix them, and `sync` has already shown them.
        let is_fetched = |url: &String| sources::fetched(&site.config).any(|spec| spec.url == *url);
        let is_shown =
            |found: &Diagnostic| found.severity == Severity::Error || !found.source.as_ref().is_some_and(is_fetched);
        compiled.diagnostics.retain(is_shown);
        site.write_diagnostics(&mut anstream::stderr(), &copies, &compiled.diagnostics)?;
    }
    let is_valid = compiled.errors().next().is_none();
    let offered = compiled.value.take().filter(|_| is_valid);
    let published = offered.map(|offered| args.bundle.publish(&site, offered, now)).transpose()?;
    if format == Format::Json {
        output::print_json(&compiled)?;
    }
    let refusal = || CheckFailed::Because(format!("a source has errors, so {} was not changed", out.display()));
    let published = published.ok_or_else(refusal)?;
    if format == Format::Text {
        let all = site.config.sources().len();
        let lacking = match all.saturating_sub(copies.len() + published.carried.len()) {
            0 => String::new(),
            lacking => {
                format!(
                    " No copy yet of {lacking} of {}; run `sailcheck sync`, or see `sailcheck status`.",
                    counted(all, "source")
                )
            }
        };
        let done = if out == Path::new("/dev/null") {
            format!("{} is valid: {}.", site.name(), counted(site.config.names().count(), "name"))
        } else {
            format!("Wrote {}: {} bytes.", out.display(), published.bytes.len())
        };
        site.config.rule_summaries().iter().for_each(output::note);
        output::note(site.config.mode_summary());
        warn_of_outdated_blocks(&site, &copies);
        output::note(done + &lacking);
    }
    Ok(())
}

/// A rule with `robots_txt` enforces the block too. So an old block keeps rejecting a crawler that the rules now allow.
fn warn_of_outdated_blocks(site: &Site, copies: &[StoredCopy]) {
    let block = LazyCell::new(|| RobotsBlock::new(&site.config, None).ok());
    for (spec, path) in site.files().filter(|(spec, _)| spec.kind == SourceKind::Robots) {
        let copy = copies.iter().find(|copy| copy.url == spec.url);
        if copy.zip(block.as_ref()).is_some_and(|(copy, block)| block.is_outdated_in(&copy.body)) {
            output::warn(format_args!(
                "sailcheck's block in {} does not match the rules. Run `sailcheck robots --update` on that file, and \
                 compile again",
                path.display()
            ));
        }
    }
}
