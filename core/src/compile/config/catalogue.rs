//! The table `[catalogue]`.

use alloc::{string::String, vec::Vec};
use core::fmt;
use core::ops::Range;

use super::settings::checked_string;
use super::sources::{local_path, receipt};
use super::{
    Config, Entry, EvidenceSpec, LocalCopy, Mode, Pin, Pins, Selection, SourceUse, codes, refuse_unknown_keys,
};
use crate::compile::catalogue::{CATEGORIES, Catalogue, CatalogueEntry};
use crate::compile::diagnostic::{Located, Quoted, Report};
use crate::compile::toml_reader::suggest::close_match;
use crate::compile::toml_reader::{Table, Value};
use crate::{HostPattern, SourceKind, directory_url};

const KEYS: &[&str] = &["categories", "names", "exclude", "exhaustive", "mode", "copies"];

/// Stands for every category.
const ALL: &str = "all";

/// A case-insensitive map from catalogue names, categories or URLs. Only known keys are inserted, so a linear search is
/// fast enough.
struct ByWord<T>(Vec<(String, T)>);

impl<T> ByWord<T> {
    fn get(&self, word: &str) -> Option<&T> {
        self.0.iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|(_, value)| value)
    }

    /// Whether the word is new.
    fn insert(&mut self, word: String, value: T) -> bool {
        let is_new = self.get(&word).is_none();
        self.0.extend(is_new.then_some((word, value)));
        is_new
    }
}

/// Each word, with the span of its first occurrence.
type Words = ByWord<Range<usize>>;

/// Pins the entries that the table selects. The site's own entries must be pinned first: they replace these.
pub(super) fn read(table: &Table<'_>, catalogue: &Catalogue, config: &mut Config, report: &mut Report<'_>) {
    refuse_unknown_keys(table, KEYS, report);
    let mode = Mode::read(table, report);
    let categories = categories(table, report);
    let [named, excluded, exhaustive] =
        ["names", "exclude", "exhaustive"].map(|key| names(table, key, catalogue, report));
    let copies = copies(table, catalogue, report);
    let robots_names = catalogue.robots_names().iter().map(|robots| &robots.name);
    config.excluded_robots_names = robots_names.filter(|name| excluded.get(name).is_some()).cloned().collect();

    for entry in catalogue.entries() {
        let name = entry.name.as_str();
        let asked_at = exhaustive.get(name).or(named.get(name));
        let Some(span) = asked_at.or(categories.get(&entry.category)).or(categories.get(ALL)) else { continue };
        let mut warn_ignored = |code, why: fmt::Arguments<'_>| {
            if let Some(span) = asked_at {
                report.add(code, span, format_args!("`{name}` {why}, so this has no effect"));
            }
        };
        let own = config.pins.get(name);
        if let Some(reason) = &entry.retired {
            warn_ignored(codes::RETIRED_NAME, format_args!("is retired: {reason}"));
        } else if excluded.get(name).is_some() {
            warn_ignored(codes::NO_EFFECT, format_args!("is also listed in `exclude`"));
        } else if own.is_some_and(|own| !only_relabels(own, entry, &config.pins)) {
            if exhaustive.get(name).is_some() {
                warn_ignored(codes::NO_EFFECT, format_args!("has an entry of its own, which replaces the catalogue's"));
            }
        } else {
            let has_own_category =
                own.and_then(|own| config.pins.profile_of(own)).is_some_and(|own| !own.category.is_empty());
            let category = (!has_own_category).then_some(&*entry.category);
            let mode = own.and_then(|own| own.mode).or(mode);
            let exhaustive = exhaustive.get(name).is_some() && may_be_exhaustive(entry, span, report);
            let mut evidence = EntrySources { span, copies: &copies, config, report }.evidence(entry, exhaustive);
            if evidence.complete {
                let same_origin = catalogue.entries().iter().filter(|other| other.origin == entry.origin);
                evidence.operator_hosts =
                    same_origin.flat_map(patterns).filter(|pattern| !evidence.hosts.contains(pattern)).collect();
            }
            let entry = Entry { origin: entry.origin.as_str(), category, mode, evidence };
            config.pins.pin([Located { value: name, span: span.clone() }], &entry, config.policy.mode, report);
        }
    }
}

/// Whether the site's own entry is under `[[names]]` and has the catalogue's origin. Such an entry changes the name's
/// category and mode, and keeps the catalogue's evidence. Any other entry replaces the catalogue's.
fn only_relabels(own: &Pin, entry: &CatalogueEntry, pins: &Pins) -> bool {
    own.evidence == EvidenceSpec::default()
        && pins.profile_of(own).is_some_and(|own| *own.origin == *entry.origin.as_str())
}

