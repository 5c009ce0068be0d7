//! JSON as a stream of values, each with its key, depth and span.

use alloc::string::String;
use core::fmt;
use core::ops::Range;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::compile::lists::words::is_one_of;

pub(super) struct Event<'e> {
    /// The root is at depth zero.
    pub(super) depth: usize,
    /// Empty in an array and at the root.
    pub(super) key: &'e str,
    pub(super) value: Value<'e>,
    /// The span of a string. Any other value gets the span of the string before it, which is usually its key.
    pub(super) span: Range<usize>,
}

impl Event<'_> {
    pub(super) fn has_key(&self, keys: &str) -> bool {
        !self.key.is_empty() && is_one_of(self.key, keys)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Value<'e> {
    Object,
    Array,
    /// Closes the object or array of this depth.
    End,
    /// Without the white space around it.
    String(&'e str),
    /// With its value, if that is whole and not negative.
    Number(Option<u64>),
    Boolean(bool),
    Null,
}

/// Maps an offset in the text to an offset in the input.
pub(crate) type OffsetMap<'p> = &'p dyn Fn(usize) -> usize;

/// Sends each value to the sink.
pub(super) fn walk(text: &str, input_offset: OffsetMap<'_>, sink: &mut dyn FnMut(Event<'_>)) -> serde_json::Result<()> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let mut walk = Walk { text: text.as_bytes(), input_offset, last_string: 0..0, sink };
    Node { walk: &mut walk, depth: 0, key: "" }.deserialize(&mut deserializer)?;
    deserializer.end()
}

struct Walk<'w> {
    text: &'w [u8],
    input_offset: OffsetMap<'w>,
    last_string: Range<usize>,
    sink: &'w mut dyn FnMut(Event<'_>),
}

impl Walk<'_> {
    /// Finds the next string's span, which `serde_json` does not give. This works because it yields every string in
    /// order, and quotes occur only in strings.
    fn locate_next_string(&mut self) {
        let mut bytes = self.text.iter().enumerate().skip(self.last_string.end);
        let Some((open, _)) = bytes.find(|&(_, &byte)| byte == b'"') else { return };
        while let Some((at, &byte)) = bytes.next() {
            match byte {
                b'"' => return self.last_string = open..at + 1,
                b'\\' => _ = bytes.next(),
                _ => {}
            }
        }
    }
}

struct Node<'n, 'w> {
    walk: &'n mut Walk<'w>,
    depth: usize,
    key: &'n str,
}

impl Node<'_, '_> {
    fn send<E>(&mut self, value: Value<'_>) -> Result<(), E> {
        let Walk { input_offset, last_string, sink, .. } = self.walk;
        let span = input_offset(last_string.start)..input_offset(last_string.end);
        sink(Event { depth: self.depth, key: self.key, value, span });
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Node<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Node<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E: Error>(mut self) -> Result<(), E> {
        self.send(Value::Null)
    }

    fn visit_bool<E: Error>(mut self, value: bool) -> Result<(), E> {
        self.send(Value::Boolean(value))
    }

    fn visit_i64<E: Error>(mut self, _: i64) -> Result<(), E> {
        self.send(Value::Number(None))
    }

    fn visit_u64<E: Error>(mut self, value: u64) -> Result<(), E> {
        self.send(Value::Number(Some(value)))
    }

    fn visit_f64<E: Error>(mut self, value: f64) -> Result<(), E> {
        self.send(Value::Number(Some(value as u64).filter(|&whole| whole as f64 == value)))
    }

    fn visit_str<E: Error>(mut self, text: &str) -> Result<(), E> {
        self.walk.locate_next_string();
        self.send(Value::String(text.trim()))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        self.send(Value::Array)?;
        while items.next_element_seed(Node { walk: self.walk, depth: self.depth + 1, key: "" })?.is_some() {}
        self.send(Value::End)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        self.send(Value::Object)?;
        while let Some(key) = members.next_key::<String>()? {
            self.walk.locate_next_string();
            members.next_value_seed(Node { walk: self.walk, depth: self.depth + 1, key: &key })?;
        }
        self.send(Value::End)
    }
}
