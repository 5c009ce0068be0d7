//! Exit statuses: 0 for success, 1 for invalid input or a failed check, 2 for wrong usage or an unreadable file.

use sailcheck_core::Printable;
use std::fmt;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::output::{self};

/// An error that exits with status 1. Every other error exits with 2.
#[derive(Debug)]
pub enum CheckFailed {
    /// The command's report has already said why.
    Reported,
    /// The reason, for standard error.
    Because(String),
}

impl CheckFailed {
    /// Fails unless the report that was just printed found no fault.
    pub fn unless(passed: bool) -> anyhow::Result<()> {
        if passed { Ok(()) } else { Err(Self::Reported.into()) }
    }
}

impl fmt::Display for CheckFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reported => f.write_str("the check failed"),
            Self::Because(reason) => f.write_str(reason),
        }
    }
}

impl std::error::Error for CheckFailed {}

/// Prints a command's error, and gives its exit status.
pub fn status(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    // A closed standard output is not a failure. Its error is the only one without context: errors from sockets and
    // files always have some.
    let is_bare = error.chain().count() == 1;
    if is_bare && error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let check_failed = error.downcast_ref::<CheckFailed>();
    if !matches!(check_failed, Some(CheckFailed::Reported)) {
        let style = output::BAD;
        // There is nowhere left to report a failure of standard error.
        let _ = writeln!(anstream::stderr(), "{style}error{style:#}: {}", Printable(format!("{error:#}")));
    }
    ExitCode::from(if check_failed.is_some() { 1 } else { 2 })
}
