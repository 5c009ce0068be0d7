//! The tables that pin names, one for each kind of evidence.

use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};

use super::settings::{checked_string, checked_strings};
use super::sources::{list_url, local_path, receipt};
use super::{Config, Entry, EvidenceSpec, LocalCopy, Mode, SourceUse, codes, refuse_unknown_keys};
use crate::compile::diagnostic::{Located, Report};
use crate::compile::toml_reader::{Table, Value};
use crate::pack::site::is_category;
use crate::{HostPattern, Origin, Prefix, SourceKind, Space, check_site_pattern, directory_url, parse_prefix};

/// Reads the evidence in an entry's own keys.
type Reader = fn(&Table<'_>, Option<&Located<Origin>>, &mut Config, &mut Report<'_>) -> EvidenceSpec;

const COMMON_KEYS: &[&str] = &["origin", "services", "category", "mode"];

const TABLES: [(&str, &[&str], Reader); 5] = [
    ("publishers", &["file", "received"], document),
    ("lists", &["urls", "files", "received", "prefixes", "select", "format", "exhaustive"], lists),
    ("hosts", &["patterns", "exhaustive"], hosts),
    ("signers", &["agent", "file", "received"], signer),
    ("names", &[], |_, _, _, _| EvidenceSpec::default()),
];

/// The most labels in one `select`. Each is compared with every label of the list.
const MAX_LABELS: usize = 16;

/// Pins the names of every entry.
pub(super) fn read(root: &Table<'_>, config: &mut Config, report: &mut Report<'_>) {
    for (key, own_keys, read_evidence) in TABLES {
        for item in root.items(key, report) {
            let Some(table) = item.table(report) else { continue };
            refuse_unknown_keys(&table, &[COMMON_KEYS, own_keys].concat(), report);
            let origin = table.require("origin", "\"https://example.com\"", report).and_then(|value| {
                Some(Located { value: checked_string(value, report, str::parse::<Origin>)?, span: value.span() })
            });
            let names = service_names(&table, report);
            names.iter().for_each(|name| super::names::check(name, report));
            let category = table.get("category").and_then(|value| checked_string(value, report, category));
            let mode = Mode::read(&table, report);
            let evidence = read_evidence(&table, origin.as_ref(), config, report);
            if let Some(origin) = origin {
                let entry = Entry { origin: origin.value.as_str(), category: category.as_deref(), mode, evidence };
                config.pins.pin(names, &entry, config.policy.mode, report);
            }
        }
    }
}

fn service_names<'a>(table: &Table<'a>, report: &mut Report<'_>) -> Vec<Located<&'a str>> {
    let services = table.require("services", "[\"ExampleBot\"]", report);
    if let Some(services) = services.filter(|services| services.is_empty_array()) {
        report.add(
            codes::BAD_VALUE,
            &services.span(),
            "`services` is empty; list the crawler names that belong to this origin",
        );
    }
    table.items("services", report).filter_map(|item| item.name(report)).collect()
}

fn category(text: &str) -> Result<String, &'static str> {
    if !text.is_empty() && is_category(text) {
        Ok(text.into())
    } else {
        Err("write a category in lower-case letters, digits and hyphens")
    }
}

fn document(
    table: &Table<'_>,
    origin: Option<&Located<Origin>>,
    config: &mut Config,
    report: &mut Report<'_>,
) -> EvidenceSpec {
    let wanted = SourceUse { local: local_copy(table, report), ..SourceUse::of(SourceKind::Document) };
    let url = origin.map(|origin| origin.clone().map(|origin| origin.document_url()));
    EvidenceSpec { document: url.and_then(|url| config.sources.add(url, wanted, report)), ..EvidenceSpec::default() }
}

fn local_copy(table: &Table<'_>, report: &mut Report<'_>) -> Option<LocalCopy> {
    let received = receipt(table, "file", report);
    let path = table.get("file").and_then(|value| checked_string(value, report, local_path));
    path.zip(received).map(|(path, received)| LocalCopy { path, received })
}

