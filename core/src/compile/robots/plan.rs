//! Chooses the groups that make a site's robots.txt match its rules.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{format, rc::Rc, string::String, vec::Vec};

use super::directive::Directive;
use super::groups::{Groups, ParseMode};
use super::lines::{Key, Line};
use super::merge::{OldLines, merge};
use super::policies::{Crawler, CrawlerPolicy, Policies};
use super::quirks::{EVERYONE, Quirks};
use crate::{Listed, Quoted};

/// The groups to write, and what was left out.
#[derive(Default)]
pub(super) struct Plan<'w> {
    /// The names, and the lines that each gets.
    pub(super) groups: Vec<(&'w Crawler, Rc<Body>)>,
    /// Each remark, and the names that it is about.
    remarks: BTreeMap<String, Vec<&'w str>>,
}

/// The lines of a group below its names. The last is an `Allow` or `Disallow`.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Body {
    pub(super) lines: Vec<Vec<u8>>,
    /// Whether a line has extra `*`.
    pub(super) is_lengthened: bool,
    /// Whether it asks anything that the site's own lines do not.
    is_new: bool,
    remark: Option<String>,
}

impl Body {
    /// A group that forbids everything. It is safe whether it replaces another group or merges with one.
    fn closed() -> Self {
        Self { lines: [b"Disallow: /".into()].into(), is_new: true, ..Self::default() }
    }
}

const TOO_LARGE: &str = "their lines do not fit into the 500 KiB that crawlers read";

impl<'w> Plan<'w> {
    /// The groups that are safe to append to any file.
    pub(super) fn for_any_file(policies: &'w Policies) -> Self {
        let mut plan = Self::default();
        let closed = Rc::new(Body::closed());
        let policy_of = |crawler: &Crawler| &policies.policies[crawler.policy];
        let open = policies.crawlers.iter().filter(|crawler| !policy_of(crawler).closes_site());
        let needed_open: BTreeSet<String> = open.flat_map(fallbacks).collect();
        for crawler in policies.crawlers.iter().filter(|crawler| !policy_of(crawler).is_empty()) {
            let policy = policy_of(crawler);
            if !policy.closes_site() {
                plan.leave_out(
                    crawler,
                    "a group for a part of the site would replace the one that they obey now; `--update` can add it",
                );
            } else if needed_open.contains(&crawler.name.to_ascii_lowercase()) {
                plan.leave_out(
                    crawler,
                    "other crawlers, which the rules allow, obey that group too; `--update` can add it",
                );
            } else {
                plan.groups.push((crawler, closed.clone()));
                if policy.exempt_lines > 0 {
                    plan.leave_out(crawler, "the `Allow` lines for `exempt_paths`; `--update` can add them");
                }
            }
        }
        plan
    }

