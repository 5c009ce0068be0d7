//! A rule's `redirect`: which targets are valid, and which would cause a redirect loop.

use alloc::{boxed::Box, string::String, vec::Vec};

use percent_encoding::percent_decode_str;
use url::Url;

use super::super::{Config, codes};
use crate::compile::diagnostic::{Located, Quoted, Report};
use crate::pack::rule::RuleSpec;
use crate::verify::bundle::records::RuleMode;
use crate::verify::patterns::matches;
use crate::verify::rules::redirect::{PLACEHOLDER, location};
use crate::verify::rules::{Part, Target, query};

const MAX_LENGTH: usize = 512;

/// Stands for the request's own host, when a target without a host is read as a URL.
const SAME_HOST: &str = "same-host.invalid";

/// How many of a rule's paths are tried in place of `{path}`.
const PATHS_TRIED: usize = 16;

pub(super) fn target(text: &str) -> Result<Box<str>, &'static str> {
    let (before, after) = text.split_once(PLACEHOLDER).unwrap_or((text, ""));
    let is_absolute = ["https://", "http://"].iter().any(|scheme| before.strip_prefix(scheme).is_some_and(starts_host));
    let is_local = before.starts_with('/') && !before.starts_with("//") && (before.len() > 1 || text == "/");
    if text.len() > MAX_LENGTH || !text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\') {
        Err("write a URL of up to 512 characters, percent-encoded, such as `%20` for a space")
    } else if [before, after].iter().any(|part| part.contains(['{', '}'])) {
        Err("the only placeholder is `{path}`, and it can be used only once")
    } else if (is_absolute || is_local) && resolve(before).is_some_and(|url| url.username().is_empty()) {
        Ok(text.into())
    } else {
        Err(
            "write a URL such as `https://example.com/licence`, or a path such as `/licence`; `{path}` goes after the host",
        )
    }
}

fn starts_host(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '[')
}

fn resolve(target: &str) -> Option<Url> {
    Url::parse(&["https://", SAME_HOST].concat()).ok()?.join(target).ok()
}

pub(super) fn refuse_loops(config: &Config, rules: &[Located<RuleSpec>], report: &mut Report<'_>) {
    let redirects = rules.iter().enumerate().filter(|(_, rule)| !rule.value.answer.redirect.is_empty());
    let mut site_hosts = None;
    for (index, Located { value: rule, span }) in redirects {
        let site_hosts = site_hosts.get_or_insert_with(|| hosts_of_site(config, rules));
        let is_redirected_again = |url: &Url| {
            let host = url.host_str().unwrap_or_default();
            let is_this_site = host == SAME_HOST || site_hosts.iter().any(|own| matches(own, host.as_bytes()));
            is_this_site
                && takes(rule, url)
                && !config.policy.exempt_paths.iter().any(|exempt| **exempt == *url.path())
                && !rules[..index].iter().any(|earlier| allows_target(&earlier.value, rule, url))
        };
        if let Some(url) = destinations(rule).find(is_redirected_again) {
            let message = format_args!(
                "this rule would redirect its own target {} again; narrow its `hosts` or `paths`, add the target to \
                 `exempt_paths`, or allow it in an earlier rule",
                Quoted(url.path())
            );
            report.add(codes::BAD_VALUE, span, message);
        }
    }
}

/// The patterns of the hosts that the configuration names as the site's own.
fn hosts_of_site(config: &Config, rules: &[Located<RuleSpec>]) -> Vec<Vec<u8>> {
    let hosts = config.policy.authorities.iter().map(|entry| entry.host_pattern().into()).collect();
    let own = RuleSpec { hosts, ..RuleSpec::default() };
    rules.iter().map(|rule| &rule.value).chain([&own]).flat_map(|rule| rule.patterns(Part::Host)).collect()
}

/// The redirect targets for a sample of the requests that the rule matches.
fn destinations(rule: &RuleSpec) -> impl Iterator<Item = Url> {
    let paths = rule.paths.iter().take(PATHS_TRIED).map(|path| path.replace('*', "x"));
    let query: String = rule.query_keys.iter().take(1).flat_map(|key| ["?", key]).collect();
    let targets = paths.chain(rule.paths.is_empty().then(|| "/x".into())).map(move |path| path + &query);
    targets.filter_map(|sent| resolve(&location(&rule.answer.redirect, &Target::new(b"", sent.as_bytes()))))
}

/// Whether a URL matches the rule's hosts, paths and query keys.
fn takes(rule: &RuleSpec, url: &Url) -> bool {
    let has = |part, texts: &[Vec<u8>]| {
        let patterns = rule.patterns(part);
        patterns.is_empty() || patterns.iter().any(|pattern| texts.iter().any(|text| matches(pattern, text)))
    };
    let path = Vec::from_iter(percent_decode_str(url.path()));
    let (paths, keys): (Vec<_>, Vec<_>) = if rule.action.is_a_pass() {
        ([path].into(), url.query_pairs().map(|(key, _)| key.as_bytes().into()).collect())
    } else {
        let unslashed = path.strip_suffix(b"/").unwrap_or(&path).to_ascii_lowercase();
        let keys = url.query_pairs().map(|(key, _)| query::loose_form(key.as_bytes()).into());
        ([path.to_ascii_lowercase(), unslashed].into(), keys.collect())
    };
    let host = url.host_str().unwrap_or_default();
    (host == SAME_HOST || has(Part::Host, &[host.into()])) && has(Part::Path, &paths) && has(Part::Query, &keys)
}

/// Whether an earlier rule allows the URL for every crawler that the redirect covers.
fn allows_target(earlier: &RuleSpec, redirect: &RuleSpec, url: &Url) -> bool {
    let (wide, narrow) = (&earlier.subjects, &redirect.subjects);
    let covers_the_same = || {
        !narrow.is_empty()
            && narrow.services.iter().all(|service| wide.services.contains(service))
            && narrow.categories.iter().all(|category| wide.has_category(category))
    };
    earlier.action.is_a_pass()
        && earlier.mode != RuleMode::Observe
        && earlier.networks.is_empty()
        && (wide.is_empty() || covers_the_same())
        && takes(earlier, url)
}