fn lists(table: &Table<'_>, _: Option<&Located<Origin>>, config: &mut Config, report: &mut Report<'_>) -> EvidenceSpec {
    if ["urls", "files", "prefixes"].into_iter().all(|key| table.get(key).is_none_or(|value| value.is_empty_array())) {
        let message =
            "this entry names no list; add `urls = [\"https://…\"]`, `files = [\"…\"]` or `prefixes = [\"…\"]`";
        report.add(codes::MISSING_KEY, &table.span, message);
    }
    let select = selection(table, report);
    let format = table.get("format").and_then(|value| checked_string(value, report, str::parse));
    let wanted = |local| SourceUse { kind: SourceKind::List, local, select: &select, format };
    let received = receipt(table, "files", report);
    let exhaustive = table.flag("exhaustive", report);
    let mut evidence =
        EvidenceSpec { lists_exhaustive: Some(exhaustive), complete: exhaustive, ..EvidenceSpec::default() };
    for item in table.items("urls", report) {
        if let Some(url) = checked_string(item, report, list_url) {
            evidence.lists.extend(config.sources.add(Located { value: url, span: item.span() }, wanted(None), report));
        }
    }
    for item in table.items("files", report) {
        if let Some((path, received)) = checked_string(item, report, local_path).zip(received) {
            let known_as = Located { value: path.clone(), span: item.span() };
            evidence.lists.extend(config.sources.add(known_as, wanted(Some(LocalCopy { path, received })), report));
        }
    }
    evidence.prefixes.extend(checked_strings(table, "prefixes", report, |text| listed_prefix(text, config.space)));
    evidence
}

/// Parses a hand-typed prefix strictly. A typo such as `52.10.21.7/8` would confirm millions of addresses.
fn listed_prefix(text: &str, space: Space) -> Result<Prefix, String> {
    let prefix = parse_prefix(text).map_err(|remedy| remedy.to_string())?;
    let written = text.split('/').next().and_then(|address| address.parse().ok());
    match space.refusal(prefix) {
        Some(block) => Err(format!("it overlaps {block}; list only public addresses")),
        None if written != Some(prefix.first()) => {
            Err(format!("it has host bits set; write `{prefix}` if you mean that"))
        }
        None if prefix.length() < if prefix.first().is_ipv4() { 8 } else { 16 } => {
            Err("it is too wide for a crawler; check the prefix length".into())
        }
        None => Ok(prefix),
    }
}

fn hosts(table: &Table<'_>, _: Option<&Located<Origin>>, _: &mut Config, report: &mut Report<'_>) -> EvidenceSpec {
    let patterns = table.require("patterns", "[\".bots.example.com\"]", report);
    if let Some(patterns) = patterns.filter(|patterns| patterns.is_empty_array()) {
        report.add(
            codes::BAD_VALUE,
            &patterns.span(),
            "`patterns` is empty; a name without evidence goes under `[[names]]`",
        );
    }
    let hosts = checked_strings(table, "patterns", report, host_pattern).into_iter().collect();
    EvidenceSpec { hosts, complete: table.flag("exhaustive", report), ..EvidenceSpec::default() }
}

fn host_pattern(text: &str) -> Result<HostPattern, String> {
    let pattern = text.parse::<HostPattern>().map_err(|remedy| remedy.to_string())?;
    check_site_pattern(&pattern).map_err(|remedy| remedy.to_string())?;
    Ok(pattern)
}

fn signer(
    table: &Table<'_>,
    _: Option<&Located<Origin>>,
    config: &mut Config,
    report: &mut Report<'_>,
) -> EvidenceSpec {
    let wanted = SourceUse { local: local_copy(table, report), ..SourceUse::of(SourceKind::Keys) };
    let url = table.require("agent", "\"https://agent.example\"", report).and_then(|agent| {
        let directory =
            |text: &str| directory_url(text).ok_or("write the `https` URL that the crawler sends in `Signature-Agent`");
        Some(Located { value: checked_string(agent, report, directory)?, span: agent.span() })
    });
    let mut evidence = EvidenceSpec::default();
    match url {
        Some(url) if config.policy.authorities.is_empty() => {
            let message = "no signature is checked until `authorities` under `[policy]` names this site's own hosts";
            report.add(codes::NO_EFFECT, &url.span, message);
            evidence.unchecked_signers.insert(url.value);
        }
        Some(url) => evidence.key_directories.extend(config.sources.add(url, wanted, report)),
        None => {}
    }
    evidence
}

/// The labels in lower case, so that equal selections are stored once.
fn selection(table: &Table<'_>, report: &mut Report<'_>) -> Vec<String> {
    let items = table.items("select", report);
    let label = |item: Value<'_>| Some(item.string(report)?.value.to_ascii_lowercase());
    let mut labels: Vec<String> = items.filter_map(label).collect();
    if let Some(select) = table.get("select").filter(|_| labels.len() > MAX_LABELS) {
        report.add(codes::TOO_MANY, &select.span(), format_args!("`select` takes {MAX_LABELS} labels at most"));
        labels.clear();
    }
    labels
}
