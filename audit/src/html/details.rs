//! The sections that stand behind the answers. One that has nothing to say is left out.

use maud::{Markup, html};
use sailcheck_core::{Printable, Timestamp};

use super::Section;
use super::parts::{advice, folded, foreign, measure, paths, prose, statuses};
use crate::report::{Referral, Report};
use crate::words::{self, counted, number, percent, some_of};

const ROWS_SHOWN: usize = 10;
const FEW_SHOWN: usize = 5;

const NUMBER_COLUMNS: [&str; 3] = ["Requests", "Visits", "Requests per visit"];

pub fn refusals(report: &Report) -> Option<Section> {
    let list = folded(&report.genuine_refused, FEW_SHOWN, "refusals", |refusals| {
        let rows = html! {
            @for it in refusals {
                tr {
                    td.number { (number(it.requests)) }
                    th scope="row" { (Printable(&it.service)) small { (Printable(it.cause())) } small { (it.times()) } }
                    td {
                        @for path in it.paths.iter().take(FEW_SHOWN) {
                            span.counted { (foreign(&path.path)) small { (number(path.requests)) } }
                        }
                    }
                }
            }
        };
        table(&["Requests", "Crawler, cause and time", "Paths"], rows)
    });
    let body =
        html! { p.lead { "The log shows that these confirmed crawlers and link previews were turned away." } (list) };
    let title = "Genuine, but refused".into();
    (!report.genuine_refused.is_empty()).then_some(Section { id: "refused", link: "Refused", title, body })
}

pub fn robots(report: &Report) -> Option<Section> {
    let list = folded(report.offenders(), FEW_SHOWN, "crawlers", |offenders| {
        let rows = html! {
            @for it in offenders {
                tr {
                    td.number { (number(it.disallowed)) small { "of " (number(it.requests)) } }
                    th scope="row" { bdi.name { (Printable(it.who())) } small { (it.about_fetches()) } }
                    td {
                        @for line in it.lines.iter().take(FEW_SHOWN) {
                            span.counted {
                                (foreign(&format!("line {}, {}", line.number, line.text))) small { (number(line.requests)) }
                            }
                        }
                    }
                    td {
                        @for path in it.paths.iter().take(FEW_SHOWN) {
                            span.counted { (foreign(&path.path)) small { (number(path.requests)) } }
                        }
                    }
                }
            }
        };
        table(&["Requests", "Crawler", "Forbidden by", "Paths"], rows)
    });
    let (title, body) = (Report::ROBOTS_TITLE.into(), html! { p.lead { (Report::ROBOTS_NOTE) } (list) });
    (!report.offenders().is_empty()).then_some(Section { id: "robots", link: "robots.txt", title, body })
}

pub fn referrals(report: &Report) -> Option<Section> {
    let referrals = Some(report.shown_referrals()).filter(|referrals| !referrals.is_empty())?;
    let rows = html! {
        @for it in referrals {
            tr {
                th scope="row" { (it.operator()) }
                td.number data-unit="requests" { (number(it.traffic.requests)) }
                td.number data-unit="visits" { (number(it.visits)) }
                td.number data-unit="requests per visit" { (it.ratio()) }
            }
        }
    };
    let body =
        html! { p.lead { (Referral::NOTE) } (table(&["Operator", "Requests", "Visits", "Requests per visit"], rows)) };
    let title = "What operators took, and the visitors that they sent".into();
    Some(Section { id: "referrals", link: "Visitors", title, body })
}

pub fn busy_networks(report: &Report) -> Option<Section> {
    let list = folded(&report.busy_networks, FEW_SHOWN, "networks", |networks| {
        let rows = html! {
            @for it in networks {
                tr {
                    td.number { (number(it.traffic.requests)) small { (percent(it.traffic.requests, report.traffic.requests)) } }
                    th scope="row" { (it.network) @if let Some(address) = it.address { small { "mostly " (address) } } }
                    td { (foreign(&it.user_agent)) }
                }
            }
        };
        table(&["Requests", "Network", "Sample User-Agent"], rows)
    });
    let body =
        html! { p.lead { "These requests name no crawler. A busy network may be a scraper, or an office." } (list) };
    let title = "The busiest networks among everyone else".into();
    (!report.busy_networks.is_empty()).then_some(Section { id: "networks", link: "Networks", title, body })
}

pub fn doubts(report: &Report) -> Option<Section> {
    let rows = html! {
        @for doubt in &report.doubts {
            tr {
                td.number { (number(doubt.requests)) }
                th scope="row" { (Printable(some_of(&doubt.services))) }
                td { span.word.(doubt.outcome) { (doubt.outcome) } ", because " (doubt.why) "." }
            }
        }
    };
    let body = html! {
        p.lead { "Only a rule can reject these. They may be genuine." }
        (table(&["Requests", "As", "Why"], rows))
    };
    (!report.doubts.is_empty()).then(|| Section {
        id: "undecided",
        link: "Undecided",
        title: "Neither confirmed nor refuted".into(),
        body,
    })
}

