//! An explanation for people.

use std::io::{self, Write};

use sailcheck_core::{
    Bundle, Explanation, HostStatus, Hosts, Listed, Outcome, Printable, RobotsRuling, Rule, RuleAction, Service,
    SignatureReport,
};

use super::checker::Checker;
use super::request::Request;
use crate::output;

pub fn write(
    out: &mut impl Write,
    request: &Request,
    explanation: &Explanation<'_>,
    checker: &Checker<'_>,
) -> io::Result<()> {
    let verdict = &explanation.verdict;
    let style = output::outcome_style(verdict.outcome());
    write!(out, "{style}{}{style:#}", verdict.outcome().as_str())?;
    if let Some(service) = verdict.service() {
        write!(out, ": {}", service.name())?;
        if !service.is_generic() {
            write!(out, " of {}", service.origin())?;
        }
    }
    writeln!(out)?;
    for claim in &explanation.claims {
        writeln!(out, "  {}{}", if claim.mention { "Only a mention. " } else { "" }, claim.sentence())?;
        if claim.service.is_shared() && claim.outcome() == Outcome::Confirmed {
            let name = claim.service.name();
            writeln!(out, "  {name} is shared: anyone can have its operator send such a request.")?;
        }
    }
    match &explanation.hosts {
        Some(_) if !checker.asks_dns() => writeln!(out, "  Reverse DNS was not asked, because of --no-dns.")?,
        Some(hosts) => write_hosts(out, hosts, explanation, checker.bundle.dns_wait_ms())?,
        None => {}
    }
    explanation.signatures.iter().try_for_each(|report| write_signature(out, report))?;
    if request.is_signed() && explanation.signatures.is_empty() {
        let why = match checker.bundle.checks_signatures() {
            true => "none in Signature-Input has tag=\"web-bot-auth\"",
            false => "the configuration needs a signer, and your site's hosts in `authorities` under `[policy]`",
        };
        writeln!(out, "  No signature was checked: {why}.")?;
    }
    if checker.bundle.has_robots()
        && !request.target.is_empty()
        && explanation.claims.iter().any(|claim| !claim.mention)
    {
        writeln!(out, "  {}", Printable(robots_sentence(explanation.robots, request)))?;
    }
    for sentence in explanation.rule_sentences() {
        writeln!(out, "  {sentence}")?;
    }
    if request.target.is_empty() && skips_a_rule(explanation, checker.bundle, Rule::needs_path) {
        writeln!(out, "  Rules that depend on the path were skipped. Add --path or --url to test them.")?;
    }
    if request.host.is_empty() && skips_a_rule(explanation, checker.bundle, Rule::needs_host) {
        writeln!(out, "  Rules with `hosts` were skipped. Add --url to test them.")?;
    }
    writeln!(out, "  {}", explanation.consequence())?;
    writeln!(out, "  Sailcheck-Verdict: {}", verdict.header())
}

fn robots_sentence(ruling: Option<RobotsRuling<'_>>, request: &Request) -> String {
    let Some(RobotsRuling { disallowed, group, line, .. }) = ruling else {
        let which = if request.host.is_empty() { "every host (--url names one)" } else { "this host" };
        return format!("No robots.txt is in force for {which}, so nothing is disallowed.");
    };
    match (group, line) {
        (Some(group), Some(line)) => format!(
            "robots.txt {} it, by line {} in the group for {group}: {}",
            if disallowed { "disallows" } else { "allows" },
            line.number,
            line.text
        ),
        (Some(group), None) => format!("robots.txt allows it: no line in the group for {group} forbids it."),
        (None, _) => "robots.txt allows it: no group applies to this crawler.".into(),
    }
}

/// Whether a rule before the deciding rule was skipped, because it needs a part of the request that was not given.
fn skips_a_rule<'b>(explanation: &Explanation<'_>, bundle: &'b Bundle, needs_it: fn(&Rule<'b>) -> bool) -> bool {
    let deciding = explanation.verdict.rule().filter(|rule| rule.action() != RuleAction::Limit);
    let earlier = bundle.rules().take(deciding.map_or(usize::MAX, |rule| rule.index())).filter(needs_it);
    let mut claims = explanation.claims.iter().filter(|claim| !claim.mention);
    claims.any(|claim| earlier.clone().any(|rule| rule.is_about(claim.service) && rule.takes(claim.outcome())))
}

fn write_hosts(out: &mut impl Write, hosts: &Hosts, explanation: &Explanation<'_>, wait_ms: u32) -> io::Result<()> {
    if !hosts.is_answered() {
        return writeln!(
            out,
            "  Reverse DNS failed, or took over {wait_ms} ms. Try another DNS server with --resolver."
        );
    } else if hosts.names().next().is_none() {
        return writeln!(out, "  Reverse DNS has no name for the address.");
    }
    let claimed: Vec<_> = explanation.claims.iter().map(|claim| claim.service).collect();
    writeln!(out, "  Reverse DNS names the address:")?;
    for (name, status) in hosts.names() {
        writeln!(out, "    {name} {}.", describe_host(name, status, &claimed))?;
    }
    if hosts.has_more_names() {
        writeln!(out, "    It has more names, which were not read.")?;
    }
    Ok(())
}

/// Says whether a host name confirms one of the claims, and why.
fn describe_host(name: &str, status: HostStatus, claimed: &[Service<'_>]) -> String {
    let patterns = || claimed.iter().flat_map(Service::hosts);
    let fault = match (patterns().find(|pattern| pattern.matches(name)).map(|pattern| pattern.as_str()), status) {
        (_, HostStatus::Malformed) => "it is not a valid host name".into(),
        (None, _) if patterns().next().is_none() => "the claimed crawler has no host patterns".into(),
        (None, _) => format!("it matches none of {}", Listed::new(patterns().map(|pattern| pattern.as_str()))),
        (Some(pattern), HostStatus::ResolvesBack) => {
            return format!("counts: it matches {pattern}, and resolves back to the address");
        }
        (Some(pattern), HostStatus::ResolvesElsewhere) => {
            format!("it matches {pattern}, but resolves to other addresses")
        }
        (Some(pattern), HostStatus::NoAddress) => {
            format!("it matches {pattern}, but does not resolve to an address of this IP version")
        }
        (Some(pattern), HostStatus::Unanswered) => format!("it matches {pattern}, but DNS did not answer for it"),
        (Some(pattern), HostStatus::OverLimit | HostStatus::Unmatched) => {
            format!("it matches {pattern}, but the lookup had reached its limit")
        }
    };
    format!("does not count: {fault}")
}

fn write_signature(out: &mut impl Write, report: &SignatureReport) -> io::Result<()> {
    let label = if report.label.is_empty() { String::new() } else { format!(" {}", report.label) };
    write!(out, "  The signature{label} is {}", report.status.as_str())?;
    if let Some(failure) = &report.failure {
        write!(out, ", at the step `{}`: {failure}", failure.step())?;
    }
    writeln!(out, ".{}", if report.base.is_some() { " Its base:" } else { "" })?;
    report.base.iter().flat_map(|base| base.lines()).try_for_each(|line| writeln!(out, "    {line}"))
}
