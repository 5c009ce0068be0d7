//! JAFAR (draft-illyes-webbotauth-jafar-01), the JSON that Google began. Unknown fields are ignored.

use alloc::{string::String, vec::Vec};
use core::ops::Range;

use super::events::{Event, Value};
use crate::compile::diagnostic::Located;
use crate::compile::lists::labels::LabelKind;
use crate::compile::lists::{Entries, codes};

/// Depths: the root holds the array, which holds the entries, which hold the fields.
const ARRAY: usize = 1;
const ENTRY: usize = 2;
const FIELD: usize = 3;
const LABEL: usize = 4;

/// The draft's key, and the second array that AWS-style lists have.
const ARRAY_KEYS: &str = "prefixes ipv6_prefixes";
const PREFIX_KEYS: &str = "ipv4Prefix ipv6Prefix";
const OTHER_SPELLINGS: &str = "ip_prefix ip_address";
const LABEL_KEYS: &str = "services service";

/// Tells JAFAR from other JSON.
#[derive(Default)]
pub(super) struct Detector {
    in_array: bool,
    has_array: bool,
    has_entries: bool,
    has_prefix_key: bool,
}

impl Detector {
    pub(super) fn note(&mut self, event: &Event<'_>) {
        match event.depth {
            ARRAY => {
                self.in_array = event.value == Value::Array && event.has_key(ARRAY_KEYS);
                self.has_array |= self.in_array && event.has_key("prefixes");
            }
            ENTRY => self.has_entries |= self.in_array,
            FIELD => {
                self.has_prefix_key |= self.in_array && (event.has_key(PREFIX_KEYS) || event.has_key(OTHER_SPELLINGS));
            }
            _ => {}
        }
    }

    /// An empty `prefixes` counts as JAFAR, so that other fields are not mistaken for the missing entries.
    pub(super) fn is_jafar(&self) -> bool {
        self.has_array && (self.has_prefix_key || !self.has_entries)
    }
}

#[derive(Default)]
pub(super) struct Reader {
    in_array: bool,
    in_labels: bool,
    /// The fields of the current entry so far. At most two of a kind are kept, because a second one already makes JAFAR
    /// ignore the entry.
    fields: Vec<Field>,
    fields_spelt_otherwise: Vec<Field>,
    labels: Vec<Located<String>>,
}

struct Field {
    /// `None` if it is no string.
    text: Option<String>,
    span: Range<usize>,
}

impl Reader {
    pub(super) fn take(&mut self, event: &Event<'_>, entries: &mut Entries<'_, '_>) {
        match (event.depth, event.value) {
            (ARRAY, value) => self.in_array = value == Value::Array && event.has_key(ARRAY_KEYS),
            _ if !self.in_array => {}
            (ENTRY, Value::Object) => {}
            (ENTRY, Value::End) => self.close_entry(entries),
            (ENTRY, Value::String(text)) => entries.add(text, &event.span),
            (ENTRY, _) => entries.refuse(&event.span, format_args!("the entry after this point is not a JSON object")),
            (FIELD, _) => self.field(event),
            (LABEL, Value::String(label)) if self.in_labels => self.label(label, event),
            _ => {}
        }
    }

    fn field(&mut self, event: &Event<'_>) {
        self.in_labels = event.value == Value::Array && event.has_key(LABEL_KEYS);
        let text = match event.value {
            Value::End | Value::Null => return,
            Value::String(label) if event.has_key(LABEL_KEYS) => return self.label(label, event),
            Value::String(text) => Some(text),
            _ => None,
        };
        let fields = if event.has_key(PREFIX_KEYS) {
            &mut self.fields
        } else if event.has_key(OTHER_SPELLINGS) {
            &mut self.fields_spelt_otherwise
        } else {
            return;
        };
        // Some programs write the family that an entry lacks as an empty string.
        fields.retain(|field| field.text.as_deref() != Some(""));
        if fields.is_empty() || fields.len() == 1 && text != Some("") {
            fields.push(Field { text: text.map(String::from), span: event.span.clone() });
        }
    }

    fn label(&mut self, label: &str, event: &Event<'_>) {
        if !label.is_empty() {
            self.labels.push(Located { value: label.into(), span: event.span.clone() });
        }
    }

    fn close_entry(&mut self, entries: &mut Entries<'_, '_>) {
        let fields = if self.fields.is_empty() { &self.fields_spelt_otherwise } else { &self.fields };
        let mark = entries.mark();
        match fields.as_slice() {
            [] => {}
            [Field { text: Some(text), span }] => entries.add(text, span),
            [Field { text: None, span }] => {
                entries.refuse(span, format_args!("this key takes one prefix, as a string"))
            }
            [.., second] => {
                entries.report.add(codes::SKIPPED, &second.span, "this entry has two prefixes, so JAFAR ignores it");
            }
        }
        for label in self.labels.drain(..) {
            entries.label(mark, &label.value, &label.span, LabelKind::JafarService);
        }
        self.fields.clear();
        self.fields_spelt_otherwise.clear();
    }
}