    /// The groups for a file with these lines, within about that many bytes.
    pub(super) fn for_file(policies: &'w Policies, lines: &[Line<'_>], room: usize) -> Self {
        let (mut plan, mut site) = (Self::default(), Site::new(lines));
        let mut wanted = Vec::new();
        for crawler in policies.crawlers.iter().filter(|crawler| !policies.policies[crawler.policy].is_empty()) {
            match site.body(crawler, crawler.policy, &policies.policies[crawler.policy]) {
                Ok(body) => {
                    if let Some(remark) = &body.remark {
                        plan.leave_out(crawler, remark);
                    }
                    wanted.extend(body.is_new.then_some((crawler, body)));
                }
                Err(reason) => plan.leave_out(crawler, &reason),
            }
        }
        plan.take_what_fits(wanted, room);
        plan.protect_followers(policies, &mut site);
        for &(crawler, _) in &plan.groups {
            if site.ignores_wildcard_group(crawler) {
                let remark = "Not bound by the lines for `*`, which are therefore not copied to their group: NAMES.";
                plan.remarks.entry(remark.into()).or_default().push(&crawler.name);
            }
        }
        plan
    }

    pub(super) fn notes(&self) -> impl Iterator<Item = String> {
        self.remarks.iter().map(|(remark, names)| remark.replacen("NAMES", &format!("{}", Listed::new(names)), 1))
    }

    fn leave_out(&mut self, crawler: &'w Crawler, reason: &str) {
        self.remarks.entry(format!("Left out for NAMES: {reason}.")).or_default().push(&crawler.name);
    }

    /// The smallest groups go first, so that one long list of paths costs no other crawler its group.
    fn take_what_fits(&mut self, mut wanted: Vec<(&'w Crawler, Rc<Body>)>, mut room: usize) {
        let size = |body: &Body| body.lines.iter().map(|line| line.len() + 2).sum::<usize>();
        wanted.sort_by_cached_key(|(_, body)| size(body));
        let mut counted = BTreeSet::new();
        for (crawler, body) in wanted {
            let is_shared = counted.contains(&Rc::as_ptr(&body)) && !Quirks::built_in().needs_own_group(&crawler.name);
            let needed = "User-agent: \r\n\r\n".len() + crawler.name.len() + if is_shared { 0 } else { size(&body) };
            match room.checked_sub(needed) {
                Some(left) => {
                    room = left;
                    counted.insert(Rc::as_ptr(&body));
                    self.groups.push((crawler, body));
                }
                None => self.leave_out(crawler, TOO_LARGE),
            }
        }
    }

    /// Protects crawlers that would fall back to one of the new groups. Each gets its own group, with the lines that it
    /// obeys today.
    fn protect_followers(&mut self, policies: &'w Policies, site: &mut Site<'_, '_>) {
        let lower = |crawler: &Crawler| crawler.name.to_ascii_lowercase();
        let written: BTreeSet<String> = self.groups.iter().map(|(crawler, _)| lower(crawler)).collect();
        let mut shields = Vec::new();
        let mut withdrawn = BTreeMap::new();
        for follower in policies.crawlers.iter().filter(|crawler| !written.contains(&lower(crawler))) {
            let leader = fallbacks(follower).find(|name| written.contains(name));
            let Some(leader) = leader.filter(|_| !site.has_own_group(follower)) else { continue };
            match site.body(follower, 0, &CrawlerPolicy::default()) {
                Ok(body) => shields.push((leader, (follower, body))),
                Err(reason) => {
                    _ = withdrawn.insert(leader, format!("{} follows that group, and {reason}", follower.name))
                }
            }
        }
        for (crawler, body) in core::mem::take(&mut self.groups) {
            match withdrawn.get(&lower(crawler)) {
                Some(reason) => self.leave_out(crawler, reason),
                None => self.groups.push((crawler, body)),
            }
        }
        self.groups
            .extend(shields.into_iter().filter(|(leader, _)| !withdrawn.contains_key(leader)).map(|(_, group)| group));
    }
}

/// The other names whose groups a crawler may obey, in lower case.
fn fallbacks(crawler: &Crawler) -> impl Iterator<Item = String> {
    let groups = Quirks::built_in().fallbacks(&crawler.name, &crawler.category).names;
    groups.into_iter().filter(|&name| name != EVERYONE).map(str::to_ascii_lowercase)
}

/// The site's own lines, in each reading.
struct Site<'l, 't> {
    lines: &'l [Line<'t>],
    readings: [Groups; 3],
    /// A cache, because most crawlers have the same policy and the same groups as many others.
    bodies: BTreeMap<(usize, [Obeyed; 3]), Result<Rc<Body>, String>>,
}

/// The groups that a crawler obeys in one reading.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Obeyed {
    are_its_own: bool,
    groups: Vec<usize>,
}

