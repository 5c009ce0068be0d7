//! JSON that a page shows in `<pre>` or `<code>`.
//!
//! The rest of the page is ignored, because scripts and challenge pages often contain the client's own address.

use alloc::{string::String, vec::Vec};

use domq::{Event, Token};

use super::notation::resembles_address;
use super::words::is_one_of;
use super::{Entries, codes, json, offset_in};
use crate::compile::diagnostic::Quoted;

/// `start` is the offset of the page in the input.
pub(super) fn read(page: &str, start: usize, entries: &mut Entries<'_, '_>) {
    let mut title = None;
    let mut block: Option<Block<'_>> = None;
    let mut opened_last = "";
    // Tokens take the same memory however deep the elements nest, which a tree would not.
    for token in domq::tokenize(page) {
        let opened = core::mem::take(&mut opened_last);
        match (token, &mut block) {
            (Token::StartTag { name, self_closing: false, .. }, _) => {
                opened_last = name;
                if block.is_none() && is_one_of(name, "pre code") {
                    block = Some(Block { tag: name, text: String::new(), input_offsets: Vec::new(), end: 0 });
                }
            }
            (Token::EndTag { name }, Some(open)) if open.tag.eq_ignore_ascii_case(name) => {
                open.read(entries);
                block = None;
            }
            (Token::Text(text), _) if opened.eq_ignore_ascii_case("title") => _ = title.get_or_insert(text.trim()),
            (Token::Text(text), Some(open)) if !is_one_of(opened, "script style") => {
                open.push(text, start + offset_in(page, text));
            }
            _ => {}
        }
    }
    if let Some(unclosed) = block {
        unclosed.read(entries);
    }
    if entries.is_empty() && !entries.report.has_errors() {
        let titled = core::fmt::from_fn(|f| title.map_or(Ok(()), |title| write!(f, " titled {}", Quoted(title))));
        let message = format_args!(
            "this is an HTML page{titled} that shows no list in JSON; it may be a challenge or an error page"
        );
        entries.report.add(codes::UNREADABLE, &(0..0), message);
    }
}

/// An element as a browser shows it.
struct Block<'p> {
    tag: &'p str,
    text: String,
    /// For each byte of the text, its offset in the input.
    input_offsets: Vec<u32>,
    /// Where the text ends in the input.
    end: usize,
}

impl Block<'_> {
    /// Decodes one character reference at a time, so that the bytes after it keep their input offsets.
    fn push(&mut self, text: &str, start: usize) {
        let mut from = 0;
        for to in text.match_indices('&').map(|(at, _)| at).chain([text.len()]) {
            let piece = text.get(from..to).unwrap_or_default();
            let before = self.text.len();
            for (event, _) in domq::events(piece) {
                if let Event::Text(decoded) = event {
                    // JSON does not accept a no-break space as white space. Replace it with two spaces, which have the
                    // same length in bytes.
                    self.text.push_str(&decoded.replace('\u{a0}', "  "));
                }
            }
            let length = self.text.len() - before;
            let input_offset = |at: usize| if at == 0 { from } else { to.saturating_sub(length - at).max(from) };
            self.input_offsets.extend((0..length).map(|at| (start + input_offset(at)) as u32));
            from = to;
        }
        self.end = start + text.len();
    }

    /// Reads the block if it is JSON. Other code is ignored, but broken JSON that contains an address is reported as a
    /// broken list.
    fn read(&self, entries: &mut Entries<'_, '_>) {
        let input_offset =
            |at: usize| self.input_offsets.get(at).map_or(self.end, |&input_offset| input_offset as usize);
        if self.text.trim_start().starts_with(['{', '['])
            && let Err(error) = json::try_read(&self.text, &input_offset, entries)
            && self.text.split('"').map(str::trim).any(resembles_address)
        {
            json::report_syntax(&error, &self.text, &input_offset, entries);
        }
    }
}
