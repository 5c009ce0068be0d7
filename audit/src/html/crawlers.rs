//! A row for each crawler, which unfolds to all that is known of it.

use maud::{Markup, html};
use sailcheck_core::Printable;

use super::parts::{folded, foreign, measure, paths, statuses};
use super::{Section, chart};
use crate::report::{Report, ServiceReport};
use crate::words::{number, shortened};

const CRAWLERS_SHOWN: usize = 10;
const DESTINATIONS_SHOWN: usize = 2;
const DESTINATION_WIDTH: usize = 40;

pub fn busiest(report: &Report) -> Option<Section> {
    let services = Some(report.busiest()).filter(|services| !services.is_empty())?;
    let body = html! {
        p.lead { "Requests and bytes leave out impostors. Open a row for its paths, the statuses that it got, its peak and its networks." }
        (folded(&services, CRAWLERS_SHOWN, "crawlers", |services| html! {
            div.card.crawlers {
                div.row.titles aria-hidden="true" {
                    span { "Crawler" } span.trend { "Over time" } span.went { "Went to" }
                    span.number { "Requests" } span.number { "Bytes" } span.tested { "Claims" }
                }
                @for service in services { details { summary.row { (row(service)) } (more(report, service)) } }
            }
        }))
    };
    Some(Section { id: "crawlers", link: "Crawlers", title: "Busiest crawlers".into(), body })
}

fn row(service: &ServiceReport) -> Markup {
    let about = service.origin.iter().chain(&service.category);
    let about: Vec<_> = about.map(|text| text.trim_start_matches("https://")).collect();
    html! {
        span.who {
            b { (Printable(&service.service)) }
            small { (Printable(about.join(" · "))) }
        }
        span.trend { (chart::small(&service.timeline)) }
        span.went {
            @for it in service.destinations().iter().take(DESTINATIONS_SHOWN) {
                span { (foreign(&shortened(&it.path, DESTINATION_WIDTH))) small { (number(it.requests)) } }
            }
        }
        span.number.requests { (number(service.own.traffic.requests)) }
        span.number { (service.own.traffic.size()) }
        span.tested {
            @for (class, label, count) in service.counts.present_bands().filter(|&(class, ..)| class != "outdated") {
                span.(class) { (number(count)) " " (label) }
            }
            @if let Some(caveat) = service.caveat() { span.tag.doubt { (caveat) } }
            @if service.own.refused > 0 { span.tag { (number(service.own.refused)) " refused" } }
        }
    }
}

fn more(report: &Report, service: &ServiceReport) -> Markup {
    html! {
        div.unfolded {
            p {
                @if let Some((period, peak)) = report.period.as_ref().zip(service.peak) {
                    "It peaked at " (period.describe_peak(peak)) ". "
                }
                @for doubt in &service.doubts { (number(doubt.requests)) " " (doubt.outcome) ": " (doubt.why) ". " }
                @if service.rejected > 0 { (report.rejecting()) " " (number(service.rejected)) " with this name." }
            }
            div.grid {
                (paths("Folders", &service.folders, "plain"))
                (paths("Paths", &service.paths, "plain"))
                (statuses(&service.own.statuses))
                (networks(report, service))
            }
        }
    }
}

fn networks(report: &Report, service: &ServiceReport) -> Markup {
    html! {
        @if let Some(first) = service.networks.first() {
            div {
                h3 { "Not confirmed, from " (report.networks(service.network_count)) }
                ul.measures {
                    @for network in &service.networks {
                        @let label = html! {
                            code { (network.network) }
                            @if let Some(caveat) = network.caveat() { " " span.tag.doubt { (caveat) } }
                        };
                        @let class = if network.refuted > network.outdated { "refuted" } else { "unconfirmed" };
                        (measure(label, network.requests(), first.requests(), class))
                    }
                }
            }
        }
    }
}
