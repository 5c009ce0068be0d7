//! `sailcheck check`

mod address;
mod batch;
mod json;
mod judge;
mod request;
mod text;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sailcheck_core::{Bundle, MAX_DOCUMENT_SIZE, Origin, Timestamp, compile_document};

use crate::exit::Wanting;
use crate::options::{Clock, ExampleOption, Format};
use crate::resolver::DnsOptions;
use crate::{diagnostics, files, output};
use judge::Judge;
use request::{Described, Header, Request};

const EXAMPLES: &str = "\
Examples:
  sailcheck check --ip 66.249.66.1 --user-agent Googlebot/2.1 --path /articles/1
  sailcheck check --ip 66.249.66.1
  sailcheck check --url https://example.com/ -H 'Signature-Agent: …' -H 'Signature-Input: …' -H 'Signature: …'
  sailcheck check --document sail.toml --origin example.com --batch requests.jsonl";

/// Give the verdict on a request, and explain it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("requests").required(true).multiple(true).args(["ip", "url", "batch"]))]
#[command(mut_arg("example", |example| example.requires("document")))]
pub struct Args {
    /// Judge by this bundle
    #[arg(long, value_name = "FILE", default_value = "sailcheck.bundle")]
    #[arg(conflicts_with_all = ["document", "origin", "received", "example"])]
    bundle: PathBuf,
    /// Judge by this SAIL document, with every name in it pinned
    #[arg(long, value_name = "FILE", requires = "origin")]
    document: Option<PathBuf>,
    /// The origin that publishes the document
    #[arg(long, value_name = "URL", requires = "document")]
    origin: Option<Origin>,
    /// When the document was received [default: now]
    #[arg(long, value_name = "TIME", requires = "document")]
    received: Option<Timestamp>,
    #[command(flatten)]
    example: ExampleOption,
    /// The request's source address. Alone, it says whose lists hold the address
    #[arg(long, value_name = "ADDRESS")]
    ip: Option<OsString>,
    /// Its User-Agent header
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    user_agent: Option<OsString>,
    /// Its path and query, for the rules [default: that of --url]
    #[arg(long)]
    path: Option<OsString>,
    /// Its whole URL, for rules with `hosts` and for a signed request
    #[arg(long)]
    url: Option<OsString>,
    /// Its method [default: GET]
    #[arg(long)]
    method: Option<OsString>,
    /// One of its headers. May be repeated
    #[arg(long, short = 'H', value_name = "'NAME: VALUE'", value_parser = request::header)]
    header: Vec<Header>,
    /// Many requests, as JSON Lines of {"ip", "userAgent"}, each with an optional "path", "url", "method" and "headers"
    #[arg(long, value_name = "FILE", conflicts_with_all = ["ip", "user_agent", "path", "url", "method", "header"])]
    batch: Option<PathBuf>,
    #[command(flatten)]
    dns: DnsOptions,
    #[command(flatten)]
    clock: Clock,
    /// The form of the report [default: text, or json with --batch]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let now = args.clock.now();
    let source = args.document.as_ref().unwrap_or(&args.bundle);
    let both_are_standard = files::is_standard(source) && args.batch.as_deref().is_some_and(files::is_standard);
    anyhow::ensure!(!both_are_standard, "only one file can be standard input");
    let bundle = match &args.origin {
        Some(origin) => bundle_of_document(source, origin, &args, now)?,
        None => files::read_bundle(source)?,
    };
    let mut judge = Judge::new(&bundle, now, args.dns.resolver());
    if let Some(path) = &args.batch {
        return batch::run(&mut judge, path, args.format.unwrap_or(Format::Json));
    }
    let format = args.format.unwrap_or_default();
    let [address, user_agent, path, url, method] =
        [args.ip, args.user_agent, args.path, args.url, args.method].map(|text| text.map(OsString::into_encoded_bytes));
    if user_agent.is_none() && url.is_none() && args.header.is_empty() {
        anyhow::ensure!(path.is_none() && method.is_none(), "a verdict needs a claim: add --user-agent");
        return address::run(&bundle, &address.unwrap_or_default(), now, format);
    }
    let described = Described { address, user_agent, path, url, method, headers: args.header };
    let request = Request::try_from(described).map_err(anyhow::Error::msg)?;
    judge.explain(&request, |explanation, judge| match format {
        Format::Text => Ok(text::write(&mut output::stdout(), &request, explanation, judge)?),
        Format::Json => output::print_json(&json::Report::new(explanation, judge.asks_dns())),
    })
}

fn bundle_of_document(path: &Path, origin: &Origin, args: &Args, now: Timestamp) -> anyhow::Result<Bundle> {
    let body = files::read(path, MAX_DOCUMENT_SIZE)?;
    let compiled = compile_document(&body, origin, args.received.unwrap_or(now), args.example.space(), now);
    let name = files::name(path);
    diagnostics::write(&mut anstream::stderr(), &name, &body, &compiled.diagnostics)?;
    let bytes = compiled.value.ok_or_else(|| Wanting::Because(format!("{name} is not a valid document")))?;
    Ok(Bundle::load(&bytes)?)
}
