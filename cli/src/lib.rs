//! The `sailcheck` command: the only code with sockets, files and a database.

mod commands;
mod diagnostics;
mod discovery;
mod exit;
mod fetcher;
mod files;
mod options;
mod output;
mod resolver;
mod site;
mod state;

use std::process::ExitCode;

use clap::Parser;

/// Runs the command line of this process.
pub fn run() -> ExitCode {
    exit::status(commands::Cli::parse().command.run())
}
