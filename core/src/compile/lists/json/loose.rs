//! JSON of any other shape: addresses in arrays, and in the fields of records.
//!
//! An error response often repeats the client's own address. So the root's own fields and everything under `error` are
//! never entries, and a body that looks like an error response is refused.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use super::events::{Event, Value};
use super::record::Record;
use crate::compile::diagnostic::Located;
use crate::compile::lists::entries::Mark;
use crate::compile::lists::labels::LabelKind;
use crate::compile::lists::notation::{may_be_range, resembles_address};
use crate::compile::lists::words::{ACTIVE, FAILURE, LABEL, MAYBE_ADDRESS, NEUTRAL, RETIRED, is_one_of};
use crate::compile::lists::{Entries, codes};

const ERROR_KEYS: &str = "error errors";
const MESSAGE_KEYS: &str = "error errors message msg reason detail";

#[derive(Default)]
pub(super) struct Reader {
    /// The objects and arrays that are open. `serde_json` bounds their number.
    open: Vec<Container>,
    /// The field in which the root reports a failure.
    failure: Option<Range<usize>>,
    has_message: bool,
    /// Whether any entry stands within an array.
    has_array: bool,
}

#[derive(Default)]
struct Container {
    is_array: bool,
    is_ignored: bool,
    key: String,
    span: Range<usize>,
    start: Mark,

    // Of an object:
    record: Record,
    labels: Vec<Located<String>>,
    /// The field that marks its addresses as not in use.
    retired: Option<Range<usize>>,

    // Of an array:
    /// Its first addresses: enough to tell a pair.
    first_items: Vec<String>,
    /// The first item that is not an address. It is an error only if the array also has addresses.
    other_item: Option<Range<usize>>,
}

impl Reader {
    pub(super) fn take(&mut self, event: &Event<'_>, entries: &mut Entries<'_, '_>) {
        if matches!(event.value, Value::Null | Value::String("")) {
            return;
        }
        self.has_message |= event.has_key(MESSAGE_KEYS);
        match (event.value, self.open.last_mut()) {
            (Value::Object | Value::Array, parent) => {
                let is_ignored = parent.is_some_and(|parent| parent.is_ignored) || event.has_key(ERROR_KEYS);
                self.open.push(Container {
                    is_array: event.value == Value::Array,
                    is_ignored,
                    key: event.key.into(),
                    span: event.span.clone(),
                    start: entries.mark(),
                    ..Container::default()
                });
            }
            (Value::End, _) => self.close(entries),
            (_, Some(Container { is_ignored: true, .. }) | None) => {}
            (_, Some(array @ Container { is_array: true, .. })) => array.item(event, entries),
            (_, Some(object)) if event.depth > 1 => object.field(event),
            _ if reports_failure(event) => self.failure = Some(event.span.clone()),
            _ => {}
        }
    }

    fn close(&mut self, entries: &mut Entries<'_, '_>) {
        let Some(closed) = self.open.pop() else { return };
        let Container { start, ref key, ref span, .. } = closed;
        let is_tuple = self.open.last().is_some_and(|parent| parent.is_array) || is_one_of(key, MAYBE_ADDRESS);
        if is_tuple && may_be_range(closed.first_items.iter().map(String::as_str)) {
            entries.refuse_pair(span);
        } else if let Some(other) = closed.other_item.as_ref().filter(|_| !closed.first_items.is_empty()) {
            entries.refuse(other, "this array mixes prefixes with an item that is not a prefix");
        }
        closed.record.close(entries);
        if start == entries.mark() {
            return;
        }
        self.has_array |= closed.is_array;
        if is_one_of(key, RETIRED) {
            entries.divide(span);
            entries.retire(start, span);
        } else if let Some(field) = &closed.retired {
            entries.retire(start, field);
        }
        for label in &closed.labels {
            entries.label(start, &label.value, &label.span, LabelKind::Group);
        }
        entries.label(start, key, span, if is_one_of(key, NEUTRAL) { LabelKind::Neutral } else { LabelKind::Group });
        if self.open.is_empty() {
            self.refuse_message(start, span, entries);
        }
    }

    fn refuse_message(&self, start: Mark, root: &Range<usize>, entries: &mut Entries<'_, '_>) {
        if let Some(span) = &self.failure {
            entries.report.add(
                codes::UNREADABLE,
                span,
                "this is an error response, not a list: it reports a failure here",
            );
        } else if entries.is_one_address(start) && (self.has_message || !self.has_array) {
            entries.report.add(codes::UNREADABLE, root, "this is a message that holds one address, not a list");
        }
    }
}

impl Container {
    fn item(&mut self, event: &Event<'_>, entries: &mut Entries<'_, '_>) {
        match event.value {
            Value::String(text) if resembles_address(text) => {
                self.first_items.extend((self.first_items.len() < 3).then(|| text.into()));
                entries.add(text, &event.span);
            }
            _ => _ = self.other_item.get_or_insert_with(|| event.span.clone()),
        }
    }

    fn field(&mut self, event: &Event<'_>) {
        let span = event.span.clone();
        match event.value {
            Value::Boolean(is_set) if event.has_key(if is_set { RETIRED } else { ACTIVE }) => self.retired = Some(span),
            Value::String(label) if event.has_key(LABEL) && is_one_of(label, RETIRED) => self.retired = Some(span),
            Value::String(label) if event.has_key(LABEL) => self.labels.push(Located { value: label.into(), span }),
            _ => self.record.take(event),
        }
    }
}

/// Whether a field of the root says that the request failed.
fn reports_failure(event: &Event<'_>) -> bool {
    match event.value {
        Value::String(_) | Value::Boolean(true) if event.has_key("error") => true,
        Value::Boolean(false) => event.has_key("success ok"),
        Value::Number(Some(400..600)) => event.has_key("status status_code code"),
        Value::String(status) => event.has_key("status result code") && is_one_of(status, FAILURE),
        _ => false,
    }
}
