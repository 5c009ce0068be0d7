//! Compiles the rules. Every outcome, name, category, pattern and network that a rule asks for becomes a numbered
//! *condition*, and each rule is filed under the conditions that it shares with the fewest others.

use alloc::collections::BTreeMap;
use alloc::{vec, vec::Vec};

use super::addresses::{self, Ranges};
use super::rule::{RuleSpec, Subjects};
use super::set_of;
use super::site::Site;
use crate::Prefix;
use crate::verify::bundle::records::{Condition, ConditionPatterns, NONE, Network, OwnedTables, RuleRecord};
use crate::verify::rules::{FIRST_NAME_CONDITION, Part};

/// The four variants of the index. Bit 0 stands for an unreadable host, and bit 1 for an unreadable path.
const FILINGS: [usize; 4] = [0b00, 0b01, 0b10, 0b11];

/// The conditions of one rule, each list ascending.
#[derive(Clone, Default)]
struct RuleConditions {
    outcomes: Vec<u32>,
    subjects: Vec<u32>,
    except: Vec<u32>,
    parts: [Vec<u32>; 4],
}

struct Index<'s> {
    rules: &'s [RuleSpec],
    asked: Vec<RuleConditions>,
    condition_count: u32,
}

#[cold]
pub(super) fn add_rules(tables: &mut OwnedTables, site: &Site) {
    let mut condition_count = FIRST_NAME_CONDITION + site.services.len() as u32;
    let mut categories: BTreeMap<&str, u32> = BTreeMap::new();
    for (record, service) in tables.services.iter_mut().zip(&site.services) {
        let category = site.profiles.get(service.profile as usize).map_or("", |profile| &profile.category);
        let condition = categories.entry(category).or_insert_with(|| next(&mut condition_count));
        record.category_condition = (*condition).into();
    }
    // No service has a category that is missing here, and no request has a name that exists only in robots.txt.
    // Both get a condition that nothing meets.
    let nobody = next(&mut condition_count);
    let conditions_of = |subjects: &Subjects| {
        let names = subjects.services.iter().map(|service| FIRST_NAME_CONDITION.saturating_add(*service).min(nobody));
        let categories = subjects.categories.iter().map(|name| categories.get(&**name).copied().unwrap_or(nobody));
        set_of(names.chain(categories).chain(subjects.robots_names.iter().map(|_| nobody))).into_iter().collect()
    };
    let asked = site.rules.iter().map(|rule| RuleConditions {
        outcomes: (0..FIRST_NAME_CONDITION).filter(|outcome| rule.outcomes.0 >> outcome & 1 == 1).collect(),
        subjects: conditions_of(&rule.subjects),
        except: conditions_of(&rule.except),
        ..RuleConditions::default()
    });

    let mut index = Index { rules: &site.rules, asked: asked.collect(), condition_count };
    tables.policy.hosts = index.add_patterns(tables, Part::Host);
    tables.policy.paths = index.add_patterns(tables, Part::Path);
    tables.policy.query_keys = index.add_patterns(tables, Part::Query);
    index.add_networks(tables);
    index.add_records(tables);
    index.file_rules(tables);
    index.plan_services(tables);
}

fn next(count: &mut u32) -> u32 {
    *count += 1;
    *count - 1
}

