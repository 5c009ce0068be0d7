//! Diagnostics with their source line and a marker, or as annotations for GitHub Actions.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use sailcheck_core::{Diagnostic, Printable, Severity};

use crate::options::Format;

/// A longer line is not shown. It is minified data, in which a marker does not help, and drawing it is slow.
const LONGEST_LINE_SHOWN: usize = 2000;

/// The forms of a report on a document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ReportFormat {
    /// For people
    #[default]
    Text,
    /// For programs
    Json,
    /// For GitHub Actions, which then annotates the pull request
    Github,
}

impl From<ReportFormat> for Format {
    fn from(format: ReportFormat) -> Self {
        if format == ReportFormat::Json { Self::Json } else { Self::Text }
    }
}

impl ReportFormat {
    /// Writes the diagnostics of one file as annotations, or else as text.
    pub fn write<'a>(
        self,
        out: &mut impl Write,
        name: &str,
        input: &[u8],
        diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
    ) -> io::Result<()> {
        match self {
            Self::Github => diagnostics.into_iter().try_for_each(|diagnostic| annotate(out, name, diagnostic)),
            Self::Text | Self::Json => write(out, name, input, diagnostics),
        }
    }
}

/// Writes the diagnostics of one file, which messages call `name`.
pub fn write<'a>(
    out: &mut impl Write,
    name: &str,
    input: &[u8],
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
) -> io::Result<()> {
    let name = Printable(name).to_string();
    for diagnostic in diagnostics {
        let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let title = Group::with_title(level.primary_title(&diagnostic.message).id(diagnostic.code));
        let line = source_line(input, diagnostic);
        let mut group = match &line {
            Some((text, marked)) => title.element(
                Snippet::source(text)
                    .path(&name)
                    .line_start(diagnostic.line)
                    .annotation(AnnotationKind::Primary.span(marked.clone())),
            ),
            None => title.element(Origin::path(&name).line(diagnostic.line).char_column(diagnostic.column)),
        };
        if let Some(section) = diagnostic.section {
            group = group.element(Level::NOTE.message(format!("see Section {section} of the SAIL draft")));
        }
        writeln!(out, "{}\n", Renderer::styled().render(&[group]))?;
    }
    Ok(())
}

/// Writes a GitHub workflow command. GitHub's ranges include both ends, and may have columns only within one line.
fn annotate(out: &mut impl Write, name: &str, diagnostic: &Diagnostic) -> io::Result<()> {
    // The runner decodes only `%25` and escaped line breaks. `Printable` has already replaced the line breaks.
    let escaped = |text: &str| Printable(text).to_string().replace('%', "%25");
    let &Diagnostic { code, line, column, end_line, end_column, .. } = diagnostic;
    let level = if diagnostic.severity == Severity::Error { "error" } else { "warning" };
    let file = escaped(name.strip_prefix("./").unwrap_or(name)).replace(':', "%3A").replace(',', "%2C");
    write!(out, "::{level} file={file},line={line},endLine={end_line}")?;
    if line == end_line {
        write!(out, ",col={column},endColumn={}", column.max(end_column - 1))?;
    }
    write!(out, ",title={code}::{}", escaped(&diagnostic.message))?;
    match diagnostic.section {
        Some(section) => writeln!(out, " (Section {section} of the SAIL draft)"),
        None => writeln!(out),
    }
}

/// The line where a diagnostic starts, and the bytes of it to mark.
fn source_line(input: &[u8], diagnostic: &Diagnostic) -> Option<(String, std::ops::Range<usize>)> {
    let (before, rest) = input.split_at_checked(diagnostic.span.start)?;
    let before = before.rsplit(|&byte| byte == b'\n').next()?;
    let rest = rest.split(|&byte| byte == b'\n').next()?.trim_ascii_end();
    if before.len() + rest.len() > LONGEST_LINE_SHOWN || diagnostic.span == (0..0) {
        return None;
    }
    let (marked, after) = rest.split_at(diagnostic.span.len().min(rest.len()));
    let [before, marked, after] = [before, marked, after].map(|bytes| {
        let text = String::from_utf8_lossy(bytes);
        // The renderer replaces ASCII control characters with symbols, but would print the other control characters
        // raw.
        text.replace('\u{feff}', "").replace(|c: char| c.is_control() && !c.is_ascii(), "\u{fffd}")
    });
    let span = before.len()..before.len() + marked.len();
    Some((before + &marked + &after, span))
}