impl<'l, 't> Site<'l, 't> {
    fn new(lines: &'l [Line<'t>]) -> Self {
        let readings =
            [ParseMode::Standard, ParseMode::Lenient, ParseMode::Extended].map(|reading| Groups::read(lines, reading));
        Self { lines, readings, bodies: BTreeMap::new() }
    }

    fn has_own_group(&self, crawler: &Crawler) -> bool {
        self.readings.iter().all(|groups| groups.get(&crawler.name).is_some())
    }

    /// Whether `*` is forbidden something, and the crawler obeys no group at all.
    fn ignores_wildcard_group(&self, crawler: &Crawler) -> bool {
        let [groups, ..] = &self.readings;
        let forbids = |&index: &usize| self.lines[index].key == Key::Disallow && self.lines[index].has_pattern();
        let is_fetcher = !Quirks::built_in().needs_own_group(&crawler.name);
        is_fetcher
            && Self::obeyed(groups, crawler).groups.is_empty()
            && groups.get(EVERYONE).is_some_and(|name| groups.lines_of(&name.groups).iter().any(forbids))
    }

    fn obeyed(groups: &Groups, crawler: &Crawler) -> Obeyed {
        let fallbacks = Quirks::built_in().fallbacks(&crawler.name, &crawler.category).names;
        let mut names = [crawler.name.as_str()].into_iter().chain(fallbacks).enumerate();
        let found = names.find_map(|(position, name)| Some((position, groups.get(name)?)));
        found
            .map(|(position, name)| Obeyed { are_its_own: position == 0, groups: name.groups.clone() })
            .unwrap_or_default()
    }

    /// The crawler's new group, or why it cannot have one.
    fn body(&mut self, crawler: &Crawler, policy_index: usize, policy: &CrawlerPolicy) -> Result<Rc<Body>, String> {
        let key = (policy_index, self.readings.each_ref().map(|groups| Self::obeyed(groups, crawler)));
        if let Some(known) = self.bodies.get(&key) {
            return known.clone();
        }
        let body = self.new_body(policy, &key.1).map(Rc::new);
        self.bodies.insert(key, body.clone());
        body
    }

    fn new_body(&self, policy: &CrawlerPolicy, obeyed: &[Obeyed; 3]) -> Result<Body, String> {
        if policy.is_too_large {
            return Err(TOO_LARGE.into());
        }
        let members = [0, 1, 2].map(|reading| self.readings[reading].lines_of(&obeyed[reading].groups));
        let is_rule = |index: &usize| self.lines[*index].key.is_rule() && !self.lines[*index].value.is_empty();
        let rules: BTreeSet<usize> = members.iter().flatten().copied().filter(is_rule).collect();
        let is_in_all = |index: &usize| members.iter().all(|lines| lines.binary_search(index).is_ok());
        let own_count = obeyed.iter().filter(|obeyed| obeyed.are_its_own).count();
        let old_lines = match own_count {
            0 if rules.iter().all(is_in_all) => OldLines::AreCopied,
            3 => OldLines::Stay,
            _ if policy.closes_site() => return Ok(Body::closed()),
            _ => return Err("crawlers read the existing lines in different ways; fix the file's warnings first".into()),
        };

        let rules: Vec<usize> = rules.into_iter().collect();
        let old = rules.iter().map(|index| {
            let line = &self.lines[*index];
            let mut directive = Directive::new(line.key == Key::Allow, line.value);
            directive.is_certain = !line.is_misspelt && is_in_all(index);
            directive
        });
        let merged = merge(policy, &old.collect::<Vec<_>>(), old_lines).ok_or("too many of their patterns overlap")?;

        let [.., extended] = &members;
        let mut others: Vec<_> =
            extended.iter().map(|&index| &self.lines[index]).filter(|line| !line.key.is_rule()).collect();
        let seconds = |line: &&Line<'_>| {
            str::from_utf8(line.value).ok()?.parse::<f64>().ok().filter(|_| line.key == Key::CrawlDelay)
        };
        let delay = policy.crawl_delay.filter(|&delay| others.iter().filter_map(seconds).all(|old| old < delay as f64));
        others.retain(|line| delay.is_none() || line.key != Key::CrawlDelay);

        let mut lines: Vec<Vec<u8>> = Vec::from_iter(delay.map(|delay| format!("Crawl-delay: {delay}").into()));
        if old_lines == OldLines::AreCopied {
            let kept = merged.kept.iter().map(|&kept| &self.lines[rules[kept]]);
            lines.extend(others.into_iter().chain(kept).map(|line| line.text.into()));
        }
        lines.extend(merged.added.iter().map(Directive::text));
        let is_valid_rule = |text: &Vec<u8>| {
            let line = Line::new(0, 0..0, text);
            line.key.is_rule() && !line.is_misspelt
        };
        if !lines.last().is_some_and(is_valid_rule) {
            // Only a valid rule keeps the next group's names out of this one.
            lines.push(if rules.is_empty() { &b"Allow: /"[..] } else { b"Disallow:" }.into());
        }
        let remark = (!merged.left_out.is_empty()).then(|| {
            let texts =
                merged.left_out.iter().map(|line| format!("{}", Quoted(&String::from_utf8_lossy(&line.text()))));
            format!("{}, which robots.txt cannot combine with their other lines", Listed::new(texts))
        });
        let is_new = delay.is_some() || merged.drops_an_allow || merged.added.iter().any(|line| !line.is_allowed);
        Ok(Body { lines, is_lengthened: merged.is_lengthened, is_new, remark })
    }
}
