//! The verify half of the core, through its public interface.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod addresses;
mod bundle;
mod conformance;
mod dns;
mod explanation;
mod limits;
mod property;
mod space;
mod spellings;

use sailcheck_core::{Bundle, Config, HeldCopy, Request, Timestamp, compile};

/// 2026-12-01T00:00:00Z
const NOW: Timestamp = Timestamp::from_millis(1_796_083_200_000);

const HEAD: &str =
    "schema = \"draft-kelley-webbotauth-sail-00\"\nmodified = 2026-01-01T00:00:00Z\nexpires_after = 3600\n";

fn compiled(config: &str, held: &[HeldCopy<'_>]) -> Vec<u8> {
    let config = Config::parse(config.as_bytes());
    let compiled = compile(config.value.as_ref().unwrap_or_else(|| panic!("{:?}", config.diagnostics)), held, NOW);
    assert_eq!(compiled.errors().next(), None);
    compiled.value.unwrap()
}

/// A site with a little of everything: a document, two lists of which one is missing, and a policy.
fn small_site() -> Vec<u8> {
    let config = r#"
        example = true
        policy = { mode = "enforce", exempt_tokens = ["SeoTool"], proxies = ["104.16.0.0/13"] }
        publishers = [{ origin = "example.com", services = ["ExampleBot", "SideBot", "Unlisted"], category = "search" }]
        lists = [
            { origin = "example.net", services = ["ListBot"], urls = ["https://example.net/a"], mode = "observe", exhaustive = true },
            { origin = "example.org", services = ["LateBot"], urls = ["https://example.org/b"] },
        ]
    "#;
    let document = format!(
        r#"{HEAD}
        prefix_sets = [{{ name = "crawl", exclusive = true, ipv4_prefixes = ["192.0.2.0/24"], ipv6_prefixes = ["2001:db8::/48"] }}]
        services = [
            {{ name = "ExampleBot", exhaustive = true, prefix_sets = ["crawl"], ipv4_prefixes = ["198.51.100.7"] }},
            {{ name = "SideBot" }},
        ]"#
    );
    let held = [
        HeldCopy::new("https://example.com/.well-known/sail", document.as_bytes(), Some(NOW)),
        HeldCopy::new("https://example.net/a", b"203.0.113.0/25\n", Some(NOW.plus_seconds(-60))),
    ];
    compiled(config, &held)
}

fn small_bundle() -> Bundle {
    Bundle::load(&small_site()).unwrap()
}

fn request<'a>(address: &'a str, user_agent: &'a str) -> Request<'a> {
    Request { address: address.as_bytes(), user_agent: user_agent.as_bytes(), path: b"/", now: NOW }
}
