//! Validation (Sections 4.1 to 4.4.2). It goes on after a fault, to report as many as it can.

use alloc::{format, string::String, vec::Vec};

use super::names::NameIndex;
use super::typos::{Owner, Typos};
use super::{Document, ListedService, MAX_DOCUMENT_SIZE, MAX_LIFETIME, PrefixSet, SCHEMA, codes};
use crate::compile::diagnostic::{Located, Quoted, Report};
use crate::compile::notation::parse_prefix;
use crate::compile::toml_reader::{self, Table, Value};
use crate::{Prefix, Space, Timestamp};

impl Document {
    /// Reads the report's input, and returns the document only if it is valid.
    pub fn read(report: &mut Report<'_>, space: Space) -> Option<Self> {
        if report.input().len() > MAX_DOCUMENT_SIZE {
            let message = format_args!(
                "the document is larger than {MAX_DOCUMENT_SIZE} bytes; merge adjacent prefixes and share prefix sets"
            );
            report.add(codes::TOO_LARGE, &(0..0), message);
            return None;
        }
        let root = toml_reader::parse(report, &codes::TOML)?;
        if root.is_empty() {
            let message = format_args!("the document has no keys; start it with `schema = \"{SCHEMA}\"`");
            report.add(codes::TOML.missing_key, &(0..0), message);
            return None;
        }
        let reader = Reader {
            report,
            space,
            typos: Typos::default(),
            set_names: NameIndex::default(),
            service_names: NameIndex::default(),
            knows_all_sets: true,
            sets: Vec::new(),
        };
        reader.document(&Table::root(&root, &codes::TOML)).filter(|_| !report.has_errors())
    }
}

struct Reader<'a, 'r, 't> {
    report: &'r mut Report<'t>,
    space: Space,
    typos: Typos<'a>,
    set_names: NameIndex<'a>,
    service_names: NameIndex<'a>,
    /// False once an error hides the name of a set. A reference to an unknown name may then be correct.
    knows_all_sets: bool,
    sets: Vec<PrefixSet>,
}

impl<'a> Reader<'a, '_, '_> {
    fn document(mut self, root: &Table<'a>) -> Option<Document> {
        self.typos.check(root, Owner::Root);
        self.knows_all_sets = root.get("prefix_sets").is_none_or(Value::is_array);
        for item in root.items("prefix_sets", self.report) {
            let set = item.table(self.report).map(|table| self.prefix_set(&table));
            self.knows_all_sets &= set.as_ref().is_some_and(|set| set.name.is_some());
            self.sets.extend(set);
        }
        let services = root.items("services", self.report).enumerate().filter_map(|(index, item)| {
            let table = item.table(self.report)?;
            self.service(&table, index)
        });
        let services = services.collect();

        // Check the top-level keys last. A missing one may have been found misplaced in a table above.
        self.check_schema(root);
        let modified = self.require(root, Owner::Root, "modified", "2026-12-01T09:30:00Z");
        let modified = modified.and_then(|value| value.timestamp(self.report));
        self.check_one_expiry(root);
        let expires = root.get("expires").and_then(|value| self.expires(value, modified.as_ref()));
        let expires_after = root.get("expires_after").and_then(|value| self.expires_after(value));
        let meant = self.typos.report(self.report);
        Some(Document { modified: modified?, expires, expires_after, sets: self.sets, services, meant })
    }

