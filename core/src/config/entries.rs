//! The tables `[[publishers]]` and `[[lists]]`.

use alloc::{string::String, vec::Vec};

use url::Url;

use super::settings::{Mode, checked_string};
use super::{LocalCopy, Pins, Receipt, SourceKind, Terms, Use, codes, refuse_unknown_keys};
use crate::Origin;
use crate::bundle::tables::is_category;
use crate::diagnostic::{Located, Report};
use crate::toml_reader::Table;

const PUBLISHER_KEYS: &[&str] = &["origin", "services", "category", "mode", "file", "received"];
const LIST_KEYS: &[&str] =
    &["origin", "services", "category", "mode", "urls", "files", "received", "select", "exhaustive"];

/// Pins the names of every entry.
pub(super) fn read(root: &Table<'_>, default_mode: Mode, pins: &mut Pins, report: &mut Report<'_>) {
    for (key, keys, kind) in
        [("publishers", PUBLISHER_KEYS, SourceKind::Document), ("lists", LIST_KEYS, SourceKind::List)]
    {
        for item in root.items(key, report) {
            if let Some(table) = item.table(report) {
                refuse_unknown_keys(&table, keys, report);
                read_entry(&table, kind, default_mode, pins, report);
            }
        }
    }
}

fn read_entry(table: &Table<'_>, kind: SourceKind, default_mode: Mode, pins: &mut Pins, report: &mut Report<'_>) {
    let origin = table.require("origin", "\"https://example.com\"", report).and_then(|value| {
        Some(Located { value: checked_string(value, report, str::parse::<Origin>)?, span: value.span() })
    });
    let names = service_names(table, report);
    let category = table.get("category").and_then(|value| checked_string(value, report, category)).unwrap_or_default();
    let mode = Mode::read(table, report).unwrap_or(default_mode);
    let (uses, exhaustive) = match kind {
        SourceKind::Document => (document_use(table, origin.as_ref(), pins, report).into_iter().collect(), false),
        SourceKind::List => (list_uses(table, pins, report), table.flag("exhaustive", report)),
    };
    if let Some(origin) = origin {
        let terms = pins.terms(Terms { origin: origin.value, category, mode, exhaustive });
        for name in names {
            pins.pin(name, terms, &uses, report);
        }
    }
}

fn service_names<'a>(table: &Table<'a>, report: &mut Report<'_>) -> Vec<Located<&'a str>> {
    let services = table.require("services", "[\"ExampleBot\"]", report);
    if let Some(services) = services.filter(|services| services.is_empty_array()) {
        report.add(
            codes::BAD_VALUE,
            &services.span(),
            "`services` is empty; a site pins each name that it trusts this origin for",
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

fn document_use(
    table: &Table<'_>,
    origin: Option<&Located<Origin>>,
    pins: &mut Pins,
    report: &mut Report<'_>,
) -> Option<Use> {
    let received = receipt(table, "file", report);
    let path = table.get("file").and_then(|value| value.string(report));
    let local = path.zip(received).map(|(path, received)| LocalCopy { path: path.value.into(), received });
    let url = origin?.clone().map(|origin| origin.document_url());
    pins.source(url, SourceKind::Document, local, &[], report)
}

fn list_uses(table: &Table<'_>, pins: &mut Pins, report: &mut Report<'_>) -> Vec<Use> {
    if ["urls", "files"].into_iter().all(|key| table.get(key).is_none_or(|value| value.is_empty_array())) {
        report.add(
            codes::MISSING_KEY,
            &table.span,
            "this entry names no list; add `urls = [\"https://…\"]` or `files = [\"…\"]`",
        );
    }
    let select: Vec<&str> = table.items("select", report).filter_map(|item| Some(item.string(report)?.value)).collect();
    let received = receipt(table, "files", report);
    let mut uses = Vec::new();
    for item in table.items("urls", report) {
        if let Some(url) = checked_string(item, report, list_url) {
            uses.extend(pins.source(
                Located { value: url, span: item.span() },
                SourceKind::List,
                None,
                &select,
                report,
            ));
        }
    }
    for item in table.items("files", report) {
        if let Some((path, received)) = item.string(report).zip(received) {
            let local = LocalCopy { path: path.value.into(), received };
            uses.extend(pins.source(path.map(String::from), SourceKind::List, Some(local), &select, report));
        }
    }
    uses
}

fn list_url(text: &str) -> Result<String, &'static str> {
    let url = Url::parse(text).ok().filter(|url| url.scheme() == "https");
    url.map(String::from).ok_or("write a whole URL that starts with `https://`, or name a local list under `files`")
}

/// `received`, which stands if and only if the key that names files does.
fn receipt(table: &Table<'_>, file_key: &'static str, report: &mut Report<'_>) -> Option<Receipt> {
    match (table.get(file_key).filter(|files| !files.is_empty_array()), table.get("received")) {
        (Some(_), Some(value)) if value.as_str().is_some_and(|text| text.eq_ignore_ascii_case("mtime")) => return Some(Receipt::Mtime),
        (Some(_), Some(value)) => return value.timestamp(report).map(|time| Receipt::At(time.value)),
        (Some(file), None) => report.add(
            codes::MISSING_KEY,
            &file.span(),
            "a local copy needs `received`: the time at which it was fetched, or `\"mtime\"` where a job keeps it fresh",
        ),
        (None, Some(value)) => {
            report.add(codes::BAD_VALUE, &value.span(), format_args!("`received` goes with `{file_key}`; a fetched copy is stamped when it arrives"));
        }
        (None, None) => {}
    }
    None
}