/// Takes an entry's sources into the configuration.
struct EntrySources<'a, 'r> {
    /// Where the entry is selected.
    span: &'a Range<usize>,
    copies: &'a ByWord<LocalCopy>,
    config: &'a mut Config,
    report: &'a mut Report<'r>,
}

impl EntrySources<'_, '_> {
    fn evidence(&mut self, entry: &CatalogueEntry, exhaustive: bool) -> EvidenceSpec {
        let mut evidence = EvidenceSpec {
            prefixes: entry.prefixes.iter().copied().collect(),
            hosts: patterns(entry).collect(),
            complete: exhaustive || entry.complete,
            shared: entry.shared.is_some(),
            family: entry.family,
            hosted_browser: entry.hosted_browser,
            ..EvidenceSpec::default()
        };
        let wanted = || SourceUse { format: entry.format, ..SourceUse::of(entry.kind()) };
        evidence.operator_lists = entry.strays_to.iter().filter_map(|url| self.source(url, wanted())).collect();
        for url in &entry.urls {
            match (entry.kind(), self.source(url, SourceUse { select: &entry.select, ..wanted() })) {
                (SourceKind::Document, document) => evidence.document = document,
                (_, list) => evidence.lists.extend(list),
            }
        }
        // Built-in prefixes go out of date, so without a list they never refute.
        evidence.lists_exhaustive = (!evidence.lists.is_empty()).then_some(exhaustive);
        let mut directory = entry.signer.as_deref().and_then(directory_url);
        evidence.unchecked_signers.extend(directory.take_if(|_| self.config.policy.authorities.is_empty()));
        let directory = directory.and_then(|url| self.source(&url, SourceUse::of(SourceKind::Keys)));
        // The site may have pinned this signer to an origin of its own choice.
        let is_ours = |&directory: &Selection| {
            self.config.pins.signer_origin(directory).is_none_or(|origin| origin == entry.origin.as_str())
        };
        evidence.key_directories.extend(directory.filter(is_ours));
        evidence
    }

    /// Adds a source. If one of the site's own entries reads the same URL from a file or in another format, the
    /// catalogue's entry does too.
    fn source(&mut self, url: &str, wanted: SourceUse<'_>) -> Option<Selection> {
        let own = self.config.sources.get(url);
        let local = self.copies.get(url).or(own.and_then(|own| own.local.as_ref())).cloned();
        let wanted = SourceUse { local, format: own.map_or(wanted.format, |own| own.format), ..wanted };
        self.config.sources.add(Located { value: url.into(), span: self.span.clone() }, wanted, self.report)
    }
}

/// A test checks that every built-in pattern parses.
fn patterns(entry: &CatalogueEntry) -> impl Iterator<Item = HostPattern> {
    entry.hosts.iter().filter_map(|pattern| pattern.parse().ok())
}

fn may_be_exhaustive(entry: &CatalogueEntry, span: &Range<usize>, report: &mut Report<'_>) -> bool {
    let name = &entry.name;
    if let Some(reason) = &entry.partial {
        let message =
            format_args!("`{name}` is not taken as exhaustive: {reason}, so genuine requests would be refuted");
        report.add(codes::NOT_EXHAUSTIVE, span, message);
    } else if entry.kind() == SourceKind::Document {
        let message =
            format_args!("`{name}` has a SAIL document, which says whether it is exhaustive; move it to `names`");
        report.add(codes::NO_EFFECT, span, message);
    } else if entry.urls.is_empty() && entry.hosts.is_empty() {
        let message = format_args!("`{name}` has no list or hosts that could be exhaustive; move it to `names`");
        report.add(codes::NO_EFFECT, span, message);
    } else {
        return true;
    }
    false
}

fn categories(table: &Table<'_>, report: &mut Report<'_>) -> Words {
    let items: Vec<Value<'_>> = match table.get("categories") {
        Some(alone) if alone.as_str().is_some() => [alone].into(),
        _ => table.items("categories", report).collect(),
    };
    let mut words = ByWord(Vec::new());
    for item in items {
        if let Some(category) = checked_string(item, report, category) {
            words.insert(category, item.span());
        }
    }
    words
}

