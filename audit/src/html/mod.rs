//! The report as one page, without a script or an outside resource.

mod answers;
mod chart;
mod crawlers;
mod details;
mod parts;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use sailcheck_core::{Printable, Timestamp};

use crate::report::Report;
use crate::words;
use parts::{advice, prose};

/// A second guard behind the escaping: nothing on the page can run or load.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

const SAILBOAT: &str = "M11 1v13H3zM12.5 5l5 9h-5zM2 15.5h16L15.5 19h-11z";

/// A part of the page below the answers, which a link at the top leads to.
struct Section {
    id: &'static str,
    link: &'static str,
    title: String,
    body: Markup,
}

/// The report as a self-contained HTML page. The footer shows `now` as the time of creation.
pub fn page(report: &Report, now: Timestamp) -> String {
    let sections = [
        details::refusals,
        details::robots,
        crawlers::busiest,
        details::referrals,
        details::doubts,
        details::impostors,
        details::rejected,
        details::unknown_crawlers,
        details::busy_networks,
        details::next_steps,
        details::skipped_lines,
        details::sources,
    ];
    let sections: Vec<_> = sections.iter().filter_map(|section| section(report)).collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Crawler audit: " (Printable(report.subject())) }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                (header(report, &sections))
                main {
                    (warnings(report))
                    @if report.has_findings() { (answers::cards(report)) }
                    @if report.claims.total() > 0 { (answers::over_time(report)) }
                    @for section in &sections { section id=(section.id) { h2 { (section.title) } (section.body) } }
                }
                footer {
                    @if report.traffic.requests > 0 { p { (report.notes().join(" ")) } }
                    p { "Made by sailcheck " (env!("CARGO_PKG_VERSION")) " on " (words::minute(now)) " UTC." }
                }
            }
        }
    };
    page.into_string()
}

fn header(report: &Report, sections: &[Section]) -> Markup {
    let is_in_doubt = report.warnings.iter().any(|warning| warning.is_decisive);
    html! {
        header {
            div.top {
                p.brand {
                    svg viewBox="0 0 20 20" aria-hidden="true" { path d=(SAILBOAT) {} }
                    "sailcheck " span { "crawler audit" }
                }
                @if !sections.is_empty() {
                    nav aria-label="Sections" { @for section in sections { a href={ "#" (section.id) } { (section.link) } } }
                }
            }
            h1.in-doubt[is_in_doubt] {
                @match report.headline.split_once(". ") {
                    Some((share, rest)) => { (Printable(share)) ". " em.alarm[report.claims.impostors > 0] { (rest) } }
                    None => (Printable(&report.headline)),
                }
            }
            p.subject { bdi { (Printable(report.subject())) } @for phrase in report.extent() { " · " (Printable(phrase)) } }
        }
    }
}

fn warnings(report: &Report) -> Markup {
    html! {
        @for warning in &report.warnings {
            div.warning role="note" {
                p { strong { (warning.title) "." } " " (prose(&warning.message)) }
                @for piece in &warning.advice { (advice(piece)) }
            }
        }
    }
}
