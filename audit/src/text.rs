//! The report for a terminal: the answers first, and then what stands behind them.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::iter;

use comfy_table::{CellAlignment, ContentArrangement, Table, presets};
use sailcheck_core::{Printable, Reason};

use crate::judge::SCRIPT_CATEGORY;
use crate::report::{Advice, Referral, Report, ShareOf};
use crate::tallies::PathCount;
use crate::words::{counted, number, percent, shortened, some_of};

const DOUBTFUL: anstyle::Style = anstyle::AnsiColor::Yellow.on_default().bold();
const STRONG: anstyle::Style = anstyle::Style::new().bold();
const TYPED: anstyle::Style = anstyle::AnsiColor::Cyan.on_default();

const ROWS_SHOWN: usize = 10;
const FEW_SHOWN: usize = 5;
const PATHS_SHOWN: usize = 3;

/// Widths in columns: of any text from a log, of a path or a header beside other cells, and of prose.
const CELL_WIDTH: usize = 88;
const PATH_WIDTH: usize = 24;
const HEADER_WIDTH: usize = 44;
const PROSE_WIDTH: u16 = 100;

/// Writes the report for people, with a terminal's styles.
pub fn write_text(out: &mut impl Write, report: &Report) -> io::Result<()> {
    writeln!(out, "{STRONG}{}{STRONG:#}", Printable(&report.headline))?;
    paragraph(out, &format!("{}: {}", report.subject(), report.extent().join(", ")))?;
    write_warnings(out, report)?;
    if report.has_findings() {
        for section in
            [shares, impostors, rules, refusals, robots, busiest, statuses, paths, bursts, doubts, networks, rejected]
        {
            section(out, report)?;
        }
    }
    for section in [referrals, unknown_crawlers, busy_networks, skipped_lines, next_steps] {
        section(out, report)?;
    }
    if report.traffic.requests > 0 {
        writeln!(out)?;
        paragraph(out, &report.notes().join(" "))?;
    }
    // The warnings may have scrolled off the screen.
    if !report.warnings.is_empty() && report.claims.total() > 0 {
        let plural = if report.warnings.len() == 1 { "" } else { "s" };
        writeln!(out, "\n{DOUBTFUL}See the warning{plural} at the top.{DOUBTFUL:#}")?;
    }
    Ok(())
}

/// Writes one `User-Agent` for each unknown client that names a host, one per line, for `sailcheck discover`.
pub fn write_user_agents(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let senders = report.unknown_crawlers.iter().chain(&report.others_with_hosts);
    let mut with_host = senders.filter(|sender| !sender.hosts.is_empty());
    with_host.try_for_each(|crawler| writeln!(out, "{}", Printable(&crawler.user_agent)))
}

/// Writes the warnings alone, for a report that goes to a file or a pipe.
pub fn write_warnings(out: &mut impl Write, report: &Report) -> io::Result<()> {
    for warning in &report.warnings {
        writeln!(out, "\n{DOUBTFUL}warning{DOUBTFUL:#}: {STRONG}{}{STRONG:#}", warning.title)?;
        paragraph(out, &warning.message)?;
        warning.advice.iter().try_for_each(|piece| advice(out, piece))?;
    }
    Ok(())
}

fn shares(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let rows = report.shares().into_iter().map(|share| {
        let requests = share.traffic.requests;
        let confirmed =
            if let ShareOf::Category { confirmed } = share.of { percent(confirmed, requests) } else { String::new() };
        vec![
            share.label.into(),
            number(requests),
            percent(requests, report.traffic.requests),
            share.traffic.size(),
            confirmed,
        ]
    });
    heading(out, "Who took what")?;
    table(out, &["Category", ">Requests", ">Share", ">Bytes", ">Confirmed"], rows)?;
    report
        .about_busiest_network()
        .iter()
        .chain(&report.about_robots())
        .try_for_each(|sentence| paragraph(out, sentence))
}

fn impostors(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    heading(out, "Impostors")?;
    paragraph(out, &report.about_impostors())?;
    let names: Vec<_> =
        report.impostors.names.iter().map(|it| format!("{} {}", it.service, number(it.requests))).collect();
    match names.split_at(names.len().min(ROWS_SHOWN)) {
        ([], _) => Ok(()),
        (shown, []) => paragraph(out, &shown.join(", ")),
        (shown, more) => paragraph(out, &format!("{} and {} more", shown.join(", "), more.len())),
    }
}

