//! The categories `tool` and `unknown`. They exist only where a rule names them, so other sites pay nothing for them.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use super::super::{Config, Entry, EvidenceSpec, codes};
use crate::compile::diagnostic::{Located, Report};
use crate::compile::toml_reader::Table;
use crate::pack::site::{EMPTY_USER_AGENT, UNKNOWN_CRAWLER};
use crate::{Bundle, Catalogue, Request, Service, Timestamp};

const TOOL: &str = "tool";
const UNKNOWN: &str = "unknown";

/// Configures `tool` and `unknown` if a rule names them, and each single tool that a rule names.
pub(super) fn add_those_named(
    rules: &[Table<'_>],
    config: &mut Config,
    load_catalogue: fn() -> &'static Catalogue,
    report: &mut Report<'_>,
) {
    // Faults in these values are reported when the rules are read.
    let words = |key| -> Vec<Located<&str>> {
        let items = rules.iter().flat_map(|rule| rule.items(key, &mut Report::new(&[])));
        items.filter_map(|item| Some(Located { value: item.as_str()?, span: item.span() })).collect()
    };
    let (categories, mut services) = (words("categories"), words("services"));
    services.retain(|name| config.pins.index(name.value).is_none());
    let span_of = |words: &[Located<&str>], wanted: &str| {
        words.iter().find(|word| word.value.eq_ignore_ascii_case(wanted)).map(|word| word.span.clone())
    };
    let catalogue = (span_of(&categories, TOOL).is_some() || !services.is_empty()).then(load_catalogue);
    let tools = catalogue.into_iter().flat_map(Catalogue::tools).map(String::as_str).chain([EMPTY_USER_AGENT]);

    for (category, names) in [(TOOL, tools.collect()), (UNKNOWN, Vec::from([UNKNOWN_CRAWLER]))] {
        let mut whole = span_of(&categories, category);
        if let Some(span) = whole.take_if(|_| config.pins.profiles.iter().any(|own| &*own.category == category)) {
            let message = format_args!(
                "this site has a category `{category}` of its own, so the rule covers only those names; rename it to \
                 get the built-in one"
            );
            report.add(codes::NO_EFFECT, &span, message);
        }
        let names = names.into_iter().filter(|name| config.pins.index(name).is_none());
        let named =
            names.filter_map(|name| Some(Located { value: name, span: whole.clone().or(span_of(&services, name))? }));
        let named: Vec<_> = named.collect();
        if !named.is_empty() {
            let entry = Entry { origin: "", category: Some(category), mode: None, evidence: EvidenceSpec::default() };
            config.pins.pin(named, &entry, config.policy.mode, report);
        }
    }
}

/// Detects scripts and unknown crawlers regardless of the site's rules, for use in reports.
#[derive(Debug)]
pub struct GenericClients(Option<Bundle>);

impl Default for GenericClients {
    fn default() -> Self {
        let config = Config::parse(br#"rules = [{ name = "a", categories = ["tool", "unknown"], action = "allow" }]"#);
        let bytes = config.value.and_then(|config| crate::compile(&config, &[], Timestamp::EARLIEST).value);
        Self(bytes.and_then(|bytes| Bundle::from_bytes(bytes).ok()))
    }
}

impl GenericClients {
    /// Each tool that the header names, and the unknown crawler if it calls itself one. Each comes with the token that
    /// says so. The caller must first rule out that the header claims a configured name.
    pub fn found_in(&self, user_agent: &[u8]) -> Vec<(Service<'_>, Range<usize>)> {
        let request = Request { address: b"", user_agent, path: b"", now: Timestamp::EARLIEST };
        let claims = self.0.iter().flat_map(|bundle| bundle.explain(&request).claims);
        claims.map(|claim| (claim.service, claim.span)).collect()
    }
}
