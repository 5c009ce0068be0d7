//! What the publisher's commands do about warnings.

use clap::builder::PossibleValuesParser;
use sailcheck_publisher::{diff_warning_codes, directory_warning_codes, import_warning_codes, warning_codes};

#[derive(clap::Args)]
pub struct WarningOptions {
    /// Treat warnings as errors: exit with status 1
    #[arg(long)]
    deny_warnings: bool,
    /// Hide the warnings with these codes, such as prefer-expires
    #[arg(long, value_name = "CODE", value_delimiter = ',', hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(warning_codes().chain(diff_warning_codes()).chain(directory_warning_codes()).chain(import_warning_codes())))]
    allow: Vec<String>,
}

impl WarningOptions {
    pub fn allowed(&self) -> Vec<&str> {
        self.allow.iter().map(String::as_str).collect()
    }

    /// Whether the command may succeed after that many warnings.
    pub fn tolerate(&self, warnings: usize) -> bool {
        warnings == 0 || !self.deny_warnings
    }
}
