//! Exit statuses: 0 done, 1 the input was found wanting, 2 wrong usage or an unreadable file.

use sailcheck_core::Printable;
use std::fmt;
use std::io::{self, Write};
use std::process::ExitCode;

use crate::output::{self};

/// An error that exits with status 1. Every other error exits with 2.
#[derive(Debug)]
pub enum Wanting {
    /// The command's report has already said why.
    Reported,
    /// The reason, for standard error.
    Because(String),
}

impl Wanting {
    /// Fails if the report that was just printed found a fault.
    pub fn unless(sound: bool) -> anyhow::Result<()> {
        if sound { Ok(()) } else { Err(Self::Reported.into()) }
    }
}

impl fmt::Display for Wanting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reported => f.write_str("the check failed"),
            Self::Because(reason) => f.write_str(reason),
        }
    }
}

impl std::error::Error for Wanting {}

/// Prints a command's error, and gives its exit status.
pub fn status(result: anyhow::Result<()>) -> ExitCode {
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    // Only a bare error comes from standard output: a socket's or a file's has a context.
    let is_bare = error.chain().count() == 1;
    if is_bare && error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let wanting = error.downcast_ref::<Wanting>();
    if !matches!(wanting, Some(Wanting::Reported)) {
        let style = output::BAD;
        // There is nowhere left to report a failure of standard error.
        let _ = writeln!(anstream::stderr(), "{style}error{style:#}: {}", Printable(format!("{error:#}")));
    }
    ExitCode::from(if wanting.is_some() { 1 } else { 2 })
}
