//! The table `[[rules]]`.

mod answer;
mod conditions;
mod generic;
mod limit;
mod reach;
mod redirect;
mod summary;

use alloc::collections::BTreeSet;
use alloc::{boxed::Box, string::String, vec::Vec};
use core::fmt::{self, Display};

use super::settings::{checked_string, checked_strings};
use super::{Config, Mode, Pins, codes, refuse_unknown_keys};
use crate::compile::diagnostic::{Located, Quoted, Report};
use crate::compile::toml_reader::Table;
use crate::compile::toml_reader::suggest::{close_match, completion};
use crate::pack::rule::{RuleSpec, Subjects};
use crate::pack::site::is_category;
use crate::verify::bundle::records::RuleMode;
use crate::{Catalogue, Outcome, RuleAction};
pub(super) use conditions::host;
pub use generic::GenericClients;

const LISTS: [&str; 8] = ["services", "categories", "except", "outcomes", "hosts", "paths", "query_keys", "networks"];

/// A bundle has a record for each.
const MAX_RULES: usize = 10_000;

/// The outcomes that a claim can have.
const OUTCOMES: [Outcome; 4] = [Outcome::Confirmed, Outcome::Refuted, Outcome::Indeterminate, Outcome::Unconfirmed];

/// Reads the rules into the configuration, whose names must all be there, and reports their mistakes.
pub(super) fn read(
    root: &Table<'_>,
    config: &mut Config,
    load_catalogue: fn() -> &'static Catalogue,
    report: &mut Report<'_>,
) {
    let mut tables = Vec::new();
    for (index, item) in root.items("rules", report).enumerate() {
        if index == MAX_RULES {
            let message = format_args!("there can be at most {MAX_RULES} rules; merge some of them");
            report.add(codes::TOO_MANY, &item.span(), message);
            break;
        }
        tables.extend(item.table(report));
    }
    generic::add_those_named(&tables, config, load_catalogue, report);

    let pins = &config.pins;
    let categories = pins.list.iter().filter_map(|pin| Some(&*pins.profile_of(pin)?.category));
    let categories = categories.filter(|category| !category.is_empty()).collect();
    let reader = Reader {
        pins,
        categories,
        load_catalogue,
        has_robots: root.items("robots", &mut Report::new(&[])).next().is_some(),
    };
    let rules: Vec<_> = tables.iter().filter_map(|table| reader.rule(table, report)).collect();
    let mut names = BTreeSet::new();
    for rule in rules.iter().filter(|rule| !names.insert(&rule.value.name)) {
        let name = Quoted(&rule.value.name);
        report.add(
            codes::BAD_VALUE,
            &rule.span,
            format_args!("an earlier rule is named {name} too; give each rule its own name"),
        );
    }
    if !report.has_errors() {
        redirect::refuse_loops(config, &rules, report);
        reach::warn_of_no_effect(config, &rules, report);
        limit::warn_of_search_engines(config, &rules, report);
    }
    config.rules = rules.into_iter().map(|rule| rule.value).collect();
}

struct Reader<'c> {
    pins: &'c Pins,
    /// The categories that at least one configured name has.
    categories: BTreeSet<&'c str>,
    load_catalogue: fn() -> &'static Catalogue,
    has_robots: bool,
}

