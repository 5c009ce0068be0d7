//! Validation (Sections 4.1 to 4.4.2). It goes on after a fault, to report as many as it can.

use alloc::collections::BTreeMap;
use alloc::{format, string::String, vec::Vec};

use super::{Document, ListedService, MAX_DOCUMENT_SIZE, MAX_LIFETIME, PrefixSet, SCHEMA, codes};
use crate::address::notation::parse_prefix;
use crate::diagnostic::{Located, Quoted, Report};
use crate::toml_reader::{self, Table, Value, suggest::close_match};
use crate::{Prefix, Space, Timestamp};

const ROOT_KEYS: &[&str] = &["schema", "modified", "expires", "expires_after", "prefix_sets", "services"];
const SET_KEYS: &[&str] = &["name", "ipv4_prefixes", "ipv6_prefixes", "exclusive"];
const SERVICE_KEYS: &[&str] = &["name", "prefix_sets", "ipv4_prefixes", "ipv6_prefixes", "exhaustive"];

/// Unknown keys that are compared with the known ones. A publisher could write 50,000.
const MAX_SPELLING_CHECKS: usize = 1000;

impl Document {
    /// Reads the report's input, and returns the document only if it is valid.
    pub(crate) fn read(report: &mut Report<'_>, space: Space) -> Option<Self> {
        if report.input().len() > MAX_DOCUMENT_SIZE {
            let message = format_args!(
                "the document is larger than {MAX_DOCUMENT_SIZE} bytes; merge adjacent prefixes and share prefix sets"
            );
            report.add(codes::TOO_LARGE, &(0..0), message);
            return None;
        }
        let root = toml_reader::parse(report, &codes::DIALECT)?;
        let mut reader = Reader { report, space, spelling_checks: 0, set_places: BTreeMap::new(), sets: Vec::new() };
        reader.document(&Table::root(&root, &codes::DIALECT)).filter(|_| !report.has_errors())
    }
}

struct Reader<'r, 't> {
    report: &'r mut Report<'t>,
    space: Space,
    spelling_checks: usize,
    /// By lower-case name (Section 4.3.1).
    set_places: BTreeMap<String, u32>,
    sets: Vec<PrefixSet>,
}

impl Reader<'_, '_> {
    fn document(&mut self, root: &Table<'_>) -> Option<Document> {
        self.check_spelling(root, ROOT_KEYS);
        self.check_schema(root);
        let modified = root
            .require("modified", "2026-12-01T09:30:00Z", self.report)
            .and_then(|value| value.timestamp(self.report));
        let expires = root.get("expires").and_then(|value| self.expires(value, modified.as_ref()));
        let expires_after = root.get("expires_after").and_then(|value| self.expires_after(value));
        match (root.get("expires"), root.get("expires_after")) {
            (None, None) => self.report.add(
                codes::NO_EXPIRY,
                &root.span,
                "there is no expiry; add `expires` with a time, or `expires_after` with seconds",
            ),
            (Some(_), Some(second)) => {
                self.report.add(
                    codes::BOTH_EXPIRIES,
                    &second.span(),
                    "`expires` is set too, and the earlier of the two counts; keep only one",
                );
            }
            _ => {}
        }

        for item in root.items("prefix_sets", self.report) {
            if let Some(table) = item.table(self.report) {
                self.prefix_set(&table);
            }
        }
        let mut service_places = BTreeMap::new();
        let mut services = Vec::new();
        for item in root.items("services", self.report) {
            if let Some(table) = item.table(self.report) {
                let name = unique_name(&table, "service", &mut service_places, services.len(), self.report);
                services.extend(self.service(&table, name));
            }
        }
        Some(Document { modified: modified?, expires, expires_after, sets: core::mem::take(&mut self.sets), services })
    }

