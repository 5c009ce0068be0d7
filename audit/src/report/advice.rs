//! What to do next. A command or a setting works as it is printed.

use sailcheck_core::{Bundle, is_name};
use serde::Serialize;
use serde_json::json;

use super::Report;
use crate::headers::own_name;
use crate::settings::Settings;

const NAMES_ADVISED: usize = 20;

/// The burst of the advised rate limit. With fewer requests than this, the limit could refuse none.
const FEWEST_WORTH_A_LIMIT: u64 = 60;

#[derive(Serialize)]
pub struct Advice {
    pub code: &'static str,
    /// A sentence that introduces the setting or the command.
    pub text: String,
    /// The setting's table in `sailcheck.toml`. Without a table, the setting goes at the end of that file, or into the
    /// web server's configuration.
    pub table: Option<&'static str>,
    pub setting: Option<String>,
    /// To be run after the setting is made.
    pub command: Option<String>,
}

impl Advice {
    /// Stands between a setting and its command, so that nobody pastes the command into the file.
    pub const THEN_RUN: &str = "Then run:";

    /// A step with nothing to type.
    pub fn say(code: &'static str, text: impl Into<String>) -> Self {
        Self { code, text: text.into(), table: None, setting: None, command: None }
    }

    pub fn run(code: &'static str, text: impl Into<String>, command: String) -> Self {
        Self { code, text: text.into(), table: None, setting: None, command: Some(command) }
    }

    pub fn configure(
        code: &'static str,
        purpose: &str,
        table: &'static str,
        setting: String,
        settings: &Settings,
    ) -> Self {
        let others = if setting.ends_with(']') { ", keeping the existing entries" } else { "" };
        let text = format!("{purpose}, set this under `[{table}]` in sailcheck.toml{others}:");
        Self { code, text, table: Some(table), setting: Some(setting), command: Some(settings.commands.sync.clone()) }
    }

    /// Tables for the end of `sailcheck.toml`.
    fn append(code: &'static str, text: &str, tables: String, settings: &Settings) -> Self {
        Self { setting: Some(tables), ..Self::run(code, text, settings.commands.sync.clone()) }
    }

    pub fn on_server(code: &'static str, text: &str, setting: &str) -> Self {
        Self { code, text: text.into(), table: None, setting: Some(setting.into()), command: None }
    }
}

impl Settings {
    /// The command that repeats the audit with that many hops.
    pub(super) fn audit_behind(&self, hops: usize) -> String {
        let audit = format!("{}{}", self.commands.audit, self.commands.dns);
        if hops == 0 { audit } else { format!("{audit} --trusted-hops {hops}") }
    }
}

pub fn next_steps(report: &Report, bundle: &Bundle, settings: &Settings) -> Vec<Advice> {
    if settings.lacks_bundle || report.warnings.iter().any(|warning| warning.is_decisive) {
        return Vec::new();
    }
    let steps = [
        add_names(report, settings),
        add_rule(report, settings),
        limit_others(report, settings),
        obey_robots(report, settings),
        exempt(report, bundle, settings),
        enforce(report, settings),
        discover(report, settings),
    ];
    steps.into_iter().flatten().collect()
}

fn add_names(report: &Report, settings: &Settings) -> Option<Advice> {
    let known = report.unknown_crawlers.iter().filter(|crawler| crawler.in_catalogue).take(NAMES_ADVISED);
    let names: Vec<_> = known.map(|crawler| &crawler.name).collect();
    let purpose = "To count and verify the catalogue's crawlers that you do not `exclude`";
    (!names.is_empty())
        .then(|| Advice::configure("names", purpose, "catalogue", format!("names = {names:?}"), settings))
}

fn add_rule(report: &Report, settings: &Settings) -> Option<Advice> {
    let is_trained_on = report.categories.iter().any(|it| it.category.as_deref() == Some("ai-training"));
    let text = "To see what refusing AI training would do, add a rule at the end of sailcheck.toml:";
    let rule = "[[rules]]\nname = \"no-training\"\ncategories = [\"ai-training\"]\naction = \"reject\"";
    (is_trained_on && report.rules.is_empty()).then(|| Advice::append("rule", text, rule.into(), settings))
}