impl Reader<'_> {
    /// The rule, with the position of its name.
    fn rule(&self, table: &Table<'_>, report: &mut Report<'_>) -> Option<Located<RuleSpec>> {
        refuse_unknown_keys(
            table,
            &[&["name", "action", "mode", "robots_txt"], &LISTS[..], answer::KEYS, limit::KEYS].concat(),
            report,
        );
        for key in LISTS.into_iter().filter(|&key| key != "except") {
            if let Some(empty) = table.get(key).filter(|value| value.is_empty_array()) {
                let message =
                    format_args!("`{key}` is empty, which could mean all or none; list some, or leave the key out");
                report.add(codes::BAD_VALUE, &empty.span(), message);
            }
        }
        let name = table
            .require("name", "\"no-training\"", report)
            .and_then(|name| Some(Located { value: checked_string(name, report, rule_name)?, span: name.span() }));
        let action =
            table.require("action", "\"reject\"", report).and_then(|value| checked_string(value, report, action));
        let outcomes = checked_strings(table, "outcomes", report, |text| outcome(text, action));
        let mut rule = RuleSpec {
            mode: match Mode::read(table, report) {
                Some(Mode::Observe) => RuleMode::Observe,
                Some(Mode::Enforce) => RuleMode::Enforce,
                None => RuleMode::Inherited,
            },
            subjects: self.subjects(table, report),
            except: self.exceptions(table, report),
            hosts: checked_strings(table, "hosts", report, conditions::host),
            paths: checked_strings(table, "paths", report, conditions::path),
            query_keys: checked_strings(table, "query_keys", report, conditions::query_key),
            networks: checked_strings(table, "networks", report, conditions::network),
            asks_robots_txt: self.robots_txt(table, report),
            action: action?,
            ..RuleSpec::default()
        };
        rule.outcomes = match &outcomes[..] {
            [] => OUTCOMES.into_iter().filter(|&outcome| is_default_outcome(rule.action, outcome)).collect(),
            _ => outcomes.into_iter().collect(),
        };
        for (keys, owner) in [(answer::KEYS, RuleAction::Reject), (limit::KEYS, RuleAction::Limit)] {
            for (key, value) in
                keys.iter().filter(|_| rule.action != owner).filter_map(|&key| Some((key, table.get(key)?)))
            {
                let message =
                    format_args!("`{key}` works only with `action = \"{}\"`; remove it from this rule", owner.as_str());
                report.add(codes::BAD_VALUE, &value.span(), message);
            }
        }
        match rule.action {
            RuleAction::Reject => rule.answer = answer::read(table, report),
            RuleAction::Limit => rule.limit = limit::read(table, report)?,
            RuleAction::Allow | RuleAction::Grant => {}
        }
        Some(name?.map(|name| RuleSpec { name, ..rule }))
    }

    fn subjects(&self, table: &Table<'_>, report: &mut Report<'_>) -> Subjects {
        let mut found = checked_strings(table, "services", report, |name| {
            let remedy = "select it under `[catalogue]`, or add it under `[[names]]`";
            let subject = self.service(name).map(Subject::Service).or_else(|| self.robots_name(name));
            subject.ok_or_else(|| not_configured(name, self.names(), remedy))
        });
        found.extend(checked_strings(table, "categories", report, |text| {
            let remedy = "add it to `categories` under `[catalogue]`";
            let subject = self.category(text).map(Subject::Category);
            subject.ok_or_else(|| not_configured(text, self.categories.iter().copied(), remedy))
        }));
        found.into_iter().collect()
    }

    fn exceptions(&self, table: &Table<'_>, report: &mut Report<'_>) -> Subjects {
        let found = checked_strings(table, "except", report, |word| {
            let name = self.service(word).map(Subject::Service).or_else(|| self.robots_name(word));
            match [name, self.category(word).map(Subject::Category)] {
                [None, None] => {
                    let known = self.categories.iter().copied().chain(self.names());
                    let remedy = "`except` takes the names and categories that this site has configured";
                    Err(Box::new(not_configured(word, known, remedy)))
                }
                either => Ok(either),
            }
        });
        found.into_iter().flatten().flatten().collect()
    }

    fn robots_txt(&self, table: &Table<'_>, report: &mut Report<'_>) -> bool {
        let Some(value) = table.get("robots_txt") else { return false };
        let is_disallowed =
            |text: &str| text.eq_ignore_ascii_case("disallowed").then_some(()).ok_or("write `disallowed`");
        if checked_string(value, report, is_disallowed).is_some() && !self.has_robots {
            let message = "no robots.txt is configured; add `[[robots]]` with its `url` or its `file`";
            report.add(codes::MISSING_KEY, &value.span(), message);
        }
        true
    }

    fn robots_name(&self, name: &str) -> Option<Subject> {
        (self.load_catalogue)().robots_name(name).map(|robots| Subject::RobotsName(robots.name.as_str().into()))
    }

    fn service(&self, name: &str) -> Option<u32> {
        self.pins.index(name).map(|index| index as u32)
    }

    fn category(&self, text: &str) -> Option<Box<str>> {
        self.categories.get(text.to_ascii_lowercase().as_str()).map(|&category| category.into())
    }

    fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.pins.list.iter().map(|pin| pin.name.value.as_str())
    }
}

