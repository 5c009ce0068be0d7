//! A configuration in sentences: whom each rule covers, and whether anything is rejected.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};

use super::OUTCOMES;
use crate::pack::rule::{RuleSpec, Subjects};
use crate::verify::bundle::records::RuleMode;
use crate::{Config, Listed, Per, RuleAction};

impl Config {
    /// For each rule, one line that says what it does, and to whom.
    pub fn rule_summaries(&self) -> Vec<String> {
        let mut summary = Summary { config: self, category_sizes: BTreeMap::new(), shared: Vec::new() };
        for (index, pin) in self.pins.list.iter().enumerate() {
            let Some(profile) = self.pins.profile_of(pin).filter(|profile| !profile.origin.is_empty()) else {
                continue;
            };
            *summary.category_sizes.entry(&profile.category).or_default() += 1;
            summary.shared.extend(pin.evidence.shared.then_some((index, &*pin.name.value, &*profile.category)));
        }
        self.rules.iter().map(|rule| summary.line(rule)).collect()
    }

    /// One line that says whether anything is rejected.
    pub fn mode_summary(&self) -> String {
        let profiles = self.pins.list.iter().filter_map(|pin| self.pins.profile_of(pin));
        match (profiles.filter(|profile| profile.enforce).count(), self.pins.list.len()) {
            (0, _) if self.rules.iter().any(|rule| rule.mode == RuleMode::Enforce) => {
                "The mode is observe: only the rules that are always enforced reject anything.".into()
            }
            (0, _) => "The mode is observe: nothing is rejected.".into(),
            (enforced, all) if enforced == all => "The mode is enforce.".into(),
            (enforced, all) => format!("The mode is enforce for {enforced} of {all} names, and observe for the rest."),
        }
    }
}

struct Summary<'c> {
    config: &'c Config,
    category_sizes: BTreeMap<&'c str, usize>,
    /// The index, the name and the category of each shared service.
    shared: Vec<(usize, &'c str, &'c str)>,
}

impl Summary<'_> {
    fn line(&self, rule: &RuleSpec) -> String {
        let mode = match rule.mode {
            RuleMode::Inherited => "",
            RuleMode::Observe => " (only observed)",
            RuleMode::Enforce => " (always enforced)",
        };
        let whom = if rule.subjects.is_empty() { "every known crawler".into() } else { self.named(&rule.subjects) };
        let mut line = format!("Rule {}{mode} {} {whom}", rule.name, verb(rule));
        if !rule.except.is_empty() {
            line += &format!(", except {}", self.named(&rule.except));
        }
        let outcomes: Vec<_> = OUTCOMES.into_iter().filter(|&outcome| rule.outcomes.has(outcome)).collect();
        if outcomes.len() < OUTCOMES.len() {
            line +=
                &format!(", if {}", outcomes.iter().map(|outcome| outcome.as_str()).collect::<Vec<_>>().join(" or "));
        }
        if let Some(conditions) = Some(rule.description()).filter(|words| !words.is_empty()) {
            line += &format!(", where {conditions}");
        }
        line + if rule.subjects.is_empty() { ". Browsers are not among them." } else { "." } + &self.left_out(rule)
    }

    fn named(&self, subjects: &Subjects) -> String {
        let pins = subjects.services.iter().filter_map(|&index| self.config.pins.list.get(index as usize));
        let categories = subjects.categories.iter().map(|category| match self.category_sizes.get(&**category) {
            Some(1) => format!("the category {category} (1 name)"),
            Some(size) => format!("the category {category} ({size} names)"),
            None => format!("the category {category}"),
        });
        let robots_names = subjects.robots_names.iter().map(|name| format!("{name} (only in robots.txt)"));
        Listed::new(categories.chain(pins.map(|pin| pin.name.value.clone())).chain(robots_names)).to_string()
    }

    /// The shared names that a grant would otherwise cover.
    fn left_out(&self, rule: &RuleSpec) -> String {
        let spared = self.shared.iter().filter(|&&(index, _, category)| {
            let if_not_shared = rule.relation_to(index as u32, category).covers(rule.action, false, false);
            if_not_shared && !self.config.covers(rule, index)
        });
        match &spared.map(|&(_, name, _)| name).collect::<Vec<_>>()[..] {
            [] => String::new(),
            names => format!(
                " It leaves out {}: anyone can make a shared crawler fetch a page, so a grant applies to one \
                 only if `services` names it.",
                Listed::new(names)
            ),
        }
    }
}

fn verb(rule: &RuleSpec) -> String {
    match rule.action {
        RuleAction::Allow => "allows".into(),
        RuleAction::Grant => "grants its privilege to".into(),
        RuleAction::Reject if rule.answer.redirect.is_empty() => format!("rejects, with status {},", rule.status()),
        RuleAction::Reject => format!("redirects, to {},", rule.answer.redirect),
        RuleAction::Limit => {
            let sharing = match rule.limit.per {
                Per::Service => "each name",
                Per::Operator => "each operator",
                Per::Rule => "all of them together",
                Per::Network => "each network",
            };
            format!("limits, to {} for {sharing},", rule.limit.rate)
        }
    }
}