    fn require(&mut self, table: &Table<'a>, owner: Owner, key: &'static str, example: &str) -> Option<Value<'a>> {
        table.get(key).or_else(|| {
            let is_typo = self.typos.blame(key, owner, codes::TOML.missing_key);
            if is_typo { None } else { table.require(key, example, self.report) }
        })
    }

    fn check_schema(&mut self, root: &Table<'a>) {
        let schema = self.require(root, Owner::Root, "schema", &format!("\"{SCHEMA}\""));
        let schema = schema.and_then(|value| value.string(self.report));
        if let Some(schema) = schema.filter(|schema| schema.value != SCHEMA) {
            let message =
                format_args!("the schema is {}, and this release reads only `{SCHEMA}`", Quoted(schema.value));
            self.report.add(codes::UNKNOWN_SCHEMA, &schema.span, message);
        }
    }

    fn check_one_expiry(&mut self, root: &Table<'a>) {
        const KEYS: [&str; 2] = ["expires", "expires_after"];
        match KEYS.map(|key| root.get(key)) {
            [None, None] if !KEYS.iter().any(|key| self.typos.blame(key, Owner::Root, codes::NO_EXPIRY)) => {
                let message = "there is no expiry; add `expires` with a time, or `expires_after` with seconds";
                self.report.add(codes::NO_EXPIRY, &root.span, message);
            }
            [Some(_), Some(second)] => {
                let message = "`expires` is set too, and the earlier of the two counts; keep only one";
                self.report.add(codes::BOTH_EXPIRIES, &second.span(), message);
            }
            _ => {}
        }
    }

    fn expires(&mut self, value: Value<'_>, modified: Option<&Located<Timestamp>>) -> Option<Located<Timestamp>> {
        let expires = value.timestamp(self.report)?;
        if let Some(modified) = modified.filter(|modified| expires.value <= modified.value) {
            let message = format_args!("`expires` must be later than `modified`, which is {}", modified.value);
            self.report.add(codes::EXPIRES_BEFORE_MODIFIED, &expires.span, message);
        }
        Some(expires)
    }

    fn expires_after(&mut self, value: Value<'_>) -> Option<Located<i64>> {
        let seconds = value.integer(self.report)?;
        if seconds.value < 0 {
            self.report.add(
                codes::NEGATIVE_EXPIRY,
                &seconds.span,
                "`expires_after` is negative; write the seconds for which a copy is in force",
            );
        } else if seconds.value > MAX_LIFETIME {
            let message =
                format_args!("`expires_after` counts as {MAX_LIFETIME} seconds (30 days); write that or less");
            self.report.add(codes::EXPIRY_CLAMPED, &seconds.span, message);
        }
        Some(seconds.map(|seconds| seconds.min(MAX_LIFETIME)))
    }

    fn prefix_set(&mut self, table: &Table<'a>) -> PrefixSet {
        let name = self.name(table, Owner::Set(self.sets.len()));
        PrefixSet { name, exclusive: table.flag("exclusive", self.report), prefixes: self.prefixes(table) }
    }

    fn service(&mut self, table: &Table<'a>, index: usize) -> Option<ListedService> {
        let name = self.name(table, Owner::Service(index));
        let mut sets: Vec<u32> =
            table.items("prefix_sets", self.report).filter_map(|item| self.reference(item)).collect();
        sets.sort_unstable();
        sets.dedup();
        let prefixes = self.prefixes(table);
        if !prefixes.is_empty() {
            sets.push(self.sets.len() as u32);
            self.sets.push(PrefixSet { name: None, exclusive: false, prefixes });
        }
        let exhaustive = table.flag("exhaustive", self.report);
        Some(ListedService { name: name?, exhaustive, sets })
    }

    /// Checks the keys of a set or a service, and reads its name.
    fn name(&mut self, table: &Table<'a>, owner: Owner) -> Option<Located<String>> {
        self.typos.check(table, owner);
        let name = self.require(table, owner, "name", "\"Example\"")?.name(self.report)?;
        let (kind, is_new) = match owner {
            Owner::Set(index) => ("prefix set", self.set_names.insert(name.value, index as u32)),
            _ => ("service", self.service_names.insert(name.value, 0)),
        };
        if !is_new {
            let message = format_args!(
                "an earlier {kind} is named {} too (case is ignored); rename or merge them",
                Quoted(name.value)
            );
            self.report.add(codes::DUPLICATE_NAME, &name.span, message);
        }
        Some(name.map(String::from))
    }

    fn reference(&mut self, item: Value<'a>) -> Option<u32> {
        let name = if self.knows_all_sets { item.name(self.report) } else { item.string(self.report) }?;
        let index = self.set_names.get(name.value);
        if index.is_none() && self.knows_all_sets && !self.typos.blame("prefix_sets", Owner::Root, codes::UNKNOWN_SET) {
            let message = format_args!(
                "no prefix set is named {}; define it under `[[prefix_sets]]` or fix the name",
                Quoted(name.value)
            );
            self.report.add(codes::UNKNOWN_SET, &name.span, message);
        }
        index
    }

    fn prefixes(&mut self, table: &Table<'_>) -> Vec<Located<Prefix>> {
        let mut prefixes = Vec::new();
        for (key, is_ipv4) in [("ipv4_prefixes", true), ("ipv6_prefixes", false)] {
            let items = table.items(key, self.report);
            prefixes.reserve_exact(items.size_hint().0);
            prefixes.extend(items.filter_map(|item| self.prefix(item, is_ipv4)));
        }
        prefixes
    }

    fn prefix(&mut self, item: Value<'_>, is_ipv4: bool) -> Option<Located<Prefix>> {
        let Located { value: text, span } = item.string(self.report)?;
        let quoted = Quoted(text);
        let parsed = parse_prefix(text).map_err(|remedy| {
            self.report.add(codes::BAD_PREFIX, &span, format_args!("{quoted} is not a prefix; {remedy}"));
        });
        let prefix = parsed.ok()?;
        if prefix.first().is_ipv4() != is_ipv4 {
            let home = if is_ipv4 { "ipv6_prefixes" } else { "ipv4_prefixes" };
            self.report.add(
                codes::WRONG_FAMILY,
                &span,
                format_args!("{quoted} is of the wrong IP version; move it to `{home}`"),
            );
        } else if let Some(block) = self.space.refusal(prefix) {
            let or_example = if block.is_documentation() && Space::Example.refusal(prefix).is_none() {
                ", or turn on example mode for a demo"
            } else {
                ""
            };
            self.report.add(
                codes::NOT_PUBLIC,
                &span,
                format_args!("{quoted} overlaps {block}; list only public addresses{or_example}"),
            );
        }
        Some(Located { value: prefix, span })
    }
}
