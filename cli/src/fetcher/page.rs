//! The snapshot of a page: its title, description and links. No script runs, and no linked resource is fetched.

use std::borrow::Cow;

use domq::Event;
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use hyper::header::CONTENT_TYPE;
use sailcheck_core::{Resource, links_to_document};
use sailcheck_holder::{Failure, FailureKind};

use super::{Fetched, Fetcher};

const MAX_TITLE_CHARACTERS: usize = 300;
const MAX_DESCRIPTION_CHARACTERS: usize = 1000;

/// The title and the description are a stranger's text, on one line and without control characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    pub final_url: String,
    pub title: Option<String>,
    pub description: Option<String>,
    pub links_to_sail: bool,
}

impl Fetcher {
    pub fn snapshot(&self, url: &str) -> Result<Page, Failure> {
        let mut route = self.route(url, Resource::Page)?;
        let fetched = self.follow_blocking(&mut route)?;
        let not_html =
            |cause: String| route.failure(FailureKind::Content, format_args!("the page is not HTML: {cause}"));
        match fetched.media_type().as_deref() {
            Some("text/html" | "application/xhtml+xml") => {}
            Some(other) => {
                return Err(not_html(format!("its media type is `{:.60}`", other.escape_debug().to_string())));
            }
            None if starts_as_html(&fetched.body) => {}
            None => return Err(not_html("it has no media type, and does not start like HTML".into())),
        }
        let (html, ..) = encoding(&fetched).decode(&fetched.body);
        Ok(read(fetched.url.as_str(), &html))
    }
}

impl Fetched {
    /// `Content-Type`, in lower case and without parameters.
    pub fn media_type(&self) -> Option<String> {
        let value = String::from_utf8_lossy(self.content_type()?).to_ascii_lowercase();
        value.split(';').next().map(|essence| essence.trim().to_owned()).filter(|essence| !essence.is_empty())
    }

    fn content_type(&self) -> Option<&[u8]> {
        self.headers.get_all(CONTENT_TYPE).iter().next_back().map(|value| value.as_bytes())
    }
}

fn starts_as_html(body: &[u8]) -> bool {
    let (start, ..) = UTF_8.decode(body.get(..1024).unwrap_or(body));
    let start = start.trim_start().to_ascii_lowercase();
    ["<!doctype html", "<html", "<head", "<title", "<body"].iter().any(|tag| start.starts_with(tag))
}

/// Finds the encoding as the HTML standard does: from the header, then a `meta` element, then a default. A byte order
/// mark overrides all of these in `decode`.
fn encoding(fetched: &Fetched) -> &'static Encoding {
    let of_meta = |event: Event<'_>| match event {
        Event::Start { name, attrs } if name == "meta" => match attribute(&attrs, "charset") {
            Some(label) => Encoding::for_label(label.as_bytes()),
            None if has(&attrs, "http-equiv", "content-type") => charset(attribute(&attrs, "content")?.as_bytes()),
            None => None,
        },
        _ => None,
    };
    // A `meta` element that could be read as ASCII is not in UTF-16, whatever it says.
    let declared = || events(&String::from_utf8_lossy(&fetched.body)).find_map(of_meta).map(Encoding::output_encoding);
    let default = || if std::str::from_utf8(&fetched.body).is_ok() { UTF_8 } else { WINDOWS_1252 };
    fetched.content_type().and_then(charset).or_else(declared).unwrap_or_else(default)
}

fn charset(content_type: &[u8]) -> Option<&'static Encoding> {
    let content_type = String::from_utf8_lossy(content_type).to_ascii_lowercase();
    let value = content_type.split_once("charset")?.1.trim_start().strip_prefix('=')?;
    Encoding::for_label(value.split([';', '"', '\'', ' ']).find(|label| !label.is_empty())?.as_bytes())
}

fn read(url: &str, html: &str) -> Page {
    let (mut title, mut description, mut social_description, mut base) = (None, None, None, None);
    let mut hrefs = Vec::new();
    let mut events = events(html);
    while let Some(event) = events.next() {
        let Event::Start { name, attrs } = event else { continue };
        let text = |name| attribute(&attrs, name).map(String::from);
        match name.as_ref() {
            "title" if title.is_none() => title = Some(text_until_end_tag(&mut events)),
            "meta" if has(&attrs, "name", "description") => description = description.or(text("content")),
            "meta" if has(&attrs, "property", "og:description") => {
                social_description = social_description.or(text("content"));
            }
            "base" => base = base.or(text("href")),
            "a" | "area" | "link" => hrefs.extend(text("href")),
            _ => {}
        }
    }
    let mut descriptions = [description, social_description].into_iter().flatten();
    Page {
        final_url: url.into(),
        title: title.and_then(|title| one_line(&title, MAX_TITLE_CHARACTERS)),
        description: descriptions.find_map(|text| one_line(&text, MAX_DESCRIPTION_CHARACTERS)),
        links_to_sail: links_to_document(url, base.as_deref(), &hrefs),
    }
}

/// The page's events, as a browser without scripts would see them. No tree is built, so any depth of nesting is safe.
///
/// The content of a `template` is skipped, and so is a `title` inside SVG or MathML.
fn events(html: &str) -> impl Iterator<Item = Event<'_>> {
    let (mut foreign, mut templates) = (0_usize, 0_usize);
    domq::events(html).map(|(event, _)| event).filter(move |event| {
        match event {
            Event::Start { name, .. } => match name.as_ref() {
                "template" => templates += 1,
                "svg" | "math" => foreign += 1,
                "title" if foreign > 0 => return false,
                _ => {}
            },
            Event::End { name, .. } => match name.as_ref() {
                "template" => templates = templates.saturating_sub(1),
                "svg" | "math" => foreign = foreign.saturating_sub(1),
                _ => {}
            },
            _ => {}
        }
        templates == 0
    })
}

fn text_until_end_tag<'h>(events: &mut impl Iterator<Item = Event<'h>>) -> String {
    let pieces = events.map_while(|event| match event {
        Event::Text(text) => Some(text),
        _ => None,
    });
    pieces.collect()
}

/// Each name, in lower case, with its value.
type Attributes<'h> = [(Cow<'h, str>, Cow<'h, str>)];

fn attribute<'a>(attributes: &'a Attributes<'_>, name: &str) -> Option<&'a str> {
    attributes.iter().find(|(found, _)| found == name).map(|(_, value)| value.as_ref())
}

fn has(attributes: &Attributes<'_>, name: &str, value: &str) -> bool {
    attribute(attributes, name).is_some_and(|found| found.trim_ascii().eq_ignore_ascii_case(value))
}

/// Collapses white space as HTML defines it, which leaves a no-break or an ideographic space alone.
fn one_line(text: &str, most_characters: usize) -> Option<String> {
    let words = text.trim().split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    let characters = words.chars().map(|character| if character.is_control() { '\u{fffd}' } else { character });
    Some(characters.take(most_characters).collect()).filter(|line: &String| !line.is_empty())
}
