//! How a `reject` rule answers: its `status`, `message`, `headers` and `redirect`.

use alloc::{boxed::Box, vec::Vec};

use super::super::codes;
use super::super::settings::checked_string;
use super::redirect;
use crate::compile::diagnostic::{Quoted, Report};
use crate::compile::toml_reader::{Table, Value};
use crate::pack::rule::Answer;
use crate::verify::response::CACHE_HEADERS;
use crate::{is_name, is_verdict_name};

pub(super) const KEYS: &[&str] = &["status", "message", "headers", "redirect"];

/// In bytes. nginx's `auth_request` receives the whole answer in headers, and by default accepts 4 KiB of headers.
const MAX_MESSAGE_SIZE: usize = 1024;
const MAX_HEADERS_SIZE: usize = 1024;

/// These headers delimit the response or control the connection, so only the server may set them.
const FRAMING_HEADERS: [&str; 9] = [
    "connection",
    "content-encoding",
    "content-length",
    "content-range",
    "keep-alive",
    "proxy-connection",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

pub(super) fn read(table: &Table<'_>, report: &mut Report<'_>) -> Answer {
    let is_redirect = table.get("redirect").is_some();
    Answer {
        status: table.get("status").and_then(|value| status(value, is_redirect, report)),
        message: table.get("message").and_then(|value| checked_string(value, report, message)).unwrap_or_default(),
        headers: table.get("headers").and_then(|value| headers(value, report)).unwrap_or_default(),
        redirect: table
            .get("redirect")
            .and_then(|value| checked_string(value, report, redirect::target))
            .unwrap_or_default(),
    }
}

fn status(value: Value<'_>, is_redirect: bool, report: &mut Report<'_>) -> Option<u16> {
    let number = value.integer(report)?;
    let remedy = match (u16::try_from(number.value), is_redirect) {
        (Ok(status @ (301 | 302 | 303 | 307 | 308)), true) | (Ok(status @ 400..=599), false) => return Some(status),
        (_, true) => "the status of a redirect is 301, 302, 303, 307 or 308",
        (_, false) => "write a status from 400 to 599, or add `redirect`",
    };
    report.add(codes::BAD_VALUE, &number.span, format_args!("{} cannot be used here; {remedy}", number.value));
    None
}

fn message(text: &str) -> Result<Box<str>, &'static str> {
    let text = text.replace("\r\n", "\n");
    if text.trim().is_empty() {
        Err("write the text of the answer, or leave `message` out")
    } else if text.len() > MAX_MESSAGE_SIZE {
        Err("a message has 1024 bytes at most; put a longer text on a page, and link to it")
    } else if text.contains(|character: char| character.is_control() && !matches!(character, '\n' | '\t')) {
        Err("take the control characters out")
    } else {
        Ok(text.into())
    }
}

fn headers(value: Value<'_>, report: &mut Report<'_>) -> Option<Vec<(Box<str>, Box<str>)>> {
    let mut headers: Vec<(Box<str>, Box<str>)> = Vec::new();
    let mut size = 0;
    for (key, item) in value.table(report)?.entries("headers") {
        let name = key.value.to_ascii_lowercase();
        let is_repeated = headers.iter().any(|(earlier, _)| **earlier == name);
        if let Some(why) = refusal(&name).or(is_repeated.then_some("it is listed twice")) {
            report.add(codes::BAD_VALUE, &key.span, format_args!("a rule cannot set {}: {why}", Quoted(key.value)));
        } else if let Some(text) = checked_string(item, report, header_value) {
            size += name.len() + text.len() + 4;
            headers.push((name.into(), text));
        }
        if size > MAX_HEADERS_SIZE {
            let message = format_args!("a rule's headers have {MAX_HEADERS_SIZE} bytes at most; shorten them");
            report.add(codes::TOO_MANY, &value.span(), message);
            return None;
        }
    }
    Some(headers)
}

fn refusal(name: &str) -> Option<&'static str> {
    let steers_caches =
        name.ends_with("cache-control") || CACHE_HEADERS.contains(&name) || name.starts_with("x-accel-");
    if !is_name(name) {
        Some("that is not the name of a header")
    } else if FRAMING_HEADERS.contains(&name) {
        Some("the server sets this header itself")
    } else if steers_caches {
        Some("a rejection is never cached, or a cache could give it to a browser")
    } else if name.starts_with("sailcheck") || is_verdict_name(name.as_bytes()) {
        Some("sailcheck sets such headers itself")
    } else if name == "location" {
        Some("write `redirect` instead")
    } else {
        None
    }
}

fn header_value(text: &str) -> Result<Box<str>, &'static str> {
    match !text.trim().is_empty() && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        true => Ok(text.trim().into()),
        false => Err("write a header's value on one line, in printable ASCII"),
    }
}
