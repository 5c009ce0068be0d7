//! What several sections are made of.

use maud::{Markup, html};
use sailcheck_core::Printable;

use crate::counts::Statuses;
use crate::report::Advice;
use crate::tallies::PathCount;
use crate::words::number;

/// The first few of some items, and the others behind a fold that says how many they are.
pub fn folded<T>(items: &[T], shown: usize, noun: &str, render: impl Fn(&[T]) -> Markup) -> Markup {
    // A fold takes as much room as the one item that it would hide.
    let (first, rest) = items.split_at(if items.len() > shown + 1 { shown } else { items.len() });
    html! {
        (render(first))
        @if !rest.is_empty() { details.more { summary { (number(rest.len() as u64)) " more " (noun) } (render(rest)) } }
    }
}

/// A labelled count, over a bar that is full at `most`.
pub fn measure(label: Markup, count: u64, most: u64, class: &str) -> Markup {
    html! { li { span.label { (label) } span.number { (number(count)) } (bar(&[(class, count)], most)) } }
}

/// Its parts each have a class. The numbers stand beside it.
pub fn bar(parts: &[(&str, u64)], most: u64) -> Markup {
    html! {
        span.bar aria-hidden="true" {
            @for &(class, count) in parts.iter().filter(|&&(_, count)| count > 0) {
                span.(class) style=(format!("width:{:.2}%", 100.0 * count as f64 / most as f64)) {}
            }
        }
    }
}

/// A titled list of paths, if there are any.
pub fn paths(title: &str, paths: &[PathCount], class: &str) -> Markup {
    html! {
        @if let Some(first) = paths.first() {
            div {
                h3 { (title) }
                ul.measures { @for it in paths { (measure(foreign(&it.path), it.requests, first.requests, class)) } }
            }
        }
    }
}

/// The statuses that some requests got, if the log has them.
pub fn statuses(statuses: &Statuses) -> Markup {
    let ranked = statuses.ranked();
    html! {
        @if let Some(&(_, most)) = ranked.first() {
            div {
                h3 { "Statuses" }
                ul.measures { @for &(status, requests) in &ranked { (measure(html! { (status) }, requests, most, "plain")) } }
            }
        }
    }
}

pub fn advice(advice: &Advice) -> Markup {
    html! {
        div.advice {
            p { (prose(&advice.text)) }
            @if let Some(setting) = &advice.setting { pre { code { (setting) } } }
            @if advice.setting.is_some() && advice.command.is_some() { p { (Advice::THEN_RUN) } }
            @if let Some(command) = &advice.command { pre.command { code { (Printable(command)) } } }
        }
    }
}

/// Untrusted text from a log. It is never a link.
pub fn foreign(text: &str) -> Markup {
    html! { code.foreign { (Printable(text)) } }
}

/// A message, with what it has between backticks as code.
pub fn prose(message: &str) -> Markup {
    let message = Printable(message).to_string();
    html! {
        @for (index, part) in message.split('`').enumerate() {
            @if index % 2 == 0 { (part) } @else { code { (part) } }
        }
    }
}