/// One word of `services`, `categories` or `except`.
enum Subject {
    Service(u32),
    Category(Box<str>),
    RobotsName(Box<str>),
}

impl FromIterator<Subject> for Subjects {
    fn from_iter<I: IntoIterator<Item = Subject>>(words: I) -> Self {
        let (mut subjects, mut services) = (Self::default(), BTreeSet::new());
        for word in words {
            match word {
                Subject::Service(service) => _ = services.insert(service),
                Subject::Category(category) => subjects.categories.push(category),
                Subject::RobotsName(name) => subjects.robots_names.push(name),
            }
        }
        Self { services: services.into_iter().collect(), ..subjects }
    }
}

fn rule_name(text: &str) -> Result<Box<str>, &'static str> {
    let is_valid = (1..=64).contains(&text.len()) && is_category(text);
    is_valid.then(|| text.into()).ok_or("write a rule's name in up to 64 lower-case letters, digits and hyphens")
}

fn action(text: &str) -> Result<RuleAction, &'static str> {
    let mut actions = [RuleAction::Reject, RuleAction::Allow, RuleAction::Grant, RuleAction::Limit].into_iter();
    actions
        .find(|action| action.as_str().eq_ignore_ascii_case(text))
        .ok_or("write `reject`, `limit`, `allow` or `grant`")
}

fn is_default_outcome(action: RuleAction, outcome: Outcome) -> bool {
    match action {
        RuleAction::Reject | RuleAction::Limit => true,
        RuleAction::Allow => outcome != Outcome::Refuted,
        RuleAction::Grant => outcome == Outcome::Confirmed,
    }
}

fn outcome(text: &str, action: Option<RuleAction>) -> Result<Outcome, &'static str> {
    match OUTCOMES.into_iter().find(|outcome| outcome.as_str().eq_ignore_ascii_case(text)) {
        None => Err("write `confirmed`, `refuted`, `indeterminate` or `unconfirmed`"),
        Some(outcome) if action == Some(RuleAction::Grant) && outcome != Outcome::Confirmed => {
            Err("a `grant` rule can match only `confirmed`, because an impostor can get any other outcome")
        }
        Some(outcome) => Ok(outcome),
    }
}

/// The error for an unknown word. The suggestion is computed only if the message is shown, so that a file full of typos
/// is still refused quickly.
fn not_configured<'a, I>(word: &str, known: I, remedy: &'static str) -> impl Display + use<'a, I>
where
    I: Iterator<Item = &'a str> + Clone,
{
    let word = String::from(word);
    fmt::from_fn(move |f| match close_match(&word, known.clone()).or_else(|| completion(&word, known.clone())) {
        Some(meant) => write!(f, "it is not configured; did you mean `{meant}`?"),
        None => write!(f, "it is not configured; {remedy}"),
    })
}

impl Config {
    /// Whether a rule covers the configured name with this index.
    pub(crate) fn covers(&self, rule: &RuleSpec, service: usize) -> bool {
        let Some(pin) = self.pins.list.get(service) else { return false };
        self.pins.profile_of(pin).is_some_and(|profile| {
            let relation = rule.relation_to(service as u32, &profile.category);
            relation.covers(rule.action, profile.origin.is_empty(), pin.evidence.shared)
        })
    }
}