impl Index<'_> {
    /// Numbers the values that the rules have for one part of a request. Values that appear in exactly the same rules
    /// share a condition, so a rule with thousands of paths needs only one.
    fn number<T: Ord>(&mut self, part: Part, values_of: impl Fn(&RuleSpec) -> Vec<T>) -> Vec<(T, u32)> {
        let mut rules_by_value: BTreeMap<T, Vec<usize>> = BTreeMap::new();
        for (index, rule) in self.rules.iter().enumerate() {
            for value in values_of(rule) {
                let rules = rules_by_value.entry(value).or_default();
                rules.extend((rules.last() != Some(&index)).then_some(index));
            }
        }
        let mut conditions: BTreeMap<Vec<usize>, u32> = BTreeMap::new();
        let numbered = rules_by_value.into_iter().map(|(value, rules)| {
            let condition = conditions.entry(rules).or_insert_with_key(|rules| {
                let condition = next(&mut self.condition_count);
                rules.iter().for_each(|&rule| self.asked[rule].parts[part as usize].push(condition));
                condition
            });
            (value, *condition)
        });
        numbered.collect()
    }

    #[cold]
    fn add_patterns(&mut self, tables: &mut OwnedTables, part: Part) -> ConditionPatterns {
        let [loose, strict] = [false, true].map(|is_a_pass| {
            let patterns_of = |rule: &RuleSpec| (rule.action.is_a_pass() == is_a_pass).then(|| rule.patterns(part));
            tables.add_patterns(&self.number(part, |rule| patterns_of(rule).unwrap_or_default()))
        });
        ConditionPatterns { loose, strict }
    }

    fn add_networks(&mut self, tables: &mut OwnedTables) {
        let mut indexes = BTreeMap::new();
        indexes.extend(addresses::everything().map(|prefix| (prefix, NONE)));
        let mut enclosing: Vec<(Prefix, u32)> = Vec::new();
        for (index, (prefix, condition)) in (0..).zip(self.number(Part::Network, |rule| rule.networks.clone())) {
            while enclosing.pop_if(|(outer, _)| !outer.contains(prefix)).is_some() {}
            let outer = enclosing.last().map_or(NONE, |&(_, outer)| outer);
            tables.networks.push(Network { condition: condition.into(), enclosing: outer.into() });
            enclosing.push((prefix, index));
            indexes.insert(prefix, index);
        }
        tables.policy.networks = tables.add_ranges(&Ranges::of(indexes));
    }

    fn add_records(&self, tables: &mut OwnedTables) {
        for (rule, asked) in self.rules.iter().zip(&self.asked) {
            let record = RuleRecord {
                name: tables.add_text(&rule.name),
                action: rule.action,
                mode: rule.mode,
                outcomes: rule.outcomes.0,
                subjects: tables.add_numbers(asked.subjects.iter().copied()),
                except: tables.add_numbers(asked.except.iter().copied()),
                parts: asked.parts.each_ref().map(|conditions| tables.add_numbers(conditions.iter().copied())),
                asks_robots_txt: rule.asks_robots_txt,
                status: rule.status().into(),
                message: tables.add_text(&rule.answer.message),
                headers: tables.add_strings(rule.answer.headers.iter().flat_map(|(name, value)| [&**name, &**value])),
                redirect: tables.add_text(&rule.answer.redirect),
                per: rule.limit.per,
                interval_micros: rule.limit.interval_micros.into(),
                burst: rule.limit.burst.into(),
                description: tables.add_text(&rule.description()),
            };
            tables.rules.push(record);
        }
    }

    fn file_rules(&self, tables: &mut OwnedTables) {
        let mut uses = vec![0_usize; self.condition_count as usize];
        for conditions in self.asked.iter().flat_map(|asked| asked.choices(0)) {
            conditions.iter().for_each(|&condition| uses[condition as usize] += 1);
        }
        let mut files = vec![[const { Vec::new() }; 4]; uses.len()];
        for (rule, asked) in (0_u32..).zip(&self.asked) {
            for filing in FILINGS {
                let most_uses = |conditions: &&[u32]| conditions.iter().map(|&own| uses[own as usize]).max();
                let rarest = asked.choices(filing).min_by_key(most_uses).unwrap_or_default();
                rarest.iter().for_each(|&condition| files[condition as usize][filing].push(rule));
            }
        }
        for files in files {
            let first = tables.add_numbers(files[0].iter().copied());
            let store =
                |file: &Vec<u32>| if *file == files[0] { first } else { tables.add_numbers(file.iter().copied()) };
            let filed_rules = files.each_ref().map(store);
            tables.conditions.push(Condition { filed_rules });
        }
    }

    /// Records for each service the outcomes for which a rule can match, so that most claims need no search.
    fn plan_services(&self, tables: &mut OwnedTables) {
        let mut for_everyone = [0_u8; 2];
        let mut by_subject = vec![[0_u8; 2]; self.condition_count as usize];
        for (rule, asked) in self.rules.iter().zip(&self.asked) {
            let needs_target = rule.asks_robots_txt
                || [Part::Host, Part::Path, Part::Query].iter().any(|&part| !asked.parts[part as usize].is_empty());
            let add = |[ruled, with_target]: &mut [u8; 2]| {
                *ruled |= rule.outcomes.0;
                *with_target |= if needs_target { rule.outcomes.0 } else { 0 };
            };
            if asked.subjects.is_empty() {
                add(&mut for_everyone);
            }
            asked.subjects.iter().for_each(|&subject| add(&mut by_subject[subject as usize]));
        }
        for (service, by_name) in tables.services.iter_mut().zip(&by_subject[FIRST_NAME_CONDITION as usize..]) {
            let by_category = by_subject[service.category_condition.get() as usize];
            service.ruled_outcomes = for_everyone[0] | by_name[0] | by_category[0];
            service.outcomes_that_need_target = for_everyone[1] | by_name[1] | by_category[1];
        }
    }
}

impl RuleConditions {
    /// The lists of conditions under which the rule can be filed. A request that matches the rule meets one of each
    /// list. `unreadable` has a bit for each part that cannot be read, and so meets no condition.
    fn choices(&self, unreadable: usize) -> impl Iterator<Item = &[u32]> {
        let parts = self.parts.iter().enumerate().filter(move |(part, _)| unreadable >> part & 1 == 0);
        let lists = [&self.subjects].into_iter().chain(parts.map(|(_, conditions)| conditions)).chain([&self.outcomes]);
        lists.filter(|conditions| !conditions.is_empty()).map(Vec::as_slice)
    }
}
