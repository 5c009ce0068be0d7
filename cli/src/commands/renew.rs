//! `sailcheck renew`

use std::path::PathBuf;

use sailcheck_core::{Diagnostic, MAX_DOCUMENT_SIZE, MAX_LIFETIME, Printable, Space, Timestamp};
use sailcheck_publisher as publisher;
use sailcheck_publisher::RenewError;

use crate::exit::CheckFailed;
use crate::options::{Clock, ExampleOption};
use crate::{diagnostics, files, output};

/// Extend a SAIL document's expiry time
///
/// Changes only `expires`. Comments and `modified` stay as they are. If the result would be invalid, the file is not
/// changed.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sailcheck renew sail.toml --expires-in 14d")]
pub struct Args {
    /// The document to change in place. Use - to read standard input and print the result
    #[arg(value_name = "FILE")]
    document: PathBuf,
    /// The new expiry, counted from now, such as 14d or 36h. At most 30d
    #[arg(long, value_name = "DURATION", value_parser = lifetime, default_value = "14d")]
    expires_in: u32,
    #[command(flatten)]
    example: ExampleOption,
    #[command(flatten)]
    clock: Clock,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let (body, name) = (files::read(&args.document, MAX_DOCUMENT_SIZE)?, files::name(&args.document));
    let (space, now) = (args.example.space(), args.clock.now());
    let renewed = renewed(&name, &body, space, args.expires_in, now)?;
    let linted = publisher::lint(&renewed, space, now);
    let Some(expires) = linted.value.as_ref().and_then(|document| document.expires.as_ref()) else {
        return Err(refusal(&name, &renewed, linted.errors(), "the document would not be valid"));
    };
    // Show only the warnings about expiry. The others are not about what changed.
    let warnings = linted.diagnostics.iter().filter(|warning| warning.code.contains("expir"));
    diagnostics::write(&mut anstream::stderr(), &name, &renewed, warnings)?;
    files::replace(&args.document, &renewed)?;
    output::note(format_args!("{} now expires at {}.", Printable(&name), expires.value));
    Ok(())
}

pub(super) fn renewed(name: &str, body: &[u8], space: Space, seconds: u32, now: Timestamp) -> anyhow::Result<Vec<u8>> {
    publisher::renew(body, space, seconds, now).map_err(|error| match &error {
        RenewError::Invalid(errors) => refusal(name, body, errors, &error),
        _ => refusal(name, body, [], &error),
    })
}

/// Prints the errors that prevent writing the document, and returns the command's error.
pub(super) fn refusal<'d>(
    name: &str,
    body: &[u8],
    errors: impl IntoIterator<Item = &'d Diagnostic>,
    reason: impl std::fmt::Display,
) -> anyhow::Error {
    match diagnostics::write(&mut anstream::stderr(), name, body, errors) {
        Ok(()) => CheckFailed::Because(format!("{name} was not written: {reason}")).into(),
        Err(error) => error.into(),
    }
}

/// Reads a duration as seconds.
pub(super) fn lifetime(text: &str) -> Result<u32, String> {
    let duration = humantime::parse_duration(text).map_err(|_| "write a number and a unit, such as 14d or 36h")?;
    let seconds =
        u32::try_from(duration.as_secs()).ok().filter(|&seconds| (1..=MAX_LIFETIME).contains(&seconds.into()));
    seconds.ok_or_else(|| "write a duration from 1s to 30d".into())
}
