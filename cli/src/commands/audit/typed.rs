//! The commands that a report suggests, as the user would type them.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use sailcheck_audit::Commands;

use super::Args;
use crate::files::{DEFAULT_BUNDLE, DEFAULT_CONFIG};

/// With more logs than this, a command uses a glob, if one matches exactly those logs.
const MAX_LOGS_LISTED: usize = 3;

pub fn commands(args: &Args, lacks_bundle: bool) -> Commands {
    let bundle = args.bundle.as_ref().map(|path| path.to_string_lossy()).filter(|bundle| bundle != DEFAULT_BUNDLE);
    let robots_file = args.robots.as_ref().map(|path| path.to_string_lossy().into_owned());
    let options = [
        ("--bundle", bundle.as_deref()),
        ("--robots", robots_file.as_deref()),
        ("--log-format", args.log_format.as_deref()),
        ("--address-field", args.address_field.as_deref()),
        ("--user-agent-field", args.user_agent_field.as_deref()),
        ("--time-field", args.time_field.as_deref()),
        ("--path-field", args.path_field.as_deref()),
        ("--bytes-field", args.bytes_field.as_deref()),
        ("--status-field", args.status_field.as_deref()),
        ("--host-field", args.host_field.as_deref()),
        ("--referrer-field", args.referrer_field.as_deref()),
    ];
    // A suggested command must fit on one line. nginx treats a line break between its strings as a space.
    let option = |(name, value): (&str, Option<&str>)| {
        value.map(|value| format!(" {name} {}", quoted(&value.replace('\t', r"\t").replace(['\r', '\n'], " "))))
    };
    let spelt_out =
        || args.logs.iter().map(|log| quoted(&log.to_string_lossy()).into_owned()).collect::<Vec<_>>().join(" ");
    let logs = pattern(&args.logs).unwrap_or_else(spelt_out);
    let options = options.into_iter().chain(args.filter.as_typed());
    let init = if lacks_bundle && !Path::new(DEFAULT_CONFIG).exists() { "sailcheck init && " } else { "" };
    Commands {
        audit: format!("sailcheck audit {logs}{}", options.filter_map(option).collect::<String>()),
        dns: args.dns.as_typed(),
        sync: format!("{init}sailcheck sync{}", option(("--out", bundle.as_deref())).unwrap_or_default()),
        robots_file,
    }
}

/// A glob that matches exactly these logs, such as `logs/access.log*`.
fn pattern(logs: &[PathBuf]) -> Option<String> {
    let paths: Vec<_> = logs.iter().map(|log| log.to_str()).collect::<Option<_>>()?;
    let mut start = paths.first().filter(|_| paths.len() > MAX_LOGS_LISTED)?.to_string();
    while !paths.iter().all(|path| path.starts_with(&start)) {
        start.pop();
    }
    let (folder, name) = start.split_at(start.rfind('/').map_or(0, |slash| slash + 1));
    let entries = fs::read_dir(Path::new(".").join(folder)).ok()?.flatten();
    let matches = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(name.as_bytes())).count();
    let is_exact = matches == paths.len() && paths.iter().all(|path| !path[start.len()..].contains('/'));
    is_exact.then(|| if start.is_empty() { "*".into() } else { format!("{}*", quoted(&start)) })
}

fn quoted(word: &str) -> Cow<'_, str> {
    shell_words::quote(word)
}
