//! The verdict in a line of the decision log, which `sailcheck serve --log` writes.

use sailcheck_core::Outcome;

/// Far above any name, origin or list of reasons. The audit keeps these texts, so their length must be bounded.
const MAX_FIELD_LENGTH: usize = 512;

/// A verdict as it was given at the time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LoggedVerdict {
    pub outcome: Outcome,
    pub origin: Option<String>,
    /// `None` where the server had no bundle.
    pub service: Option<String>,
    pub category: Option<String>,
    /// Joined by commas.
    pub reasons: Option<String>,
    pub rule: Option<String>,
    /// A rule with `mode = "observe"` of its own that would have rejected the request.
    pub observed: Option<String>,
    pub status: Option<u16>,
    pub is_mention: bool,
    pub is_rejected: bool,
}

impl LoggedVerdict {
    /// `text` gives the text of a field by its name. `None` if the fields are no verdict.
    pub fn read(is_mention: bool, status: Option<u16>, mut text: impl FnMut(Field) -> Option<String>) -> Option<Self> {
        let outcomes =
            [Outcome::Confirmed, Outcome::Refuted, Outcome::Unconfirmed, Outcome::Indeterminate, Outcome::NoClaim];
        let outcome = text(Field::Outcome)?;
        let outcome = outcomes.into_iter().find(|known| known.as_str() == outcome)?;
        let texts = [Field::Origin, Field::Service, Field::Category, Field::Reasons, Field::Rule, Field::Observed]
            .map(&mut text);
        if texts.iter().flatten().any(|text| text.len() > MAX_FIELD_LENGTH) {
            return None;
        }
        let [origin, service, category, reasons, rule, observed] = texts;
        let is_rejected = text(Field::Action).is_some_and(|action| action == "reject");
        Some(Self { outcome, origin, service, category, reasons, rule, observed, status, is_mention, is_rejected })
    }
}

/// The verdict's fields that hold text, in the order of [`KEYS`].
#[derive(Clone, Copy)]
pub enum Field {
    Outcome,
    Origin,
    Service,
    Category,
    Reasons,
    Rule,
    Observed,
    Action,
}

pub const KEYS: [&str; 8] = ["outcome", "origin", "service", "category", "reasons", "rule", "observed", "action"];