fn rules(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    heading(out, report.rules_title())?;
    paragraph(out, &report.enforcement())?;
    if report.rules.is_empty() {
        return paragraph(out, "There are no rules, so only refuted claims are rejected.");
    }
    let (shown, others) = report.effects();
    let rows = shown
        .into_iter()
        .map(|it| vec![it.name.into(), it.action.into(), number(it.traffic.requests), it.traffic.size(), it.remark]);
    table(out, &["Rule", if report.as_logged { "Action" } else { "Would" }, ">Requests", ">Bytes"], rows)?;
    more(out, others.len(), 0)
}

fn robots(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let offenders = report.offenders();
    if offenders.is_empty() {
        return Ok(());
    }
    heading(out, Report::ROBOTS_TITLE)?;
    for it in offenders.iter().take(ROWS_SHOWN) {
        let (disallowed, all) = (number(it.disallowed), counted(it.requests, "request"));
        paragraph(out, &format!("{}: {disallowed} of {all}; {}.", it.who(), it.about_fetches()))?;
        for line in it.lines.iter().take(PATHS_SHOWN) {
            writeln!(out, "    line {}, {} ({})", line.number, cell(&line.text), number(line.requests))?;
        }
        let paths: Vec<_> = it.paths.iter().take(PATHS_SHOWN).map(|path| counted_path(path, PATH_WIDTH)).collect();
        writeln!(out, "    {}", Printable(paths.join("  ")))?;
    }
    more(out, offenders.len(), ROWS_SHOWN)?;
    paragraph(out, Report::ROBOTS_NOTE)
}

fn busiest(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let services = report.busiest();
    if services.is_empty() {
        return Ok(());
    }
    let rows = services.iter().take(ROWS_SHOWN).map(|service| {
        // The last band, of claims that are too old to tell, is in the caveat.
        let [counts @ .., _] = service.counts.bands().map(number);
        [service.service.clone(), service.own.traffic.size()]
            .into_iter()
            .chain(counts)
            .chain(service.caveat())
            .collect()
    });
    heading(out, "Busiest crawlers")?;
    table(out, &["Crawler", ">Bytes", ">Confirmed", ">Refuted", ">Unconfirmed", ">Indeterminate"], rows)?;
    more(out, services.len(), ROWS_SHOWN)
}

fn refusals(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    if report.genuine_refused.is_empty() {
        return Ok(());
    }
    heading(out, "Genuine, but refused")?;
    for refusal in report.genuine_refused.iter().take(ROWS_SHOWN) {
        let (requests, times) = (counted(refusal.requests, "request"), refusal.times());
        let summary = format!("{}: {requests} got {}. {times}", refusal.service, refusal.cause());
        paragraph(out, summary.trim_end())?;
        for path in refusal.paths.iter().take(PATHS_SHOWN) {
            writeln!(out, "    {}", Printable(counted_path(path, CELL_WIDTH)))?;
        }
    }
    more(out, report.genuine_refused.len(), ROWS_SHOWN)
}

fn statuses(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    if !report.has_statuses() || report.as_logged || report.claims.total() == 0 {
        return Ok(());
    }
    let services = report.busiest();
    let own = services.iter().take(ROWS_SHOWN).map(|service| (&*service.service, &service.own, service.own_rejected));
    let rejected_impostors = report.services.iter().map(|service| service.rejected - service.own_rejected).sum();
    let all = own.chain([("impostors", &report.impostors.answered, rejected_impostors)]);
    let rows = all.filter(|(_, answered, _)| answered.traffic.requests > 0).map(|(name, answered, rejected)| {
        let statuses = answered.statuses.ranked().into_iter().take(FEW_SHOWN);
        let statuses: Vec<_> = statuses.map(|(status, requests)| format!("{status} ({})", number(requests))).collect();
        vec![name.into(), number(rejected), number(answered.refused), statuses.join(", ")]
    });
    heading(out, "What the server answered")?;
    table(out, &["Crawler", ">Would reject", ">Refused", "Statuses"], rows)
}

