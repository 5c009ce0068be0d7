//! The first screen.

use maud::{Markup, html};
use sailcheck_core::Printable;

use super::chart;
use super::parts::{bar, folded, measure, prose};
use crate::report::{Effect, Report, Share, ShareOf, sum_of_timelines};
use crate::words::{counted, number, percent};

const NAMES_SHOWN: usize = 7;

pub fn cards(report: &Report) -> Markup {
    html! {
        div.answers {
            section.card #categories { h2 { "Who took what" } (shares(report)) }
            section.card #names { h2 { "Impostors" } (impostors(report)) }
            section.card #rules { h2 { (report.rules_title()) } (rules(report)) }
        }
    }
}

fn shares(report: &Report) -> Markup {
    let shares = report.shares();
    let is_claim = |share: &&Share<'_>| share.of != ShareOf::Others;
    let most = shares.iter().filter(is_claim).map(|share| share.traffic.requests).max().unwrap_or(1);
    html! {
        table.shares {
            thead { tr { th { "Category" } td.graph {} th.number { "Requests" } th.number { "Share" } th.number { "Bytes" } } }
            tbody {
                @for share in &shares {
                    @let requests = share.traffic.requests;
                    tr.others[share.of == ShareOf::Others] {
                        th scope="row" { (share.label) }
                        td.graph {
                            @match share.of {
                                ShareOf::Category { confirmed } => {
                                    (bar(&[("confirmed", confirmed), ("unconfirmed", requests - confirmed)], most))
                                }
                                ShareOf::Impostors => (bar(&[("refuted", requests)], most)),
                                ShareOf::Others => {}
                            }
                        }
                        td.number { (number(requests)) }
                        td.number.quiet { (percent(requests, report.traffic.requests)) }
                        td.number { (share.traffic.size()) }
                    }
                }
            }
        }
        @if let Some(sentence) = report.about_busiest_network() { p.busiest { (sentence) } }
    }
}

fn impostors(report: &Report) -> Markup {
    let names = &report.impostors.names;
    let most = names.first().map_or(1, |name| name.requests);
    html! {
        p.lead { (report.about_impostors()) }
        @if !names.is_empty() {
            (folded(names, NAMES_SHOWN, "names", |names| html! {
                ul.measures {
                    @for name in names {
                        @let label = html! { b { (Printable(&name.service)) } " " small { (report.networks(name.network_count)) } };
                        (measure(label, name.requests, most, "refuted"))
                    }
                }
            }))
        }
        @if let Some(sentence) = report.about_robots() { p.robots { (prose(&sentence)) } }
    }
}

fn rules(report: &Report) -> Markup {
    let (shown, others) = report.effects();
    html! {
        p.lead { (report.enforcement()) @if report.rules.is_empty() { " There are no rules yet." } }
        (effects(&shown))
        @if !others.is_empty() { details.more { summary { (counted(others.len() as u64, "more rule")) } (effects(&others)) } }
    }
}

fn effects(effects: &[Effect<'_>]) -> Markup {
    html! {
        ul.effects {
            @for effect in effects {
                li {
                    span.label { b { (Printable(effect.name)) } " " span.tag.(effect.action) { (effect.action) } }
                    span.number { (number(effect.traffic.requests)) }
                    small { (Printable(&effect.remark)) }
                    small.size { (effect.traffic.size()) }
                }
            }
        }
    }
}

pub fn over_time(report: &Report) -> Markup {
    let meaning = |class| match class {
        "confirmed" => "really from the operator",
        "refuted" => "impostors",
        "outdated" => "refuted by today's lists",
        "unconfirmed" => "neither proven nor ruled out",
        _ => "could not be checked",
    };
    html! {
        section.card.outcomes aria-label="Claims by outcome" {
            dl {
                @for (class, label, count) in report.claims.present_bands() {
                    div.(class) {
                        dt { (label) }
                        dd { b { (number(count)) } " " small { (meaning(class)) } }
                    }
                }
            }
            @if let Some(period) = &report.period {
                (chart::over_time(&sum_of_timelines(&report.services), period, &report.bursts()))
            }
        }
    }
}
