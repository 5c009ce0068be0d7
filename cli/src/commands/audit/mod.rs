//! `sailcheck audit`

mod filter;
mod input;
mod typed;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use sailcheck_audit::{
    Audit, FieldNames, Layout, LookUp, Settings, page, write_text, write_user_agents, write_warnings,
};
use sailcheck_core::{Bundle, Config, Hosts, MAX_ROBOTS_SIZE, RobotsFile, Timestamp, compile};

use crate::exit::CheckFailed;
use crate::files::DEFAULT_BUNDLE;
use crate::options::Clock;
use crate::resolver::{DnsOptions, Resolver};
use crate::{diagnostics, files, output};
use filter::FilterOptions;
use input::Progress;

/// A resolver counts as dead after this many failures without any answer. Fewer failures could just be addresses with
/// broken name servers.
const FAILURES_OF_A_DEAD_RESOLVER: usize = 20;

const AFTER_HELP: &str = "\
Log formats are detected line by line: Apache, nginx, Nginx Proxy Manager, Caddy, Traefik, HAProxy, Envoy,
Envoy Gateway, Istio, IIS, Cloudflare, Google Cloud, AWS ALB and CloudFront. Lines may be wrapped by Docker,
Kubernetes, syslog, journald or grep. For any other format, use --log-format or --address-field.
In a log from `sailcheck serve --log`, the logged verdicts are used.

Examples:
  sailcheck audit /var/log/nginx/access.log*
  sailcheck audit access.log --format html > report.html
  sailcheck audit access.log --robots public/robots.txt
  sailcheck audit access.log --since 24h --service Slackbot-LinkExpanding
  sailcheck audit access.log --log-format '$remote_addr [$time_local] \"$request\" \"$http_user_agent\"'
  sailcheck audit app.jsonl --address-field client.ip --user-agent-field http.agent";

const OTHER_JSON: &str = "Custom JSON logs (write a nested field as client.ip)";

/// Report on access logs: which crawlers came, which were impostors, and what your rules would do
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The log files, plain or compressed with gzip, zstd, xz or bzip2. Use - for standard input
    #[arg(value_name = "LOG", required = true)]
    logs: Vec<PathBuf>,
    /// The bundle to check requests against. Its lists are used even if they have expired [default: sailcheck.bundle,
    /// or the built-in catalogue if that file is missing]
    #[arg(long, value_name = "FILE")]
    bundle: Option<PathBuf>,
    /// Report which crawlers ignore this robots.txt [default: the robots.txt files in the bundle]
    #[arg(long, value_name = "FILE")]
    robots: Option<PathBuf>,
    /// The output format
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,
    /// How many of your own proxies are in front of the server. The client's IP address is then read from
    /// X-Forwarded-For, that many entries from the end
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    trusted_hops: u8,
    /// Parse lines with this nginx log_format. Give the text with its $variables, or the whole directive
    #[arg(long, value_name = "TEMPLATE", conflicts_with = "address_field", allow_hyphen_values = true)]
    log_format: Option<String>,
    #[command(flatten)]
    dns: DnsOptions,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    filter: FilterOptions,
    /// The field with the client's IP address
    #[arg(long, value_name = "NAME", help_heading = OTHER_JSON)]
    address_field: Option<String>,
    /// The field with User-Agent
    #[arg(long, value_name = "NAME", help_heading = OTHER_JSON, requires = "address_field")]
    user_agent_field: Option<String>,
    /// The field with the time
    #[arg(long, value_name = "NAME", help_heading = OTHER_JSON, requires = "address_field")]
    time_field: Option<String>,
    /// The field with the path
    #[arg(long, value_name = "NAME", help_heading = OTHER_JSON, requires = "address_field")]
    path_field: Option<String>,
    /// The field with the size of the response
    #[arg(long, value_name = "NAME", help_heading = OTHER_JSON, requires = "address_field")]
    bytes_field: Option<String>,
    /// The field with the status of the response
    #[arg(long, value_name = "NAME", help_heading = OTHER_JSON, requires = "address_field")]
    status_field: Option<String>,
    /// The field with the host
    #[arg(long, value_name = "NAME", help_heading = OTHER_JSON, requires = "address_field")]
    host_field: Option<String>,
    /// The field with Referer
    #[arg(long, value_name = "NAME", help_heading = OTHER_JSON, requires = "address_field")]
    referrer_field: Option<String>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// For programs
    Json,
    /// One self-contained page, with charts
    Html,
    /// The User-Agent headers of unknown crawlers, as input for `sailcheck discover`
    UserAgents,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let standard = args.logs.iter().chain(&args.bundle).chain(&args.robots).filter(|path| files::is_stdio(path));
    anyhow::ensure!(standard.count() < 2, "only one file can be standard input");
    let layout = layout(&args)?;
    let (now, default_bundle) = (args.clock.now(), Path::new(DEFAULT_BUNDLE));
    // A broken symlink is an error. Only a missing file means that the site has not run `sync` yet.
    let lacks_bundle = args.bundle.is_none() && default_bundle.symlink_metadata().is_err();
    let bundle = match lacks_bundle {
        true => built_in_bundle(now)?,
        false => files::read_bundle(args.bundle.as_deref().unwrap_or(default_bundle))?,
    };
    files::warn_if_outdated(args.bundle.as_deref().unwrap_or(default_bundle));
    let settings = Settings {
        layout,
        trusted_hops: args.trusted_hops.into(),
        is_enforcing: bundle.services().any(|service| service.is_enforced()),
        commands: typed::commands(&args, lacks_bundle),
        filter: args.filter.at(now)?,
        robots: args.robots.as_deref().map(read_robots).transpose()?.map(Arc::new),
        lacks_bundle,
        ..Settings::new(now)
    };
    let bundle = bundle.enforcing();
    let progress = Progress::over(&args.logs)?;
    let resolver = args.dns.resolver().filter(|_| !lacks_bundle && !bundle.host_patterns().is_empty());
    let mut audit = Audit::new(&bundle, &settings, resolver.map(|resolver| look_up(resolver, &bundle, &progress)));
    for path in &args.logs {
        audit.read(files::name(path), input::open(path, &progress)?);
    }
    progress.finish();
    let report = audit.into_report();

    match args.format {
        Format::Text => write_text(&mut output::stdout(), &report)?,
        Format::Json => output::print_json(&report)?,
        Format::Html => writeln!(io::stdout().lock(), "{}", page(&report, settings.now))?,
        Format::UserAgents => write_user_agents(&mut output::stdout(), &report)?,
    }
    // These two formats usually go to a file, so warnings also go to standard error. A failure to write there must not
    // fail the report.
    if matches!(args.format, Format::Html | Format::UserAgents) {
        let _ = write_warnings(&mut anstream::stderr(), &report);
    }
    match report.fault() {
        Some(fault) => Err(CheckFailed::Because(fault).into()),
        None => Ok(()),
    }
}