fn referrals(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let referrals = report.shown_referrals();
    if referrals.is_empty() {
        return Ok(());
    }
    let rows = referrals.iter().map(|it| {
        vec![it.operator().into(), number(it.traffic.requests), it.traffic.size(), number(it.visits), it.ratio()]
    });
    heading(out, "What operators took, and the visitors that they sent")?;
    table(out, &["Operator", ">Requests", ">Bytes", ">Visits", ">Requests per visit"], rows)?;
    paragraph(out, Referral::NOTE)
}

fn busy_networks(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    if report.busy_networks.is_empty() {
        return Ok(());
    }
    let rows = report.busy_networks.iter().take(FEW_SHOWN).map(|it| {
        let (requests, all) = (it.traffic.requests, report.traffic.requests);
        let address = it.address.map_or("–".into(), |address| address.to_string());
        vec![
            number(requests),
            percent(requests, all),
            it.network.to_string(),
            address,
            shortened(&it.user_agent, HEADER_WIDTH),
        ]
    });
    heading(out, "The busiest networks among everyone else")?;
    table(out, &[">Requests", ">Share", "Network", "Mostly from", "User-Agent"], rows)
}

fn counted_path(path: &PathCount, width: usize) -> String {
    format!("{} ({})", shortened(&path.path, width), number(path.requests))
}

fn bursts(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let bursts = report.bursts();
    if !bursts.is_empty() {
        heading(out, "Bursts")?;
    }
    bursts.iter().try_for_each(|burst| writeln!(out, "  {}", Printable(burst)))
}

fn paths(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let services = report.busiest();
    let own = services.iter().take(ROWS_SHOWN).map(|service| (&*service.service, service.destinations()));
    let by_crawler = own.chain([("impostors", report.impostors.paths.iter().collect())]);
    let rows: Vec<_> = (by_crawler.filter(|(_, paths)| !paths.is_empty()))
        .map(|(name, paths)| {
            let paths = paths.iter().take(PATHS_SHOWN).map(|path| counted_path(path, PATH_WIDTH));
            iter::once(name.to_owned()).chain(paths).collect()
        })
        .collect();
    if !rows.is_empty() {
        heading(out, "The paths that they took")?;
        table(out, &[], rows)?;
    }
    Ok(())
}

fn doubts(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    if !report.doubts.is_empty() {
        heading(out, "Neither confirmed nor refuted")?;
    }
    report.doubts.iter().try_for_each(|doubt| {
        let (count, names) = (number(doubt.requests), some_of(&doubt.services));
        paragraph(out, &format!("{count} {} as {names}: {}.", doubt.outcome, doubt.why))
    })?;
    // Anybody may use a name that nothing can verify, so its networks tell little.
    let services = report.services.iter().filter(|service| !service.reasons.contains_key(Reason::NameOnly.as_str()));
    let networks = services.flat_map(|service| service.networks.iter().map(|network| (&*service.service, network)));
    let mut networks: Vec<_> = networks.filter(|(_, network)| network.unconfirmed + network.outdated > 0).collect();
    if networks.is_empty() {
        return Ok(());
    }
    networks.sort_by_key(|(_, network)| Reverse(network.requests()));
    let rows = networks.iter().take(FEW_SHOWN).map(|&(name, it)| {
        [number(it.requests()), it.network.to_string(), name.into()].into_iter().chain(it.caveat()).collect()
    });
    heading(out, "The busiest networks with undecided claims")?;
    table(out, &[">Requests", "Network", "As"], rows)
}

fn networks(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let impostors = &report.impostors;
    if impostors.networks.is_empty() {
        return Ok(());
    }
    let shown = &impostors.networks[..impostors.networks.len().min(FEW_SHOWN)];
    heading(out, "Where impostors came from")?;
    let rows = shown.iter().map(|it| vec![number(it.requests), it.network.to_string(), some_of(&it.services)]);
    table(out, &[">Requests", "Network", "As"], rows)?;
    report.other_networks(shown.len()).map_or(Ok(()), |rest| paragraph(out, &format!("and {rest}.")))
}

fn rejected(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    if report.rejected_user_agents.is_empty() {
        return Ok(());
    }
    let rejected = report.rejected_user_agents.iter().take(FEW_SHOWN);
    heading(out, report.rejected_title())?;
    table(out, &[">Requests", "User-Agent"], rejected.map(|row| vec![number(row.requests), row.user_agent.clone()]))
}