pub fn impostors(report: &Report) -> Option<Section> {
    let impostors = &report.impostors;
    let most = impostors.networks.first()?.requests;
    let networks = folded(&impostors.networks, ROWS_SHOWN, "of the busiest", |networks| {
        html! {
            ul.measures {
                @for it in networks {
                    @let label = html! { code { (it.network) } " " small { (Printable(some_of(&it.services))) } };
                    (measure(label, it.requests, most, "refuted"))
                }
            }
        }
    });
    let body = html! {
        p.lead {
            (report.about_impostors())
            @if let Some(rest) = report.other_networks(ROWS_SHOWN) { " After the first ten come " (rest) "." }
        }
        div.card.padded.grid {
            div { h3 { "Networks" } (networks) }
            (paths("Paths", &impostors.paths, "refuted"))
            (statuses(&impostors.answered.statuses))
        }
    };
    Some(Section { id: "impostors", link: "Impostors", title: "Where impostors came from, and went".into(), body })
}

pub fn rejected(report: &Report) -> Option<Section> {
    let body = folded(&report.rejected_user_agents, FEW_SHOWN, "headers", |headers| {
        let rows = html! { @for it in headers { tr { td.number { (number(it.requests)) } td { (foreign(&it.user_agent)) } } } };
        table(&["Requests", "User-Agent"], rows)
    });
    (!report.rejected_user_agents.is_empty()).then(|| Section {
        id: "rejected",
        link: "Rejected",
        title: report.rejected_title().into(),
        body,
    })
}

pub fn unknown_crawlers(report: &Report) -> Option<Section> {
    let mut crawlers: Vec<_> = report.unknown_crawlers.iter().collect();
    crawlers.sort_by_key(|crawler| !crawler.in_catalogue);
    let list = folded(&crawlers, ROWS_SHOWN, "crawlers", |crawlers| {
        let rows = html! {
            @for crawler in crawlers {
                tr {
                    td.number { (number(crawler.traffic.requests)) small { (crawler.traffic.size()) } }
                    th scope="row" {
                        bdi.name { (Printable(&crawler.name)) }
                        @if crawler.in_catalogue { " " span.tag { "in the catalogue" } }
                        @for detail in crawler.category.iter().chain(&crawler.hosts) { small { (detail) } }
                    }
                    td {
                        (foreign(&crawler.user_agent))
                        @if let Some(rules) = crawler.about_rules() { small { "Rule: " (prose(&rules)) } }
                    }
                }
            }
        };
        table(&["Requests", "Name and hosts", "User-Agent"], rows)
    });
    let body = html! {
        p.lead { "These scripts and crawlers are not configured, so their names and hosts are not verified." }
        (list)
    };
    (!crawlers.is_empty()).then(|| Section { id: "others", link: "Others", title: "Other crawlers".into(), body })
}

pub fn next_steps(report: &Report) -> Option<Section> {
    let body = html! { div.card.steps { @for piece in &report.advice { (advice(piece)) } } };
    (!report.advice.is_empty()).then(|| Section { id: "next", link: "Next steps", title: "Next steps".into(), body })
}

pub fn skipped_lines(report: &Report) -> Option<Section> {
    let body = html! {
        @if report.skipped > report.skipped_lines.len() as u64 {
            p.lead { "These are the first skipped lines of each log." }
        }
        ul.card.steps {
            @for line in &report.skipped_lines {
                li { p { b { (Printable(&line.log)) ":" (line.line) } " " (line.reason) } (foreign(&line.text)) }
            }
        }
    };
    (report.skipped > 0).then(|| Section {
        id: "skipped",
        link: "Skipped",
        title: counted(report.skipped, "skipped line"),
        body,
    })
}

pub fn sources(report: &Report) -> Option<Section> {
    let date = |time: Option<Timestamp>| time.map_or("–".into(), words::date);
    let list = folded(&report.sources, FEW_SHOWN, "sources", |sources| {
        let rows = html! {
            @for source in sources {
                tr {
                    td { (foreign(&source.url)) }
                    td.date { (date(source.modified)) }
                    td.date { (date(source.received)) }
                    td {
                        @if source.received.is_some() { (source.distance().unwrap_or("–".into())) }
                        @else { span.tag.doubt { "no copy" } }
                    }
                }
            }
        };
        table(&["Document or list", "Modified", "Received", "Distance"], rows)
    });
    let body = html! {
        p.lead { "Every log line is checked against these copies, whatever its date. Their expiry is ignored." }
        (list)
    };
    (!report.sources.is_empty()).then(|| Section { id: "sources", link: "Sources", title: "Sources".into(), body })
}

fn table(titles: &[&str], rows: Markup) -> Markup {
    html! {
        div.card {
            table.list {
                thead { tr { @for &title in titles { th.number[NUMBER_COLUMNS.contains(&title)] { (title) } } } }
                tbody { (rows) }
            }
        }
    }
}
