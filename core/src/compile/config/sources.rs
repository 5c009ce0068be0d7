//! The sources that a configuration names, each once, and the keys that name them.

use alloc::collections::BTreeMap;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use url::Url;

use super::settings::checked_string;
use super::{LocalCopy, Receipt, SourceSpec, codes};
use crate::compile::diagnostic::{Located, Quoted, Report};
use crate::compile::toml_reader::Table;
use crate::pack::site::WELL_KNOWN_PATH;
use crate::{CheckedUrl, ListFormat, Refusal, Resource, SourceKind, Space};

/// The most different values of `select` for one list. Each becomes a table in the bundle.
const MAX_SELECTIONS: usize = 64;

#[derive(Clone, Debug)]
pub(crate) struct Sources {
    pub(crate) list: Vec<SourceSpec>,
    space: Space,
    /// By URL.
    indexes: BTreeMap<String, usize>,
}

/// The part of a source that an entry uses: an index into `Sources::list`, and an index into that source's selections.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Selection {
    pub(crate) source: usize,
    pub(crate) labels: usize,
}

/// How an entry uses a source.
pub(crate) struct SourceUse<'a> {
    pub(super) kind: SourceKind,
    pub(super) local: Option<LocalCopy>,
    pub(super) select: &'a [String],
    pub(super) format: Option<ListFormat>,
}

impl SourceUse<'_> {
    /// A source that is fetched and used whole, in any format.
    pub(super) fn of(kind: SourceKind) -> Self {
        Self { kind, local: None, select: &[], format: None }
    }
}

impl Sources {
    pub(super) fn new(space: Space) -> Self {
        Self { list: Vec::new(), space, indexes: BTreeMap::new() }
    }

    pub(super) fn get(&self, url: &str) -> Option<&SourceSpec> {
        self.list.get(*self.indexes.get(url)?)
    }

    /// Adds a source, or finds it if another entry uses it too.
    pub(super) fn add(
        &mut self,
        url: Located<String>,
        wanted: SourceUse<'_>,
        report: &mut Report<'_>,
    ) -> Option<Selection> {
        let SourceUse { kind, local, select, format } = wanted;
        let index = *self.indexes.entry(url.value).or_insert_with_key(|key| {
            let (space, span, local) = (self.space, url.span.clone(), local.clone());
            self.list.push(SourceSpec { url: key.clone(), kind, format, local, space, selections: Vec::new(), span });
            self.list.len() - 1
        });
        let source = self.list.get_mut(index)?;
        source.format = source.format.or(format);
        if source.kind != kind || source.local != local || format.is_some() && source.format != format {
            let message = format_args!(
                "an earlier entry uses {} with a different file, `received`, format or kind of source; make \
                 the two agree",
                Quoted(&source.url)
            );
            report.add(codes::SOURCE_CONFLICT, &url.span, message);
        }
        let labels = source.selections.iter().position(|labels| labels == select).unwrap_or(source.selections.len());
        if labels == MAX_SELECTIONS {
            let message = format_args!("a list can have {MAX_SELECTIONS} different values of `select`; merge some");
            report.add(codes::TOO_MANY, &url.span, message);
            return None;
        }
        if labels == source.selections.len() {
            source.selections.push(select.to_vec());
        }
        Some(Selection { source: index, labels })
    }

    /// This is only a warning, because a caller of `compile` can still supply a copy.
    pub(super) fn warn_of_unfetchable(&self, ports: &[u16], report: &mut Report<'_>) {
        for source in self.list.iter().filter(|source| source.local.is_none()) {
            if let Err(rule) = CheckedUrl::parse(&source.url, source.kind.into(), ports) {
                let message = format_args!("{} will never be fetched: {rule}", Quoted(&source.url));
                report.add(codes::NOT_FETCHABLE, &source.span, message);
            }
        }
    }
}

pub(super) fn local_path(text: &str) -> Result<String, &'static str> {
    if text.contains("://") {
        Err("write the path of a local file; a list that is fetched goes under `urls`")
    } else if text.is_empty() || text.contains(char::is_control) {
        Err("write the path of a local file; if it has backslashes, put it in 'single quotes'")
    } else {
        Ok(text.into())
    }
}

/// Returns the normalized URL, which also identifies the source. The spelling is checked first, because normalizing
/// hides odd spellings.
pub(super) fn list_url(text: &str) -> Result<String, String> {
    let refusal = CheckedUrl::parse(text, Resource::List, &[]).err();
    match (refusal, Url::parse(text)) {
        (_, Ok(url)) if url.path() == WELL_KNOWN_PATH => {
            Err("that is a SAIL document, so add its origin under `[[publishers]]`".into())
        }
        (None | Some(Refusal::Port(_) | Refusal::NotPublic(_)), Ok(mut url)) => {
            url.set_fragment(None);
            Ok(url.into())
        }
        (Some(rule), Ok(_)) => Err(rule.to_string()),
        (_, Err(_)) => Err("write a whole URL that starts with `https://`, or name a local list under `files`".into()),
    }
}

fn mtime(text: &str) -> Result<Receipt, &'static str> {
    let remedy = "write a time without quotes, such as `2026-12-01T09:30:00Z`, or `\"mtime\"`";
    text.eq_ignore_ascii_case("mtime").then_some(Receipt::Mtime).ok_or(remedy)
}

/// Reads `received`, which must be present if and only if `file_key` is.
pub(super) fn receipt(table: &Table<'_>, file_key: &'static str, report: &mut Report<'_>) -> Option<Receipt> {
    match (table.get(file_key).filter(|files| !files.is_empty_array()), table.get("received")) {
        (Some(_), Some(value)) if value.as_str().is_some() => return checked_string(value, report, mtime),
        (Some(_), Some(value)) => return value.timestamp(report).map(|time| Receipt::At(time.value)),
        (Some(file), None) => report.add(
            codes::MISSING_KEY,
            &file.span(),
            "a local copy needs `received`: the time when it was fetched, or `\"mtime\"` to use the file's \
             modification time",
        ),
        (None, Some(value)) => {
            let message = format_args!(
                "`received` works only with `{file_key}`; remove it, because sailcheck records when it fetches a URL"
            );
            report.add(codes::BAD_VALUE, &value.span(), message);
        }
        (None, None) => {}
    }
    None
}
