//! Address lists, the configuration and the catalogue, through the core's public interface.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod catalogue;
mod catalogue_data;
mod configuration;
mod evidence_and_rules;
mod list_formats;
mod list_meaning;
mod list_rules;
mod robots;
mod robots_file;
mod rules;

use sailcheck_core::{AddressList, Bundle, Checked, Config, HeldCopy, Request, Space, Timestamp, Verdict, compile};
use sailcheck_test_support::addresses_anywhere;

/// 2026-12-01T00:00:00Z
const NOW: Timestamp = Timestamp::from_millis(1_796_083_200_000);

fn parse_list(body: impl AsRef<[u8]>) -> Checked<AddressList> {
    AddressList::parse(body.as_ref(), Space::Example, &[])
}

fn valid<T>(checked: Checked<T>) -> T {
    checked.value.unwrap_or_else(|| panic!("{:#?}", checked.diagnostics))
}

/// The prefixes of a valid list, with spaces between.
fn prefixes(body: impl AsRef<[u8]>) -> String {
    valid(parse_list(body)).prefixes(&[]).iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

/// Each diagnostic's code, and the text that it marks.
fn faults<'t, T>(text: &'t str, checked: &Checked<T>) -> Vec<(&'static str, &'t str)> {
    checked.diagnostics.iter().map(|found| (found.code, &text[found.span.clone()])).collect()
}

/// Compiles copies, by URL, that were received just now.
fn compiled(config: &str, copies: &[(&str, &[u8])]) -> Checked<Vec<u8>> {
    let held: Vec<_> = copies.iter().map(|(url, body)| HeldCopy::new(url, body, Some(NOW))).collect();
    compile(&valid(Config::parse(config.as_bytes())), &held, NOW)
}

fn bundle(config: &str, copies: &[(&str, &[u8])]) -> Bundle {
    let compiled = compiled(config, copies);
    assert_eq!(compiled.errors().next(), None);
    Bundle::load(&valid(compiled)).unwrap()
}

fn verdict<'b>(bundle: &'b Bundle, address: &str, user_agent: &str) -> Verdict<'b> {
    bundle.verify(&Request { address: address.as_bytes(), user_agent: user_agent.as_bytes(), path: b"/", now: NOW })
}

fn shared_text(name: &str) -> String {
    String::from_utf8_lossy(&std::fs::read(sailcheck_test_support::shared(name)).unwrap()).into()
}