/// A bundle with every crawler in the catalogue, but no address lists.
fn built_in_bundle(now: Timestamp) -> anyhow::Result<Bundle> {
    let config = Config::parse(b"catalogue.categories = ['all']").value;
    let bytes = config.and_then(|config| compile(&config, &[], now).value);
    Ok(Bundle::load(&bytes.context("cannot compile the built-in catalogue")?)?)
}

fn read_robots(path: &Path) -> anyhow::Result<RobotsFile> {
    let (name, bytes) = (files::name(path), files::read(path, MAX_ROBOTS_SIZE)?);
    let checked = RobotsFile::parse(&bytes);
    // A failure of standard error must not fail the report.
    let _ = diagnostics::write(&mut anstream::stderr(), &name, &bytes, &checked.diagnostics);
    checked.value.with_context(|| format!("cannot use {name} as robots.txt"))
}

fn layout(args: &Args) -> anyhow::Result<Layout> {
    Ok(match (&args.log_format, &args.address_field) {
        (Some(template), _) => Layout::Nginx(template.parse().context("cannot use --log-format")?),
        (None, Some(address)) => Layout::Json(FieldNames {
            address: address.clone(),
            user_agent: args.user_agent_field.clone(),
            time: args.time_field.clone(),
            path: args.path_field.clone(),
            bytes: args.bytes_field.clone(),
            status: args.status_field.clone(),
            host: args.host_field.clone(),
            referrer: args.referrer_field.clone(),
        }),
        (None, None) => Layout::Known,
    })
}

/// Stops asking a resolver that has never answered. The report counts the failed lookups.
fn look_up<'a>(resolver: Resolver, bundle: &'a Bundle, progress: &'a Progress) -> LookUp<'a> {
    let (mut has_answered, mut failures) = (false, 0);
    Box::new(move |addresses| {
        if !has_answered && failures >= FAILURES_OF_A_DEAD_RESOLVER {
            return BTreeMap::new();
        }
        let found = progress.suspend(|| resolver.look_up_all(addresses, bundle.host_patterns()));
        let found =
            found.inspect_err(|error| output::warn(format_args!("cannot ask DNS: {error:#}"))).unwrap_or_default();
        has_answered |= found.values().any(Hosts::is_answered);
        failures += found.len();
        found
    })
}
