//! `sailcheck check`

mod address;
mod batch;
mod checker;
mod json;
mod request;
mod text;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sailcheck_core::{Bundle, MAX_DOCUMENT_SIZE, Origin, Timestamp, compile_document};

use crate::exit::CheckFailed;
use crate::options::{Clock, ExampleOption, Format};
use crate::resolver::DnsOptions;
use crate::{diagnostics, files, output};
use checker::Checker;
use request::{Header, Request, RequestParts};

const EXAMPLES: &str = "\
Examples:
  # Is this request from Googlebot, and which rule applies?
  sailcheck check --ip 66.249.66.1 --user-agent Googlebot/2.1 --path /articles/1

  # Which crawlers use this IP address?
  sailcheck check --ip 66.249.66.1

  # Check a signed request
  sailcheck check --url https://example.com/ -H 'Signature-Agent: …' -H 'Signature-Input: …' -H 'Signature: …'

  # Test your own SAIL document on many requests
  sailcheck check --document sail.toml --origin example.com --batch requests.jsonl";

/// Show the verdict for one request, and explain why it is allowed or rejected
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group = clap::ArgGroup::new("requests").required(true).multiple(true).args(["ip", "url", "batch"]))]
#[command(mut_arg("example", |example| example.requires("document")))]
pub struct Args {
    /// The bundle to check against. `sailcheck sync` writes it
    #[arg(long, value_name = "FILE", default_value = files::DEFAULT_BUNDLE)]
    #[arg(conflicts_with_all = ["document", "origin", "received", "example"])]
    bundle: PathBuf,
    /// Check against this SAIL document instead of a bundle. Every service in the document is trusted
    #[arg(long, value_name = "FILE", requires = "origin")]
    document: Option<PathBuf>,
    /// The origin that publishes the document
    #[arg(long, value_name = "URL", requires = "document")]
    origin: Option<Origin>,
    /// Treat the document as fetched at this time [default: now]
    #[arg(long, value_name = "TIME", requires = "document")]
    received: Option<Timestamp>,
    #[command(flatten)]
    example: ExampleOption,
    /// The client's IP address. With no other details of a request, shows which address lists contain it
    #[arg(long, value_name = "ADDRESS")]
    ip: Option<OsString>,
    /// The request's User-Agent header
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    user_agent: Option<OsString>,
    /// The request's path and query, for rules with `paths` [default: taken from --url]
    #[arg(long)]
    path: Option<OsString>,
    /// The request's full URL. Needed for rules with `hosts`, and for a signed request
    #[arg(long)]
    url: Option<OsString>,
    /// The request's method [default: GET]
    #[arg(long)]
    method: Option<OsString>,
    /// A request header. May be repeated
    #[arg(long, short = 'H', value_name = "'NAME: VALUE'", value_parser = request::header)]
    header: Vec<Header>,
    /// Check many requests, one JSON object on each line. Each has "ip" and "userAgent", and may have "path", "url",
    /// "method" and "headers"
    #[arg(long, value_name = "FILE", conflicts_with_all = ["ip", "user_agent", "path", "url", "method", "header"])]
    batch: Option<PathBuf>,
    #[command(flatten)]
    dns: DnsOptions,
    #[command(flatten)]
    clock: Clock,
    /// The output format [default: text, or json with --batch]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let now = args.clock.now();
    let source = args.document.as_ref().unwrap_or(&args.bundle);
    let both_are_stdio = files::is_stdio(source) && args.batch.as_deref().is_some_and(files::is_stdio);
    anyhow::ensure!(!both_are_stdio, "only one file can be standard input");
    let bundle = match &args.origin {
        Some(origin) => bundle_of_document(source, origin, &args, now)?,
        None => files::read_bundle(source).inspect(|_| files::warn_if_outdated(source))?,
    };
    let mut checker = Checker::new(&bundle, now, args.dns.resolver());
    if let Some(path) = &args.batch {
        return batch::run(&mut checker, path, args.format.unwrap_or(Format::Json));
    }
    let format = args.format.unwrap_or_default();
    let [address, user_agent, path, url, method] =
        [args.ip, args.user_agent, args.path, args.url, args.method].map(|text| text.map(OsString::into_encoded_bytes));
    if user_agent.is_none() && url.is_none() && args.header.is_empty() {
        anyhow::ensure!(path.is_none() && method.is_none(), "to get a verdict, add --user-agent");
        return address::run(&bundle, &address.unwrap_or_default(), now, format);
    }
    let parts = RequestParts { address, user_agent, path, url, method, headers: args.header };
    let request = Request::try_from(parts).map_err(anyhow::Error::msg)?;
    checker.explain(&request, |explanation, checker| match format {
        Format::Text => Ok(text::write(&mut output::stdout(), &request, explanation, checker)?),
        Format::Json => output::print_json(&json::Report::new(explanation, checker.asks_dns())),
    })
}

fn bundle_of_document(path: &Path, origin: &Origin, args: &Args, now: Timestamp) -> anyhow::Result<Bundle> {
    let body = files::read(path, MAX_DOCUMENT_SIZE)?;
    let compiled = compile_document(&body, origin, args.received.unwrap_or(now), args.example.space(), now);
    let name = files::name(path);
    diagnostics::write(&mut anstream::stderr(), &name, &body, &compiled.diagnostics)?;
    let bytes = compiled.value.ok_or_else(|| CheckFailed::Because(format!("{name} is not a valid document")))?;
    Ok(Bundle::load(&bytes)?)
}
