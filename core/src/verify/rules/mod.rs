//! What the site does about a claim.

mod conditions;
mod counters;
pub(crate) mod host;
pub(crate) mod path;
pub(crate) mod query;
pub(crate) mod redirect;
mod search;
mod target;

use zerocopy::{Immutable, IntoBytes, TryFromBytes};

use super::bundle::records::{RuleMode, RuleRecord, Span};
use crate::{Bundle, Outcome, Service};
pub(crate) use conditions::{MetConditions, Part};
pub use counters::{COUNTER_HEADER, COUNTER_TIME_LIMIT_MS, Count, Counter, Counters, KnownCounters, Per};
pub(crate) use search::{Matches, search};
pub(crate) use target::Target;

/// The index of the first service's name among a bundle's conditions. The four outcomes stand before it.
pub(crate) const FIRST_NAME_CONDITION: u32 = 4;

/// One of the site's `[[rules]]`, as a view into its bundle.
#[derive(Clone, Copy)]
pub struct Rule<'b> {
    index: u32,
    record: &'b RuleRecord,
    bundle: &'b Bundle,
}

/// What a rule does with a claim that it matches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, TryFromBytes, IntoBytes, Immutable)]
#[serde(rename_all = "lowercase")]
#[repr(u8)]
pub enum RuleAction {
    /// Rejects or redirects the request, in enforce mode.
    #[default]
    Reject = 0,
    /// Passes it, ahead of later rules.
    Allow = 1,
    /// Passes it, for the application to give a privilege. The response is kept from shared caches.
    Grant = 2,
    /// Counts it, and rejects it if it is over the rate.
    Limit = 3,
}

impl RuleAction {
    /// Its name in the configuration.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Reject => "reject",
            Self::Allow => "allow",
            Self::Grant => "grant",
            Self::Limit => "limit",
        }
    }

    /// Whether the action lets the client in. Such a rule must match every reading of a request. For `reject` and
    /// `limit`, one reading is enough.
    pub const fn is_a_pass(self) -> bool {
        matches!(self, Self::Allow | Self::Grant)
    }
}

/// A set of outcomes: a bit for each, in their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Outcomes(pub(crate) u8);

impl Outcomes {
    pub(crate) fn has(self, outcome: Outcome) -> bool {
        self.0 >> outcome as u8 & 1 == 1
    }
}

impl FromIterator<Outcome> for Outcomes {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        Self(outcomes.into_iter().fold(0, |bits, outcome| bits | 1 << outcome as u8))
    }
}

/// What a rule's `services`, `categories` and `except` say of one service.
#[derive(Clone, Copy)]
pub(crate) struct Relation {
    pub(crate) is_named: bool,
    pub(crate) is_in_category: bool,
    /// The rule has neither `services` nor `categories`.
    pub(crate) names_nobody: bool,
    pub(crate) is_excepted: bool,
}

impl Relation {
    /// Whether the rule covers the service.
    #[inline]
    pub(crate) fn covers(self, action: RuleAction, is_generic: bool, is_shared: bool) -> bool {
        // A site's own apps use the same libraries as scripts, so only a rule that asks for scripts restricts them.
        let is_implied = self.is_in_category || self.names_nobody && (!is_generic || action.is_a_pass());
        // Anyone can have a shared name fetch a page, so it earns a privilege only by name.
        !self.is_excepted && (self.is_named || is_implied && !(is_shared && action == RuleAction::Grant))
    }
}

impl Bundle {
    #[inline]
    pub(crate) fn rule(&self, index: u32) -> Option<Rule<'_>> {
        Some(Rule { index, record: self.tables().rules.get(index as usize)?, bundle: self })
    }
}

impl<'b> Rule<'b> {
    /// Its index among [`Bundle::rules`].
    pub fn index(&self) -> usize {
        self.index as usize
    }

    /// The name by which verdicts, metrics and reports know it.
    pub fn name(&self) -> &'b str {
        self.bundle.tables().text(self.record.name)
    }

    /// What it does.
    pub fn action(&self) -> RuleAction {
        self.record.action
    }

    /// Whether it has `mode = "observe"` of its own, so that it only shows what it would do.
    pub fn is_observed(&self) -> bool {
        self.record.mode == RuleMode::Observe
    }

    /// Whether it rejects a claim of this service that it matches: by its own mode, or else by the service's.
    pub fn is_enforced_for(&self, service: Service<'_>) -> bool {
        self.record.mode == RuleMode::Enforce || self.record.mode == RuleMode::Inherited && service.is_enforced()
    }

    /// Whether it is about this service.
    #[inline]
    pub fn is_about(&self, service: Service<'_>) -> bool {
        self.relation_to(service).covers(self.record.action, service.is_generic(), service.is_shared())
    }

    /// Whether it is about claims with this outcome.
    pub fn takes(&self, outcome: Outcome) -> bool {
        Outcomes(self.record.outcomes).has(outcome)
    }

    /// Whether it has `hosts`, and so matches no request whose host is unknown.
    pub fn needs_host(&self) -> bool {
        !self.record.parts[Part::Host as usize].is_empty()
    }

    /// Whether it has `paths`, `query_keys` or `robots_txt`, and so matches no request whose path is unknown.
    pub fn needs_path(&self) -> bool {
        self.record.asks_robots_txt
            || [Part::Path, Part::Query].iter().any(|&part| !self.record.parts[part as usize].is_empty())
    }

    /// The status with which it rejects a request.
    pub fn status(&self) -> u16 {
        self.record.status.get()
    }

    /// Its conditions on a request, in words. Empty if it has none.
    pub fn conditions(&self) -> &'b str {
        self.bundle.tables().text(self.record.description)
    }

    #[inline]
    pub(crate) fn relation_to(&self, service: Service<'_>) -> Relation {
        let (tables, RuleRecord { subjects, except, .. }) = (self.bundle.tables(), *self.record);
        let (name, category) = (FIRST_NAME_CONDITION + service.index, service.record.category_condition.get());
        Relation {
            is_named: tables.list_holds(subjects, name),
            is_in_category: tables.list_holds(subjects, category),
            names_nobody: subjects.is_empty(),
            is_excepted: !except.is_empty() && (tables.list_holds(except, name) || tables.list_holds(except, category)),
        }
    }

    pub(crate) fn message(&self) -> Option<&'b str> {
        self.optional_text(self.record.message)
    }

    pub(crate) fn redirect(&self) -> Option<&'b str> {
        self.optional_text(self.record.redirect)
    }

    pub(crate) fn headers(&self) -> impl Iterator<Item = (&'b str, &'b str)> + use<'b> {
        let tables = self.bundle.tables();
        let pairs = self.record.headers.of(tables.strings).as_chunks().0;
        pairs.iter().map(|&[name, value]| (tables.text(name), tables.text(value)))
    }

    fn optional_text(&self, span: Span) -> Option<&'b str> {
        (!span.is_empty()).then(|| self.bundle.tables().text(span))
    }
}

impl core::fmt::Debug for Rule<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_tuple("Rule").field(&self.name()).finish()
    }
}