fn category(text: &str) -> Result<String, String> {
    let category = text.to_ascii_lowercase();
    if category == ALL || CATEGORIES.contains(&category.as_str()) {
        return Ok(category);
    }
    if ["tool", "unknown"].contains(&category.as_str()) {
        return Err("this category cannot be selected here; just name it in a rule's `categories`".into());
    }
    Err(match close_match(text, CATEGORIES.iter().copied()) {
        Some(meant) => ["did you mean `", meant, "`?"].concat(),
        None => ["write `", &CATEGORIES.join("`, `"), "` or `", ALL, "`"].concat(),
    })
}

fn names(table: &Table<'_>, key: &'static str, catalogue: &Catalogue, report: &mut Report<'_>) -> Words {
    let mut words = ByWord(Vec::new());
    for item in table.items(key, report) {
        let Some(Located { value: name, span }) = item.string(report) else { continue };
        let omission = catalogue.omission(name);
        if catalogue.get(name).is_some() || key == "exclude" && catalogue.robots_name(name).is_some() {
            words.insert(name.into(), span);
        } else if omission.is_none() || key != "exclude" {
            let remedy = fmt::from_fn(|f| {
                match (omission, close_match(name, catalogue.entries().iter().map(|entry| entry.name.as_str()))) {
                    (Some(reason), _) => f.write_str(reason),
                    (None, Some(meant)) => write!(f, "did you mean `{meant}`?"),
                    (None, None) => {
                        f.write_str("run `sailcheck catalogue` to see its names, or add your own under `[[lists]]`")
                    }
                }
            });
            report.add(codes::UNKNOWN_NAME, &span, format_args!("{} is not in the catalogue; {remedy}", Quoted(name)));
        }
    }
    words
}

/// The local files to read instead of fetching, by URL.
fn copies(table: &Table<'_>, catalogue: &Catalogue, report: &mut Report<'_>) -> ByWord<LocalCopy> {
    let known_url = |url: &str| {
        let mut urls = catalogue.entries().iter().flat_map(CatalogueEntry::fetched_urls);
        urls.find(|known| known == url).ok_or("write a URL as `sailcheck catalogue --urls` prints it")
    };
    let mut copies = ByWord(Vec::new());
    for item in table.items("copies", report) {
        let Some(copy) = item.table(report) else { continue };
        refuse_unknown_keys(&copy, &["url", "file", "received"], report);
        let url = copy.require("url", "\"https://…\"", report).and_then(|url| checked_string(url, report, known_url));
        let path =
            copy.require("file", "\"bot.json\"", report).and_then(|file| checked_string(file, report, local_path));
        if let (Some(url), Some(path), Some(received)) = (url, path, receipt(&copy, "file", report))
            && !copies.insert(url, LocalCopy { path, received })
        {
            report.add(codes::SOURCE_CONFLICT, &copy.span, "an earlier copy has the same URL; remove one of them");
        }
    }
    copies
}

#[cfg(test)]
mod tests {
    use alloc::{string::String, vec::Vec};

    use crate::Config;
    use crate::compile::catalogue::Catalogue;
    use crate::compile::diagnostic::{Checked, Report};

    const DATA: &str = r#"
        [[groups]]
        origin = "https://example.com"
        urls = ["https://example.com/bot.json"]
        services = [
            { name = "NewBot", category = "search" },
            { name = "OldBot", category = "search", retired = "it became NewBot" },
        ]
    "#;

    fn pinned(text: &str) -> Checked<Vec<String>> {
        let mut report = Report::new(text.as_bytes());
        let config = Config::read(&mut report, || {
            let mut catalogue = Catalogue::default();
            catalogue.add_file(DATA).unwrap();
            alloc::boxed::Box::leak(catalogue.into())
        });
        report.finish(config).map(|config| config.pins.list.into_iter().map(|pin| pin.name.value).collect())
    }

    #[test]
    fn a_retired_name_is_a_warning_and_is_not_pinned() {
        for key in ["names", "exhaustive"] {
            let checked = pinned(&alloc::format!("catalogue.{key} = ['NewBot', 'oldbot']"));
            assert_eq!(checked.value.unwrap(), ["NewBot"]);
            let found: Vec<_> = checked.diagnostics.iter().map(|found| (found.code, found.message.as_str())).collect();
            assert_eq!(
                found,
                [("config-retired-name", "`OldBot` is retired: it became NewBot, so this has no effect")]
            );
        }
    }

    #[test]
    fn a_category_passes_over_a_retired_name_in_silence() {
        for text in ["catalogue.categories = ['search']", "catalogue = { categories = 'all', exclude = ['OldBot'] }"] {
            let checked = pinned(text);
            assert_eq!(checked.value.unwrap(), ["NewBot"]);
            assert_eq!(checked.diagnostics, []);
        }
    }
}
