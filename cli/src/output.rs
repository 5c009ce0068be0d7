//! Writes to the terminal or a pipe. Colours follow `NO_COLOR`, and control characters in untrusted text are escaped.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use sailcheck_core::{Outcome, Printable};
use serde::Serialize;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const DOUBTFUL: Style = AnsiColor::Yellow.on_default().bold();
pub const STRONG: Style = Style::new().bold();

pub fn outcome_style(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Confirmed => GOOD,
        Outcome::Refuted => BAD,
        Outcome::Indeterminate | Outcome::Unconfirmed => DOUBTFUL,
        Outcome::NoClaim => STRONG,
    }
}

/// Standard output, which drops styles where they are not wanted. Unlike `println!`, it survives a closed pipe.
pub fn stdout() -> impl Write {
    anstream::stdout().lock()
}

/// Prints a value as one line of JSON.
pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    Ok(writeln!(io::stdout().lock(), "{}", serde_json::to_string(value)?)?)
}

/// Prints a warning to standard error.
pub fn warn(message: impl Display) {
    note(format_args!("{DOUBTFUL}warning{DOUBTFUL:#}: {}", Printable(message)));
}

/// Prints a line to standard error. A failure to do so must not stop the work.
pub fn note(message: impl Display) {
    let _ = writeln!(anstream::stderr(), "{message}");
}

/// A count with its noun, such as `1 error` or `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
