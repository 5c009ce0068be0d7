//! The table `[[robots]]`.

use alloc::collections::BTreeMap;
use alloc::{boxed::Box, string::String, string::ToString};

use url::Url;

use super::settings::{checked_string, checked_strings};
use super::sources::local_path;
use super::{Config, LocalCopy, Receipt, Selection, SourceUse, codes, refuse_unknown_keys, rules};
use crate::compile::diagnostic::{Located, Quoted, Report};
use crate::compile::toml_reader::Table;
use crate::{CheckedUrl, Refusal, Resource, SourceKind};

/// The pattern of an entry without `hosts`.
const EVERY_HOST: &str = "*";

/// The source of the robots.txt for each host pattern.
pub(crate) type RobotsSources = BTreeMap<Box<str>, Selection>;

pub(super) fn read(root: &Table<'_>, config: &mut Config, report: &mut Report<'_>) {
    for item in root.items("robots", report) {
        let Some(table) = item.table(report) else { continue };
        refuse_unknown_keys(&table, &["hosts", "url", "file"], report);
        let mut hosts = checked_strings(&table, "hosts", report, rules::host);
        match table.get("hosts") {
            Some(empty) if empty.is_empty_array() => {
                let message = "`hosts` is empty, which could mean all or none; list some, or leave the key out";
                report.add(codes::BAD_VALUE, &empty.span(), message);
            }
            Some(_) => {}
            None => hosts.push(EVERY_HOST.into()),
        }
        let Some(source) = source(&table, config, report) else { continue };
        for host in hosts {
            if config.robots.insert(host.clone(), source).is_some_and(|earlier| earlier != source) {
                let which = if &*host == EVERY_HOST { "every host".into() } else { Quoted(&host).to_string() };
                let message = format_args!("an earlier `[[robots]]` is for {which} too; give each its own `hosts`");
                report.add(codes::SOURCE_CONFLICT, &table.span, message);
            }
        }
    }
}

fn source(table: &Table<'_>, config: &mut Config, report: &mut Report<'_>) -> Option<Selection> {
    let (value, name, local) = match (table.get("url"), table.get("file")) {
        (Some(value), None) => (value, checked_string(value, report, url)?, None),
        (None, Some(value)) => {
            let path = checked_string(value, report, |text| match text.contains("://") {
                true => Err("write the path of a local file, or use `url` to fetch it"),
                false => local_path(text),
            })?;
            (value, path.clone(), Some(LocalCopy { path, received: Receipt::Mtime }))
        }
        (url, _) => {
            let code = if url.is_some() { codes::BAD_VALUE } else { codes::MISSING_KEY };
            report.add(
                code,
                &table.span,
                "give either `url = \"https://example.com/robots.txt\"` or `file = \"robots.txt\"`",
            );
            return None;
        }
    };
    let wanted = SourceUse { local, ..SourceUse::of(SourceKind::Robots) };
    config.sources.add(Located { value: name, span: value.span() }, wanted, report)
}

/// The URL in the form that it is fetched and known by.
fn url(text: &str) -> Result<String, String> {
    match (CheckedUrl::parse(text, Resource::Robots, &[]).err(), Url::parse(text)) {
        (_, Err(_)) => Err("write a whole URL that starts with `https://`, or name a local file under `file`".into()),
        (None | Some(Refusal::Port(_) | Refusal::NotPublic(_)), Ok(url)) if url.path() == "/" => {
            Err("write the URL of the file, which ends in `/robots.txt`".into())
        }
        (None | Some(Refusal::Port(_) | Refusal::NotPublic(_)), Ok(mut url)) => {
            url.set_fragment(None);
            Ok(url.into())
        }
        (Some(rule), Ok(_)) => Err(rule.to_string()),
    }
}
