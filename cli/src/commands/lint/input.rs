//! A document or a key directory that the command line names: a file, standard input, or what an origin publishes.

use std::path::Path;

use anyhow::Context;
use sailcheck_core::{MAX_DOCUMENT_SIZE, Origin, Resource, directory_url};

use crate::exit::CheckFailed;
use crate::fetcher::Fetcher;
use crate::files;

#[derive(Debug)]
pub struct Input {
    /// The name for messages: the path or the URL.
    pub name: String,
    pub body: Vec<u8>,
}

impl Input {
    /// Reads a file, or fetches the argument if it has a scheme. A bare host is never fetched, because a mistyped file
    /// name such as `sail.tml` looks like a host.
    pub fn read(argument: &Path, fetcher: &Fetcher) -> anyhow::Result<Self> {
        let Some(url) = argument.to_str().filter(|text| has_scheme(text)) else {
            let body = files::read(argument, MAX_DOCUMENT_SIZE).map_err(|error| with_hint(error, argument))?;
            return Ok(Self { name: files::name(argument), body });
        };
        let origin: Origin = url.parse().with_context(|| format!("{url} is not an origin"))?;
        Self::fetch(origin.document_url(), Resource::Document, fetcher)
    }

    /// Like `read`, for a key directory. A URL has the same meaning as in `Signature-Agent`.
    pub fn read_directory(argument: &Path, fetcher: &Fetcher) -> anyhow::Result<Self> {
        match argument.to_str().filter(|text| has_scheme(text)) {
            Some(agent) => Self::fetch(directory_of(agent)?, Resource::Keys, fetcher),
            None => Self::read(argument, fetcher),
        }
    }

    fn fetch(name: String, resource: Resource, fetcher: &Fetcher) -> anyhow::Result<Self> {
        let fetched = fetcher.fetch_blocking(&name, resource);
        let fetched = fetched.map_err(|failure| CheckFailed::Because(format!("cannot fetch {}", failure.message)))?;
        Ok(Self { name, body: fetched.body })
    }
}

/// Whether the text is the well-known URL of a key directory, which needs no `--keys`.
pub fn names_directory(text: &str) -> bool {
    text.ends_with("/.well-known/http-message-signatures-directory")
}

/// The URL of the directory of an agent, which may be a bare host.
pub fn directory_of(agent: &str) -> anyhow::Result<String> {
    let url = if has_scheme(agent) { directory_url(agent) } else { directory_url(&format!("https://{agent}")) };
    url.with_context(|| {
        format!("{agent} is not a valid Signature-Agent; write an https URL, such as https://agent.example")
    })
}

fn has_scheme(text: &str) -> bool {
    text.split_once("://")
        .is_some_and(|(scheme, _)| ["http", "https"].iter().any(|web| web.eq_ignore_ascii_case(scheme)))
}

/// If the missing file looks like a host name, adds a hint on how to fetch from that host.
fn with_hint(error: anyhow::Error, argument: &Path) -> anyhow::Error {
    let is_host =
        |text: &&str| psl::suffix(text.as_bytes()).is_some_and(|suffix| suffix.is_known()) && text.contains('.');
    match argument.to_str().filter(is_host).and_then(|text| text.parse::<Origin>().ok()) {
        Some(origin) => anyhow::anyhow!("{error:#}; to fetch what a host publishes, write {origin}"),
        None => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fetcher::rig::{Internet, Reply};

    const URL: &str = "https://example.com/.well-known/sail";

    fn read(argument: &str, internet: &Internet) -> anyhow::Result<Input> {
        Input::read(Path::new(argument), &internet.fetcher())
    }

    #[test]
    fn an_origin_is_fetched_at_its_well_known_path() {
        let internet = Internet::new();
        internet.serve(URL, Reply::ok("the document"));
        for argument in ["https://example.com", "HTTPS://Example.com/", URL] {
            let input = read(argument, &internet).unwrap();
            assert_eq!((input.name.as_str(), input.body.as_slice()), (URL, &b"the document"[..]));
        }
        assert_eq!(internet.requested_urls(), [URL; 3]);
    }

    #[test]
    fn a_failed_fetch_is_found_wanting() {
        let internet = Internet::new();
        internet.serve(URL, Reply::status(404));
        let error = read("https://example.com", &internet).unwrap_err();
        assert!(error.is::<CheckFailed>());
        assert!(error.to_string().starts_with(&format!("cannot fetch {URL}")), "{error}");
        assert!(error.to_string().contains("404"), "{error}");
    }

    #[test]
    fn nothing_else_is_fetched() {
        let internet = Internet::new();
        for (argument, start, end) in [
            ("sail.tmol", "cannot read sail.tmol", ")"),
            ("missing/sail.toml", "cannot read missing/sail.toml", ")"),
            ("example.com", "cannot read example.com", "write https://example.com"),
            ("http://example.com", "http://example.com is not an origin", "the only scheme that SAIL allows"),
            ("https://example.com/sail.toml", "https://example.com/sail.toml is not an origin", "`"),
        ] {
            let error = read(argument, &internet).unwrap_err();
            let message = format!("{error:#}");
            assert!(!error.is::<CheckFailed>() && message.starts_with(start) && message.ends_with(end), "{message}");
        }
        assert!(internet.lookups().is_empty() && internet.dialled().is_empty());
    }
}
