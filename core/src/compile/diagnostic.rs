//! Faults in documents, lists and the configuration, with their position and how to fix them.

use alloc::{format, string::String, string::ToString, vec::Vec};
use core::fmt::{self, Write};
use core::ops::Range;

use serde::Serialize;

/// The most diagnostics reported for one file. Errors are kept before warnings, and one more says
/// how many were left out.
pub const MAX_DIAGNOSTICS: usize = 100;

/// Keeps a message on one line, however long the text that it quotes.
const MAX_QUOTED_CHARACTERS: usize = 60;

const TOO_MANY: Code = Code::warning("too-many-diagnostics");

/// The result of reading an input, with its diagnostics.
#[derive(Clone, Debug)]
#[must_use]
pub struct Checked<T> {
    /// `None` if the input cannot be used. An error among the diagnostics then says why.
    pub value: Option<T>,
    /// In the order of the input.
    pub diagnostics: Vec<Diagnostic>,
}

impl<T> Checked<T> {
    /// The diagnostics that are errors.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Converts the value and keeps the diagnostics.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Checked<U> {
        Checked { value: self.value.map(convert), diagnostics: self.diagnostics }
    }
}

/// As JSON it is `{"valid", "diagnostics"}`, where valid means that there is no error.
impl<T> Serialize for Checked<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Summary<'a> {
            valid: bool,
            diagnostics: &'a [Diagnostic],
        }
        Summary { valid: self.errors().next().is_none(), diagnostics: &self.diagnostics }.serialize(serializer)
    }
}

/// One fault. Lines and columns start at 1, and columns count Unicode characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    /// The stable name of this kind of fault.
    pub code: &'static str,
    /// Whether it makes the input unusable.
    pub severity: Severity,
    /// What is wrong and how to fix it. Control characters from the input are escaped.
    pub message: String,
    /// The section of the draft, if the rule is the draft's.
    pub section: Option<&'static str>,
    /// The line where it starts.
    pub line: usize,
    /// The column where it starts.
    pub column: usize,
    /// The line where it ends.
    pub end_line: usize,
    /// The column just past its end.
    pub end_column: usize,
    /// The same position, as a range of bytes.
    #[serde(skip)]
    pub span: Range<usize>,
    /// When compiling, the source that it is in. `None` for the configuration, or the one file that was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}: {} [{}]", self.line, self.column, self.message, self.code)
    }
}

/// How bad a fault is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The input is ignored whole.
    Error,
    /// The input is used.
    Warning,
}

/// A kind of fault. Its name is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code {
    name: &'static str,
    severity: Severity,
    section: Option<&'static str>,
}

impl Code {
    /// A code that makes the input unusable.
    pub const fn error(name: &'static str) -> Self {
        Self { name, severity: Severity::Error, section: None }
    }

    /// A code that leaves the input usable.
    pub const fn warning(name: &'static str) -> Self {
        Self { name, severity: Severity::Warning, section: None }
    }

    /// Its stable name.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// Adds the section of the draft that states the rule.
    pub const fn section(self, section: &'static str) -> Self {
        Self { section: Some(section), ..self }
    }
}

/// A value and the bytes of the input that it came from.
#[derive(Clone, Debug)]
pub struct Located<T> {
    /// What was read.
    pub value: T,
    /// Its position in the input.
    pub span: Range<usize>,
}

impl<T> Located<T> {
    /// Converts the value and keeps the span.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Located<U> {
        Located { value: convert(self.value), span: self.span }
    }
}

/// Gathers the diagnostics of one file.
pub struct Report<'t> {
    input: &'t [u8],
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    total: usize,
    allowed: &'t [&'t str],
}

impl<'t> Report<'t> {
    /// An empty report on these bytes.
    pub fn new(input: &'t [u8]) -> Self {
        Self { input, errors: Vec::new(), warnings: Vec::new(), total: 0, allowed: &[] }
    }

