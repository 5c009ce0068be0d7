//! One of the site's `[[rules]]`, as plain values.

use alloc::{boxed::Box, format, string::String, vec::Vec};

use percent_encoding::percent_decode;

use crate::verify::bundle::records::RuleMode;
use crate::verify::patterns::WILDCARD;
use crate::verify::rules::{Outcomes, Part, Relation, query};
use crate::{Listed, Per, Prefix, RuleAction};

#[derive(Clone, Debug, Default)]
pub(crate) struct RuleSpec {
    pub(crate) name: Box<str>,
    pub(crate) action: RuleAction,
    pub(crate) mode: RuleMode,
    pub(crate) outcomes: Outcomes,
    pub(crate) subjects: Subjects,
    pub(crate) except: Subjects,
    /// In lower case. One may start with `*.`.
    pub(crate) hosts: Vec<Box<str>>,
    /// As the configuration has them, in printable ASCII.
    pub(crate) paths: Vec<Box<str>>,
    pub(crate) query_keys: Vec<Box<str>>,
    pub(crate) networks: Vec<Prefix>,
    /// Whether it matches only what robots.txt disallows.
    pub(crate) asks_robots_txt: bool,
    pub(crate) answer: Answer,
    pub(crate) limit: Limit,
}

/// Names and categories.
#[derive(Clone, Debug, Default)]
pub(crate) struct Subjects {
    /// Ascending indexes of the site's services.
    pub(crate) services: Vec<u32>,
    pub(crate) categories: Vec<Box<str>>,
    /// Names that exist only in robots.txt, as the catalogue spells them.
    pub(crate) robots_names: Vec<Box<str>>,
}

/// The response with which a rule rejects.
#[derive(Clone, Debug, Default)]
pub(crate) struct Answer {
    /// `None` means the default: 429 for a limit, 302 for a redirect, otherwise 403.
    pub(crate) status: Option<u16>,
    pub(crate) message: Box<str>,
    /// Their names are in lower case.
    pub(crate) headers: Vec<(Box<str>, Box<str>)>,
    pub(crate) redirect: Box<str>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Limit {
    /// The rate in words, for messages. The bundle stores only the interval.
    #[cfg_attr(not(feature = "compile"), expect(dead_code, reason = "only the compiler describes rules"))]
    pub(crate) rate: Box<str>,
    pub(crate) interval_micros: u64,
    pub(crate) burst: u32,
    pub(crate) per: Per,
}

impl Subjects {
    pub(crate) fn is_empty(&self) -> bool {
        self.services.is_empty() && self.categories.is_empty() && self.robots_names.is_empty()
    }

    pub(crate) fn has_category(&self, category: &str) -> bool {
        self.categories.iter().any(|own| **own == *category)
    }
}

impl RuleSpec {
    pub(crate) fn status(&self) -> u16 {
        self.answer.status.unwrap_or(match self.action {
            RuleAction::Limit => 429,
            _ if !self.answer.redirect.is_empty() => 302,
            _ => 403,
        })
    }

    /// How this rule relates to the service with this index and category.
    #[cfg_attr(not(feature = "compile"), expect(dead_code, reason = "only the compiler reasons about rules"))]
    pub(crate) fn relation_to(&self, service: u32, category: &str) -> Relation {
        Relation {
            is_named: self.subjects.services.binary_search(&service).is_ok(),
            is_in_category: self.subjects.has_category(category),
            names_nobody: self.subjects.is_empty(),
            is_excepted: self.except.services.binary_search(&service).is_ok() || self.except.has_category(category),
        }
    }

    /// Whether it covers a name that exists only in robots.txt.
    #[cfg(feature = "compile")]
    pub(crate) fn covers_robots_name(&self, name: &str, category: &str) -> bool {
        let has = |subjects: &Subjects| subjects.robots_names.iter().any(|own| **own == *name);
        let by_category = self.relation_to(u32::MAX, category);
        let is_excepted = by_category.is_excepted || has(&self.except);
        Relation { is_named: has(&self.subjects), is_excepted, ..by_category }.covers(self.action, false, false)
    }

    /// The rule's patterns for one part of a request, in the form that is matched against requests.
    pub(crate) fn patterns(&self, part: Part) -> Vec<Vec<u8>> {
        let is_loose = !self.action.is_a_pass();
        match part {
            Part::Host => self.hosts.iter().map(|host| with_wildcards(host.as_bytes())).collect(),
            Part::Path => self.paths.iter().flat_map(|path| path_patterns(path, is_loose)).collect(),
            Part::Query if is_loose => {
                self.query_keys.iter().map(|key| query::loose_form(key.as_bytes()).into()).collect()
            }
            Part::Query => self.query_keys.iter().map(|key| key.as_bytes().into()).collect(),
            Part::Network => Vec::new(),
        }
    }

    /// Its conditions on a request, in words.
    pub(crate) fn description(&self) -> String {
        fn clause<T: core::fmt::Display>(words: &str, items: &[T]) -> Option<String> {
            let several = if items.len() > 1 { " one of" } else { "" };
            (!items.is_empty()).then(|| format!("{words}{several} {}", Listed::new(items)))
        }
        let clauses = [
            clause("the host is", &self.hosts),
            clause("the path falls under", &self.paths),
            clause("the query has", &self.query_keys),
            clause("the address lies in", &self.networks),
            self.asks_robots_txt.then(|| "robots.txt disallows the request".into()),
        ];
        clauses.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}

pub(super) fn with_wildcards(pattern: &[u8]) -> Vec<u8> {
    pattern.iter().map(|&byte| if byte == b'*' { WILDCARD } else { byte }).collect()
}

/// The path as it is written and with its escapes decoded. A loose one is in lower case and has no final slash.
pub(crate) fn path_patterns(path: &str, is_loose: bool) -> impl Iterator<Item = Vec<u8>> + use<> {
    let written = with_wildcards(path.as_bytes());
    // A decoded NUL would pass for a wildcard.
    let decoded = (path.contains('%') && !path.contains("%00")).then(|| percent_decode(&written).collect());
    [written].into_iter().chain(decoded).map(move |mut pattern: Vec<u8>| {
        if is_loose {
            pattern.make_ascii_lowercase();
            pattern.pop_if(|last| *last == b'/');
        }
        pattern
    })
}
