//! `sailcheck completions`

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sailcheck completions bash > ~/.local/share/bash-completion/completions/sailcheck")]
pub struct Args {
    /// The shell to print the script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    // The generator panics on a failed write, so it does not get the pipe itself.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "sailcheck", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
