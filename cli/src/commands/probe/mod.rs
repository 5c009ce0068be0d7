//! `sailcheck probe`

#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::io::{self, Write};

use anyhow::Context;
use hyper::header;
use sailcheck_core::{Diagnostic, Origin, Printable, Resource, Space};
use sailcheck_holder::Failure;
use sailcheck_publisher::{CacheHeaders, DirectoryProbe, Finding, Grade, Probe, Served};
use serde_json::json;

use super::lint::input::{directory_of, names_directory};
use crate::diagnostics;
use crate::exit::CheckFailed;
use crate::fetcher::{ConfigOption, Fetcher, header_value};
use crate::options::{Clock, ExampleOption, Format, FormatOption};
use crate::output::{self, BAD, DOUBTFUL, GOOD, counted};

/// Test that a published SAIL document or key directory is served correctly
///
/// Fetches the document as a site would. Checks the HTTP status, redirects, media type, validity, expiry and cache
/// headers. Each finding says what to change. Exits with status 1 if there is an error.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  sailcheck probe example.com --user-agent 'ExampleBot/1.0 (+https://example.com/bot)'\n  sailcheck probe --keys agent.example"
)]
pub struct Args {
    /// The origin to test, such as https://example.com, or the well-known URL of a key directory
    origin: String,
    /// Test a key directory instead. Give the URL that you send in Signature-Agent as the origin
    #[arg(long, conflicts_with = "user_agent")]
    keys: bool,
    /// Also check that this User-Agent header names a service in the document, and that its URL leads to the document
    #[arg(long, value_name = "STRING")]
    user_agent: Option<OsString>,
    /// Treat warnings as errors: exit with status 1
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    config: ConfigOption,
    #[command(flatten)]
    example: ExampleOption,
    #[command(flatten)]
    clock: Clock,
    #[command(flatten)]
    report: FormatOption,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let fetcher = args.config.fetcher(args.report.format)?;
    let report = if args.keys || names_directory(&args.origin) {
        anyhow::ensure!(
            args.user_agent.is_none(),
            "--user-agent is checked against a SAIL document, not a key directory"
        );
        let url = directory_of(&args.origin)?;
        let DirectoryProbe { findings, body, linted } =
            probe_directory(&fetcher, &url, args.example.space(), args.clock);
        Report { subject: ("url", url.clone()), url, body, diagnostics: linted.diagnostics, findings }
    } else {
        let origin = args.origin.parse().with_context(|| format!("{} is not an origin", args.origin))?;
        let mut probe = probe_origin(&fetcher, origin, args.example.space(), args.clock);
        if let Some(user_agent) = &args.user_agent {
            probe_user_agent(&fetcher, &mut probe, user_agent.as_encoded_bytes());
        }
        Report::from(&probe)
    };
    let passed = report.count(Grade::Error) == 0 && !(args.deny_warnings && report.count(Grade::Warning) > 0);
    match args.report.format {
        Format::Text => write_text(&mut output::stdout(), &report, passed)?,
        Format::Json => output::print_json(&json!({
            report.subject.0: report.subject.1,
            "passed": passed,
            "findings": report.findings,
            "diagnostics": report.diagnostics,
        }))?,
    }
    CheckFailed::unless(passed)
}

/// The report of a document probe or a key directory probe.
struct Report {
    /// What was probed, and its name in JSON.
    subject: (&'static str, String),
    url: String,
    body: Vec<u8>,
    diagnostics: Vec<Diagnostic>,
    findings: Vec<Finding>,
}

impl Report {
    fn count(&self, grade: Grade) -> usize {
        self.findings.iter().filter(|finding| finding.result == grade).count()
    }
}

impl From<&Probe> for Report {
    fn from(probe: &Probe) -> Self {
        Self {
            subject: ("origin", probe.origin().to_string()),
            url: probe.origin().document_url(),
            body: probe.body.clone(),
            diagnostics: probe.linted.diagnostics.clone(),
            findings: probe.findings.clone(),
        }
    }
}

fn probe_origin(fetcher: &Fetcher, origin: Origin, space: Space, clock: Clock) -> Probe {
    with_served(fetcher, &origin.document_url(), Resource::Document, |served| {
        Probe::new(origin, served, space, clock.now())
    })
}

fn probe_directory(fetcher: &Fetcher, url: &str, space: Space, clock: Clock) -> DirectoryProbe {
    with_served(fetcher, url, Resource::Keys, |served| DirectoryProbe::new(url, served, space, clock.now()))
}

fn probe_user_agent(fetcher: &Fetcher, probe: &mut Probe, user_agent: &[u8]) {
    for link in probe.check_claim(user_agent) {
        if link.origin == *probe.origin() {
            probe.check_host(&link, None);
        } else {
            with_served(fetcher, &link.origin.document_url(), Resource::Document, |served| {
                probe.check_host(&link, Some(served))
            });
        }
        let url = String::from_utf8_lossy(link.url);
        probe.check_page(&url, fetcher.snapshot(&url).as_ref().map(|page| page.links_to_sail));
    }
}

fn with_served<T>(
    fetcher: &Fetcher,
    url: &str,
    resource: Resource,
    judge: impl FnOnce(Result<Served<'_>, &Failure>) -> T,
) -> T {
    let fetched = match fetcher.fetch_blocking(url, resource) {
        Ok(fetched) => fetched,
        Err(failure) => return judge(Err(&failure)),
    };
    let [cache_control, expires, date, age] = [header::CACHE_CONTROL, header::EXPIRES, header::DATE, header::AGE]
        .map(|name| header_value(&fetched.headers, name));
    judge(Ok(Served {
        redirects: &fetched.redirects,
        media_type: fetched.media_type().as_deref(),
        cache: &CacheHeaders { cache_control, expires, date, age },
        body: &fetched.body,
    }))
}

fn write_text(out: &mut impl Write, report: &Report, passed: bool) -> io::Result<()> {
    diagnostics::write(out, &report.url, &report.body, &report.diagnostics)?;
    for finding in &report.findings {
        let (style, word) = match finding.result {
            Grade::Pass => (GOOD, "pass"),
            Grade::Warning => (DOUBTFUL, "warning"),
            Grade::Error => (BAD, "error"),
        };
        writeln!(out, "{style}{word:<7}{style:#}  {:<10}  {}", finding.check, Printable(&finding.message))?;
        if let Some(remedy) = &finding.remedy {
            let section = finding.section.map(|section| format!(" (Section {section})")).unwrap_or_default();
            writeln!(out, "{:21}{}{section}", "", Printable(remedy))?;
        }
    }
    let [errors, warnings] = [Grade::Error, Grade::Warning].map(|grade| report.count(grade));
    let ending = if passed { "passed" } else { "failed" };
    writeln!(out, "\n{} {ending}: {}, {}.", report.subject.1, counted(errors, "error"), counted(warnings, "warning"))
}