/// The rule is only observed, since a site's own apps use the same libraries as scripts.
fn limit_others(report: &Report, settings: &Settings) -> Option<Advice> {
    const NAME: &str = "limit-other-crawlers";
    let unruled = report.unknown_crawlers.iter().filter(|crawler| !crawler.in_catalogue && crawler.rules.is_empty());
    let requests: u64 = unruled.map(|crawler| crawler.traffic.requests).sum();
    let text = "To see what a rate limit for scripts and unknown crawlers would refuse, add this at the end of \
        sailcheck.toml:";
    let rule = format!(
        "[[rules]]\nname = {NAME:?}\ncategories = [\"tool\", \"unknown\"]\naction = \"limit\"\nrate = \"60/minute\"\n\
         per = \"network\"\nmode = \"observe\""
    );
    (requests >= FEWEST_WORTH_A_LIMIT && !has_rule(report, NAME)).then(|| Advice::append("limit", text, rule, settings))
}

/// The rule leaves out the category `unknown`. Link previews that are not configured are in that category, and the `*`
/// group of robots.txt would block them.
fn obey_robots(report: &Report, settings: &Settings) -> Option<Advice> {
    const NAME: &str = "obey-robots";
    // A JSON string is also a valid TOML string.
    let file = settings.commands.robots_file.as_ref().map(|path| format!("[[robots]]\nfile = {}\n", json!(path)));
    let rule = format!("[[rules]]\nname = {NAME:?}\nrobots_txt = \"disallowed\"\naction = \"reject\"");
    let text = "To reject what robots.txt forbids, add this at the end of sailcheck.toml:";
    let is_needed = report.offenders().iter().any(|it| it.is_configured && it.rejected < it.disallowed);
    (is_needed && !has_rule(report, NAME))
        .then(|| Advice::append("robots", text, file.unwrap_or_default() + &rule, settings))
}

fn has_rule(report: &Report, name: &str) -> bool {
    report.rules.iter().any(|rule| rule.name == name)
}

/// A client that sends its own name beside the crawler's name may be a harmless tool rather than an impostor.
fn exempt(report: &Report, bundle: &Bundle, settings: &Settings) -> Option<Advice> {
    let refuted = report.rejected_user_agents.iter().filter(|header| !header.by_rule);
    let mut names = refuted.filter_map(|header| own_name(&header.user_agent));
    let name = names.find(|name| {
        is_name(name) && name.bytes().all(|byte| byte.is_ascii_alphanumeric()) && bundle.service_named(name).is_none()
    })?;
    let purpose = format!("{name} uses another crawler's name. If you know that it is harmless");
    Some(Advice::configure("exempt", &purpose, "policy", format!("exempt_tokens = [{name:?}]"), settings))
}

fn enforce(report: &Report, settings: &Settings) -> Option<Advice> {
    let doubts = ["proxy-addresses", "masked-addresses", "host-names", "old-log", "passed-over"];
    // One host or one crawler does not show what enforcing would do to the others.
    let is_whole_site = settings.filter.host.is_none() && settings.filter.service.is_none();
    let is_reliable =
        is_whole_site && !report.as_logged && report.warnings.iter().all(|warning| !doubts.contains(&warning.code));
    let advice = || Advice::configure("enforce", "To start rejecting", "policy", "mode = \"enforce\"".into(), settings);
    (report.rejected > 0 && is_reliable && !settings.is_enforcing).then(advice)
}

fn discover(report: &Report, settings: &Settings) -> Option<Advice> {
    let command = format!("{} --no-dns --format user-agents | sailcheck discover -", settings.commands.audit);
    let has_hosts = report.unknown_crawlers.iter().any(|crawler| !crawler.in_catalogue && !crawler.hosts.is_empty());
    (has_hosts || !report.others_with_hosts.is_empty())
        .then(|| Advice::run("discover", "To look for the SAIL documents of unknown crawlers:", command))
}
