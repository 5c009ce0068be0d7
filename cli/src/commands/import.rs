//! `sailcheck import`

use std::path::{Path, PathBuf};

use sailcheck_core::{AddressList, Diagnostic, MAX_DOCUMENT_SIZE, MAX_LIST_SIZE, Printable, Timestamp};
use sailcheck_publisher as publisher;
use sailcheck_publisher::{Expiry, Import, ImportError, Target};

use super::lint::warnings::WarningOptions;
use super::renew::{lifetime, refusal, renewed};
use crate::exit::CheckFailed;
use crate::options::{Clock, ExampleOption};
use crate::{diagnostics, files, output};

/// Create or update a SAIL document from IP address lists
///
/// A list can be JSON (JAFAR or another layout), JSON inside an HTML page, one prefix on each line, or a geofeed. The
/// result is checked as by `lint`, and an update also as by `diff`. With --deny-warnings, nothing is written if there
/// is a warning.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  sailcheck import bot.json --service ExampleBot --expires-in 14d --out sail.toml
  sailcheck import bot.json --update sail.toml")]
pub struct Args {
    /// The list files. The document gets the addresses of all of them
    #[arg(required = true, value_name = "LIST")]
    lists: Vec<PathBuf>,
    /// Your crawler's name in User-Agent. May be repeated. NAME=LABEL gives that crawler only the list entries with
    /// that label. With --update, the service whose prefixes are replaced
    #[arg(long = "service", required_unless_present = "update", value_name = "NAME", value_delimiter = ',')]
    services: Vec<String>,
    /// Use only the list entries with this label, or all entries with '*'. May be repeated
    #[arg(long, value_name = "LABEL")]
    select: Vec<String>,
    /// State that your crawlers use no other addresses, so that sites can refute impostors
    #[arg(long)]
    exhaustive: bool,
    /// Set `expires` to this long from now, such as 14d. Extend it later with `sailcheck renew`
    #[arg(long, value_name = "DURATION", value_parser = lifetime, conflicts_with = "expires_after")]
    expires_in: Option<u32>,
    /// Set `expires_after`: how long a site may use a copy after fetching it [default: 604800, which is 7 days]
    #[arg(long, value_name = "SECONDS")]
    expires_after: Option<u32>,
    /// Replace the prefixes in this document, and keep the rest. `modified` changes only if the prefixes do
    #[arg(long, value_name = "FILE", conflicts_with_all = ["exhaustive", "expires_after"])]
    update: Option<PathBuf>,
    /// The prefix set to update, where the document has several
    #[arg(long, value_name = "NAME", requires = "update", conflicts_with = "services")]
    set: Option<String>,
    /// Write the document to this file, atomically [default: the file of --update, or else standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    warnings: WarningOptions,
    #[command(flatten)]
    example: ExampleOption,
    #[command(flatten)]
    clock: Clock,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (space, now, allowed) = (args.example.space(), args.clock.now(), args.warnings.allowed());
    let mut printer = Printer::default();
    let mut import = Import::new(args.services.clone());
    import.select = args.select.clone();
    import.exhaustive = args.exhaustive;
    import.expiry = args.expires_in.map(Expiry::In).or(args.expires_after.map(Expiry::After)).unwrap_or(import.expiry);
    let labels = import.labels();
    let lists =
        args.lists.iter().map(|path| read(path, &labels, &args, &mut printer)).collect::<anyhow::Result<Vec<_>>>()?;

    let (old, new) = match &args.update {
        Some(path) => update(path, &import, &lists, &args, now)?,
        None => (Vec::new(), import.document(&lists, now).map_err(failure)?),
    };
    let out = args.out.as_deref().or(args.update.as_deref()).unwrap_or(Path::new("-"));
    let name = if files::is_stdio(out) { "the document".into() } else { files::name(out) };
    let linted = publisher::lint_allowing(new.as_bytes(), space, now, &allowed);
    if linted.value.is_none() {
        return Err(refusal(&name, new.as_bytes(), linted.errors(), "it would not be valid"));
    }
    printer.print(&name, new.as_bytes(), &linted.diagnostics)?;
    let diff = args.update.is_some().then(|| publisher::diff_allowing(&old, new.as_bytes(), space, now, &allowed));
    if let Some(diff) = &diff {
        printer.print(&name, new.as_bytes(), &diff.diagnostics)?;
    }
    if !args.warnings.tolerate(printer.printed) {
        return Err(refusal(&name, b"", [], "there are warnings, and --deny-warnings is set"));
    }
    files::replace(out, new.as_bytes())?;
    if let Some((old, new)) = diff.and_then(|diff| diff.old.zip(diff.new)) {
        let news = if old.modified == new.modified { "has the same prefixes as before" } else { "has new prefixes" };
        output::note(format_args!("{} {news}.", Printable(&name)));
    }
    Ok(())
}

/// The document before and after its prefixes are replaced.
fn update(
    path: &Path,
    import: &Import,
    lists: &[AddressList],
    args: &Args,
    now: Timestamp,
) -> anyhow::Result<(Vec<u8>, String)> {
    let target = match (&args.set, args.services.as_slice()) {
        (Some(set), _) => Target::Set(set),
        (None, [service]) => Target::Service(service),
        (None, []) => Target::Only,
        _ => anyhow::bail!("--update takes one --service; for several that share a prefix set, name it with --set"),
    };
    let (old, name, space) = (files::read(path, MAX_DOCUMENT_SIZE)?, files::name(path), args.example.space());
    let body = args.expires_in.map(|seconds| renewed(&name, &old, space, seconds, now)).transpose()?;
    let body = body.as_ref().unwrap_or(&old);
    let new = import.update(body, space, target, lists, now).map_err(|error| match &error {
        ImportError::Invalid(errors) => refusal(&name, body, errors, &error),
        ImportError::Ambiguous(_) => anyhow::anyhow!("{error} with --set or --service"),
        _ => failure(error),
    })?;
    Ok((old, new))
}

fn failure(error: ImportError) -> anyhow::Error {
    match error {
        ImportError::TooLarge { .. } => CheckFailed::Because(error.to_string()).into(),
        usage => usage.into(),
    }
}

fn read(path: &Path, labels: &[String], args: &Args, printer: &mut Printer) -> anyhow::Result<AddressList> {
    let (body, name) = (files::read(path, MAX_LIST_SIZE)?, files::name(path));
    let checked = AddressList::parse(&body, args.example.space(), labels);
    printer.print(&name, &body, &checked.diagnostics)?;
    let list = checked.value.ok_or_else(|| CheckFailed::Because(format!("{name} is not a valid list")))?;
    let allowed = args.warnings.allowed();
    printer.print(&name, &body, &publisher::lint_list(&list, &body, labels, &allowed))?;
    // An update never takes `modified` from a list.
    if args.update.is_none() {
        printer.print(&name, &body, &publisher::lint_creation_time(&list, &body, &allowed))?;
    }
    Ok(list)
}

/// Prints diagnostics to standard error, and counts them.
#[derive(Default)]
struct Printer {
    printed: usize,
}

impl Printer {
    fn print(&mut self, name: &str, body: &[u8], found: &[Diagnostic]) -> std::io::Result<()> {
        self.printed += found.len();
        diagnostics::write(&mut anstream::stderr(), name, body, found)
    }
}