fn unknown_crawlers(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let (known, others): (Vec<_>, Vec<_>) = report.unknown_crawlers.iter().partition(|crawler| crawler.in_catalogue);
    let (scripts, unknown) = others.into_iter().partition(|it| it.category.as_deref() == Some(SCRIPT_CATEGORY));
    for (crawlers, title, column) in [
        (known, "In the catalogue, but not configured", Some("Category")),
        (unknown, "Unknown crawlers", Some("Hosts that it names")),
        (scripts, "Scripts", None),
    ] {
        if crawlers.is_empty() {
            continue;
        }
        let rows = crawlers.iter().take(ROWS_SHOWN).map(|it| {
            let detail = if it.in_catalogue { it.category.clone().unwrap_or_default() } else { it.hosts.join(" ") };
            let cells = [number(it.traffic.requests), it.traffic.size(), it.name.clone()];
            cells.into_iter().chain(column.map(|_| detail)).chain(it.about_rules()).collect()
        });
        let rule = crawlers.iter().any(|it| it.about_rules().is_some()).then_some("Rule");
        let titles: Vec<_> = [">Requests", ">Bytes", "Name"].into_iter().chain(column).chain(rule).collect();
        heading(out, title)?;
        table(out, &titles, rows)?;
        more(out, crawlers.len(), ROWS_SHOWN)?;
    }
    Ok(())
}

fn skipped_lines(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    if report.skipped == 0 {
        return Ok(());
    }
    heading(out, &counted(report.skipped, "skipped line"))?;
    for line in &report.skipped_lines {
        writeln!(out, "  {}:{}: {}", Printable(&line.log), line.line, line.reason)?;
        writeln!(out, "    {}", cell(&line.text))?;
    }
    match report.skipped - report.skipped_lines.len() as u64 {
        0 => Ok(()),
        more => writeln!(out, "  and {} more.", number(more)),
    }
}

fn next_steps(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    if !report.advice.is_empty() {
        heading(out, "Next steps")?;
    }
    report.advice.iter().try_for_each(|piece| advice(out, piece))
}

/// Settings and commands are never wrapped, so that they can be copied.
fn advice(out: &mut dyn Write, advice: &Advice) -> io::Result<()> {
    paragraph(out, &advice.text)?;
    advice.setting.iter().flat_map(|setting| setting.lines()).try_for_each(|line| typed(out, line))?;
    if advice.setting.is_some() && advice.command.is_some() {
        paragraph(out, Advice::THEN_RUN)?;
    }
    advice.command.iter().try_for_each(|command| typed(out, command))
}

fn typed(out: &mut dyn Write, line: &str) -> io::Result<()> {
    writeln!(out, "    {TYPED}{}{TYPED:#}", Printable(line))
}

fn more(out: &mut dyn Write, all: usize, shown: usize) -> io::Result<()> {
    match all.saturating_sub(shown) {
        0 => Ok(()),
        more => writeln!(out, "  and {} more, which --format html shows.", number(more as u64)),
    }
}

fn heading(out: &mut dyn Write, text: &str) -> io::Result<()> {
    writeln!(out, "\n{STRONG}{text}{STRONG:#}")
}

fn cell(text: &str) -> String {
    shortened(&Printable(text).to_string(), CELL_WIDTH)
}

/// A column whose title starts with `>` is set to the right. A row may end in remarks, which have no title.
fn table(out: &mut dyn Write, titles: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> io::Result<()> {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING);
    if !titles.is_empty() {
        table.set_header(titles.iter().map(|title| title.trim_start_matches('>')));
    }
    table.add_rows(rows.into_iter().map(|row| row.iter().map(|text| cell(text)).collect::<Vec<_>>()));
    for (column, title) in table.column_iter_mut().zip(titles.iter().chain(iter::repeat(&""))) {
        column.set_padding((2, 0));
        column.set_cell_alignment(if title.starts_with('>') { CellAlignment::Right } else { CellAlignment::Left });
    }
    writeln!(out, "{}", table.trim_fmt())
}

/// Indented and wrapped, as a table of one cell.
fn paragraph(out: &mut dyn Write, text: &str) -> io::Result<()> {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_content_arrangement(ContentArrangement::Dynamic).set_width(PROSE_WIDTH);
    table.add_row([Printable(text).to_string()]);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((2, 0)));
    writeln!(out, "{}", table.trim_fmt())
}