    fn check_schema(&mut self, root: &Table<'_>) {
        let schema =
            root.require("schema", &format!("\"{SCHEMA}\""), self.report).and_then(|value| value.string(self.report));
        if let Some(schema) = schema.filter(|schema| schema.value != SCHEMA) {
            let message =
                format_args!("the schema is {}, and this release reads only `{SCHEMA}`", Quoted(schema.value));
            self.report.add(codes::UNKNOWN_SCHEMA, &schema.span, message);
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

    fn prefix_set(&mut self, table: &Table<'_>) {
        self.check_spelling(table, SET_KEYS);
        let name = unique_name(table, "prefix set", &mut self.set_places, self.sets.len(), self.report);
        let set = PrefixSet { name, exclusive: table.flag("exclusive", self.report), prefixes: self.prefixes(table) };
        self.sets.push(set);
    }

    fn service(&mut self, table: &Table<'_>, name: Option<Located<String>>) -> Option<ListedService> {
        self.check_spelling(table, SERVICE_KEYS);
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

    fn reference(&mut self, item: Value<'_>) -> Option<u32> {
        let name = item.name(self.report)?;
        let place = self.set_places.get(name.value).or_else(|| self.set_places.get(&name.value.to_ascii_lowercase()));
        if place.is_none() {
            let message = format_args!(
                "no prefix set is named {}; define it under `[[prefix_sets]]` or mend the name",
                Quoted(name.value)
            );
            self.report.add(codes::UNKNOWN_SET, &name.span, message);
        }
        place.copied()
    }

    fn prefixes(&mut self, table: &Table<'_>) -> Vec<Located<Prefix>> {
        let mut prefixes = Vec::new();
        for key in ["ipv4_prefixes", "ipv6_prefixes"] {
            prefixes.extend(table.items(key, self.report).filter_map(|item| self.prefix(item, key)));
        }
        prefixes
    }

    fn prefix(&mut self, item: Value<'_>, key: &str) -> Option<Located<Prefix>> {
        let Located { value: text, span } = item.string(self.report)?;
        let quoted = Quoted(text);
        let parsed = parse_prefix(text).map_err(|remedy| {
            self.report.add(codes::BAD_PREFIX, &span, format_args!("{quoted} is not a prefix; {remedy}"));
        });
        let prefix = parsed.ok()?;
        let home = if prefix.first().is_ipv4() { "ipv4_prefixes" } else { "ipv6_prefixes" };
        if key != home {
            self.report.add(
                codes::WRONG_FAMILY,
                &span,
                format_args!("{quoted} is of the other family; move it to `{home}`"),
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

    /// Unknown keys are ignored (Section 4.3), so a slip in a known one would pass unseen.
    fn check_spelling(&mut self, table: &Table<'_>, known: &[&str]) {
        let unknown = table.keys().filter(|key| !known.contains(&key.value));
        for key in unknown.take(MAX_SPELLING_CHECKS - self.spelling_checks) {
            self.spelling_checks += 1;
            let quoted = Quoted(key.value);
            if let Some(meant) = close_match(key.value, known.iter().copied()) {
                self.report.add(
                    codes::MISSPELT_KEY,
                    &key.span,
                    format_args!("the key {quoted} is unknown and ignored; did you mean `{meant}`?"),
                );
            } else if [ROOT_KEYS, SET_KEYS, SERVICE_KEYS].iter().any(|keys| keys.contains(&key.value)) {
                self.report.add(
                    codes::MISSPELT_KEY,
                    &key.span,
                    format_args!("the key {quoted} means nothing in this table and is ignored; move it"),
                );
            }
        }
    }
}

/// Reads a table's `name` and notes its place.
fn unique_name(
    table: &Table<'_>,
    kind: &str,
    places: &mut BTreeMap<String, u32>,
    place: usize,
    report: &mut Report<'_>,
) -> Option<Located<String>> {
    let name = table.require("name", "\"Example\"", report)?.name(report)?;
    if places.insert(name.value.to_ascii_lowercase(), place as u32).is_some() {
        let message = format_args!(
            "an earlier {kind} is named {} too, letter case aside; rename or merge them",
            Quoted(name.value)
        );
        report.add(codes::DUPLICATE_NAME, &name.span, message);
    }
    Some(name.map(String::from))
}
