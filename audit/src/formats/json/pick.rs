//! Takes a few values out of a JSON object, and builds nothing of the rest.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::compact;
use super::found::{Found, Node, Value};

pub struct Picker {
    root: Node,
}

impl Picker {
    /// The paths are all different.
    pub fn new<'p>(paths: impl Iterator<Item = &'p str>) -> Self {
        let mut picker = Self { root: Node::EMPTY };
        for (number, path) in paths.enumerate() {
            picker.root.insert(path, number);
        }
        picker
    }

    /// `found` starts empty.
    #[inline]
    pub fn pick<'a>(&self, object: &'a str, found: &mut Found<'a>) -> serde_json::Result<()> {
        if compact::pick(&self.root, object, found).is_none() {
            *found = self.pick_with_serde(object)?;
        }
        Ok(())
    }

    fn pick_with_serde<'a>(&self, object: &'a str) -> serde_json::Result<Found<'a>> {
        let mut found = Found::new();
        let mut json = serde_json::Deserializer::from_str(object);
        Pick { node: &self.root, found: &mut found }.deserialize(&mut json)?;
        json.end().map(|()| found)
    }
}

/// Reads one value, and stores what is wanted from inside it.
struct Pick<'p, 'a> {
    node: &'p Node,
    found: &'p mut Found<'a>,
}

/// A string that is copied only if it has escapes.
#[derive(serde::Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> DeserializeSeed<'a> for Pick<'_, 'a> {
    type Value = Value<'a>;

    fn deserialize<D: Deserializer<'a>>(self, json: D) -> Result<Value<'a>, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Pick<'_, 'a> {
    type Value = Value<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Value<'a>, A::Error> {
        while let Some(Text(key)) = object.next_key()? {
            let Some(node) = self.node.get(key.as_bytes()) else {
                object.next_value::<IgnoredAny>()?;
                continue;
            };
            let value = object.next_value_seed(Pick { node, found: self.found })?;
            self.found.add(node, value);
        }
        Ok(Value::Other)
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut array: A) -> Result<Value<'a>, A::Error> {
        let (mut joined, nothing) = (Value::Other, Node::EMPTY);
        while let Some(element) = array.next_element_seed(Pick { node: &nothing, found: self.found })? {
            match (&mut joined, element) {
                (Value::Text(joined), Value::Text(next)) => joined.to_mut().extend([",", &next]),
                (_, first @ Value::Text(_)) => joined = first,
                (Value::Bytes(bytes), Value::Number(byte)) => bytes.push(byte as u8),
                (Value::Other, Value::Number(byte)) => joined = Value::Bytes(vec![byte as u8]),
                _ => {}
            }
        }
        Ok(joined)
    }

    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Value<'a>, E> {
        Ok(Value::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value<'a>, E> {
        Ok(Value::Text(text.to_owned().into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value<'a>, E> {
        Ok(Value::Number(number))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value<'a>, E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value<'a>, E> {
        Ok(Value::Number(number as f64))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value<'a>, E> {
        Ok(Value::Flag(flag))
    }

    fn visit_unit<E>(self) -> Result<Value<'a>, E> {
        Ok(Value::Other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::tests::damaged;

    #[test]
    fn the_short_cut_agrees_with_serde() {
        let picker = Picker::new(["ts", "ok", "request.ip", "request.headers.User-Agent", "size", "none"].into_iter());
        let usual = r#"{"level":"info","ts":1796119200.5,"ok":true,"request":{"ip":"192.0.2.1","port":-10,"headers":
            {"Accept":["*/*","a long value that fills more than one window"],"User-Agent":["Bot/1 \"é\u0041\""]},
            "tls":{}},"list":[[],{"size":1},null],"size": 120, "size":7,"none":[],"etag":"\"a\\"}"#;
        let usual: String = usual.lines().map(str::trim).collect();
        let (mut random, mut taken) = (fastrand::Rng::with_seed(7), 0);
        for _ in 0..20_000 {
            let line = String::from_utf8_lossy(&damaged(&usual, &mut random)).into_owned();
            let mut found = Found::new();
            if compact::pick(&picker.root, &line, &mut found).is_some() {
                let full = picker.pick_with_serde(&line).unwrap();
                (0..6).for_each(|path| assert_eq!(found.get(&[path]), full.get(&[path]), "{line}"));
                taken += 1;
            }
        }
        assert!(taken > 1000);
    }
}
