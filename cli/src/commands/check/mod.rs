//! `sailcheck check`

mod batch;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sailcheck_core::{Bundle, Explanation, MAX_DOCUMENT_SIZE, Origin, Request, Timestamp, compile_document};

use crate::exit::Wanting;
use crate::options::{Clock, ExampleOption, Format};
use crate::{diagnostics, files, output};

const EXAMPLES: &str = "\
Examples:
  sailcheck check --bundle sailcheck.bundle --ip 66.249.66.1 --user-agent Googlebot/2.1
  sailcheck check --document sail.toml --origin example.com --batch requests.jsonl";

/// Give the verdict on a request, and explain it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("source").required(true).args(["bundle", "document"]))]
#[command(group = clap::ArgGroup::new("requests").required(true).args(["ip", "batch"]))]
pub struct Args {
    /// Judge by this bundle
    #[arg(long, value_name = "FILE", conflicts_with_all = ["origin", "received", "example"])]
    bundle: Option<PathBuf>,
    /// Judge by this SAIL document, with every name in it pinned
    #[arg(long, value_name = "FILE", requires = "origin")]
    document: Option<PathBuf>,
    /// The origin that publishes the document
    #[arg(long, value_name = "URL")]
    origin: Option<Origin>,
    /// When the document was received [default: now]
    #[arg(long, value_name = "TIME")]
    received: Option<Timestamp>,
    #[command(flatten)]
    example: ExampleOption,
    /// The request's source address
    #[arg(long, value_name = "ADDRESS", requires = "user_agent")]
    ip: Option<OsString>,
    /// Its User-Agent header
    #[arg(long, value_name = "TEXT", conflicts_with = "batch", allow_hyphen_values = true)]
    user_agent: Option<OsString>,
    /// Its path, which the policy may exempt
    #[arg(long, conflicts_with = "batch")]
    path: Option<OsString>,
    /// Many requests, as JSON Lines of {"ip", "userAgent"} with an optional "path"
    #[arg(long, value_name = "FILE")]
    batch: Option<PathBuf>,
    #[command(flatten)]
    clock: Clock,
    /// The form of the report [default: text, or json with --batch]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let now = args.clock.now();
    let standard =
        [&args.bundle, &args.document, &args.batch].into_iter().flatten().filter(|path| files::is_standard(path));
    anyhow::ensure!(standard.count() < 2, "only one file can be standard input");
    let bundle = match (&args.bundle, &args.document, &args.origin) {
        (Some(path), ..) => files::read_bundle(path)?,
        (_, Some(path), Some(origin)) => bundle_of_document(path, origin, &args, now)?,
        _ => anyhow::bail!("give --bundle, or --document and --origin"),
    };
    if let Some(path) = &args.batch {
        return batch::run(&bundle, path, now, args.format.unwrap_or(Format::Json));
    }
    let [address, user_agent, path] =
        [&args.ip, &args.user_agent, &args.path].map(|text| text.as_deref().unwrap_or_default().as_encoded_bytes());
    let explanation = bundle.explain(&Request { address, user_agent, path, now });
    let mut out = output::stdout();
    match args.format.unwrap_or_default() {
        Format::Text => write_explanation(&mut out, &explanation)?,
        Format::Json => writeln!(out, "{}", explanation.to_json())?,
    }
    Ok(())
}

fn bundle_of_document(path: &Path, origin: &Origin, args: &Args, now: Timestamp) -> anyhow::Result<Bundle> {
    let body = files::read(path, MAX_DOCUMENT_SIZE)?;
    let compiled = compile_document(&body, origin, args.received.unwrap_or(now), args.example.space(), now);
    let name = files::name(path);
    diagnostics::write(&mut anstream::stderr(), &name, &body, &compiled.diagnostics)?;
    let bytes = compiled.value.ok_or_else(|| Wanting::Because(format!("{name} is not a valid document")))?;
    Ok(Bundle::load(&bytes)?)
}

fn write_explanation(out: &mut impl Write, explanation: &Explanation<'_>) -> io::Result<()> {
    let verdict = &explanation.verdict;
    let style = output::outcome_style(verdict.outcome());
    write!(out, "{style}{}{style:#}", verdict.outcome().as_str())?;
    if let Some(service) = verdict.service() {
        write!(out, ": {} of {}", service.name(), service.origin())?;
    }
    writeln!(out)?;
    for claim in &explanation.claims {
        writeln!(out, "  {}{}", if claim.mention { "Only a mention. " } else { "" }, claim.sentence())?;
    }
    writeln!(out, "  {}", explanation.consequence())?;
    writeln!(out, "  Sailcheck-Verdict: {}", verdict.header())
}
