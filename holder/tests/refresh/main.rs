//! The schedule, and runs on a store, against scripted publishers and a clock that jumps.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod edge;
mod holding_back;
mod keys;
mod ninety_days;
mod robots;
mod runs;
mod schedule;

use sailcheck_core::{Config, Timestamp};

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// That many seconds after a midnight.
fn time(seconds: i64) -> Timestamp {
    "2026-12-01T00:00:00Z".parse::<Timestamp>().unwrap().plus_seconds(seconds)
}

/// Pins `Doc0`, `Doc1`… to documents and then `List0`, `List1`… to lists.
fn config(documents: usize, lists: usize) -> Config {
    Config::parse(config_text(documents, lists).as_bytes()).value.unwrap()
}

fn config_text(documents: usize, lists: usize) -> String {
    let documents = (0..documents).map(|n| format!("[[publishers]]\norigin = 'd{n}.example'\nservices = ['Doc{n}']\n"));
    let lists = (0..lists).map(|n| {
        format!("[[lists]]\norigin = 'l.example'\nservices = ['List{n}']\nurls = ['https://l.example/{n}']\nexhaustive = true\n")
    });
    format!("example = true\n{}", documents.chain(lists).collect::<String>())
}

fn document(number: usize, lifetime: i64) -> Vec<u8> {
    let text = format!(
        "schema = 'draft-kelley-webbotauth-sail-00'\nmodified = 2026-09-02T14:00:00Z\nexpires_after = {lifetime}\n\
         services = [{{ name = 'Doc{number}', exhaustive = true, ipv4_prefixes = ['192.0.2.0/24'] }}]"
    );
    text.into()
}

/// The addresses from 192.0.2.0 on.
fn list(entries: usize) -> Vec<u8> {
    (0..entries).map(|host| format!("192.0.2.{host}\n")).collect::<String>().into()
}
