//! The `sailcheck` command: the only code with sockets, files and a database.

mod audit;
mod commands;
mod diagnostics;
mod exit;
mod fetcher;
mod files;
mod holder;
mod options;
mod output;
mod site;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    exit::status(commands::Cli::parse().command.run())
}