    /// Leaves out the warnings with these codes.
    pub fn allowing(self, allowed: &'t [&'t str]) -> Self {
        Self { allowed, ..self }
    }

    /// The bytes that it is about.
    pub fn input(&self) -> &'t [u8] {
        self.input
    }

    /// The input as text. Reports its first byte that is not UTF-8.
    pub fn text(&mut self, code: Code) -> Option<&'t str> {
        let text = core::str::from_utf8(self.input).map_err(|error| {
            let at = error.valid_up_to();
            self.add(code, &(at..at + 1), format_args!("this byte is not UTF-8; save the file as UTF-8"));
        });
        text.ok()
    }

    /// Adds a fault. Past the limit it is only counted, and its message is never built.
    pub fn add(&mut self, code: Code, span: &Range<usize>, message: impl fmt::Display) {
        if code.severity == Severity::Warning && self.allowed.contains(&code.name) {
            return;
        }
        self.total += 1;
        let kept = if code.severity == Severity::Error { &mut self.errors } else { &mut self.warnings };
        if kept.len() < MAX_DIAGNOSTICS {
            kept.push(unplaced(code, span.clone(), format!("{message}")));
        }
    }

    /// Whether there is already a warning with exactly this span.
    pub fn is_about(&self, span: &Range<usize>) -> bool {
        self.warnings.iter().any(|warning| warning.span == *span)
    }

    /// Whether the input is unusable.
    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Computes each diagnostic's line and column. The value is dropped if there is an error.
    pub fn finish<T>(self, value: Option<T>) -> Checked<T> {
        let value = value.filter(|_| !self.has_errors());
        let mut diagnostics = self.errors;
        diagnostics.extend(self.warnings);
        diagnostics.truncate(MAX_DIAGNOSTICS);
        diagnostics.sort_by_cached_key(|diagnostic| diagnostic.span.start);
        if let Some(last) = diagnostics.last().filter(|_| self.total > MAX_DIAGNOSTICS) {
            let message = format!("{} more are not shown; fix these and check again", self.total - MAX_DIAGNOSTICS);
            diagnostics.push(unplaced(TOO_MANY, last.span.start..last.span.start, message));
        }
        let mut start = Position::start_of(self.input);
        for diagnostic in &mut diagnostics {
            start = start.advance(self.input, diagnostic.span.start);
            let end = start.advance(self.input, diagnostic.span.end);
            (diagnostic.line, diagnostic.column) = (start.line, start.column);
            (diagnostic.end_line, diagnostic.end_column) = (end.line, end.column);
        }
        Checked { value, diagnostics }
    }
}

fn unplaced(Code { name, severity, section }: Code, span: Range<usize>, message: String) -> Diagnostic {
    Diagnostic {
        code: name,
        severity,
        message,
        section,
        line: 0,
        column: 0,
        end_line: 0,
        end_column: 0,
        span,
        source: None,
    }
}

#[derive(Clone, Copy)]
struct Position {
    offset: usize,
    line: usize,
    column: usize,
}

impl Position {
    /// Editors do not show a byte order mark, so it takes no column.
    fn start_of(input: &[u8]) -> Self {
        const MARK: &[u8] = "\u{feff}".as_bytes();
        Self { offset: if input.starts_with(MARK) { MARK.len() } else { 0 }, line: 1, column: 1 }
    }

    fn advance(mut self, input: &[u8], to: usize) -> Self {
        for &byte in input.iter().take(to).skip(self.offset) {
            match byte {
                b'\n' => (self.line, self.column) = (self.line + 1, 1),
                0x80..=0xbf => {}
                _ => self.column += 1,
            }
        }
        Self { offset: self.offset.max(to), ..self }
    }
}

/// Untrusted text for a message: in backticks, truncated, and with invisible characters escaped.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut characters = self.0.chars();
        f.write_str("`")?;
        for character in characters.by_ref().take(MAX_QUOTED_CHARACTERS) {
            match character {
                '"' | '\'' => write!(f, "{character}")?,
                _ => write!(f, "{}", character.escape_debug())?,
            }
        }
        f.write_str(if characters.next().is_some() { "…`" } else { "`" })
    }
}

/// Text on one line, with terminal control characters escaped.
pub struct Printable<T>(pub T);

impl<T: fmt::Display> fmt::Display for Printable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        for character in self.0.to_string().chars() {
            let reorders = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if character.is_control() || reorders {
                write!(text, "{}", character.escape_default())?;
            } else {
                text.push(character);
            }
        }
        f.pad(&text)
    }
}
