//! Structured fields (RFC 9651). `sfparse` reads them, and each value is kept in its one serialisation,
//! which is what a signature covers.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};
use core::ops::Range;

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use sfparse::{Parser, Value};

use super::work::{Work, spend};

const TRUE: &str = "?1";

/// Section 4.2.7 asks parsers to accept missing padding, and padding bits that are not zero.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub(super) type Dictionary = Names<Member>;

/// Values by name, in the order in which the names first came. A client chooses the names, so the index is a tree.
pub(super) struct Names<T> {
    entries: Vec<(String, T)>,
    indexes: BTreeMap<String, usize>,
}

impl<T> Names<T> {
    fn new() -> Self {
        Self { entries: Vec::new(), indexes: BTreeMap::new() }
    }

    /// A name that comes again keeps its position and takes the later value (Section 4.2.2).
    fn insert(&mut self, name: String, value: T) {
        let index = *self.indexes.entry(name.clone()).or_insert(self.entries.len());
        match self.entries.get_mut(index) {
            Some(entry) => entry.1 = value,
            None => self.entries.push((name, value)),
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<&T> {
        self.entries.get(*self.indexes.get(name)?).map(|(_, value)| value)
    }

    pub(super) fn iter(&self) -> core::slice::Iter<'_, (String, T)> {
        self.entries.iter()
    }
}

/// A dictionary's value: an item or an inner list.
pub(super) struct Member {
    pub(super) item: Item,
    /// Of an inner list.
    pub(super) items: Option<Vec<Item>>,
}

/// A value and its parameters, all serialised.
pub(super) struct Item {
    pub(super) value: String,
    pub(super) parameters: Names<String>,
}

pub(super) fn dictionary(text: &str) -> Option<Dictionary> {
    let mut reader = Reader::new(text);
    let mut members = Names::new();
    while let Some((name, value)) = reader.parser.parse_dict().ok()? {
        let name = name.into();
        members.insert(name, reader.member(value)?);
    }
    Some(members)
}

pub(super) fn item(text: &str) -> Option<Item> {
    let mut reader = Reader::new(text);
    let value = reader.parser.parse_item().ok()??;
    let item = reader.item(value)?;
    reader.parser.parse_item().ok()?.is_none().then_some(item)
}

impl Item {
    /// The parameter of that name, if it is a string. Its escapes stay.
    pub(super) fn string(&self, parameter: &str) -> Option<&str> {
        unquoted(self.parameters.get(parameter)?)
    }

    /// The parameter of that name, if it is an integer.
    pub(super) fn integer(&self, parameter: &str) -> Option<i64> {
        self.parameters.get(parameter)?.parse().ok()
    }

    /// The value, if it is a string. Its escapes stay.
    pub(super) fn text(&self) -> Option<&str> {
        unquoted(&self.value)
    }

    /// The value, if it is a byte sequence.
    pub(super) fn bytes(&self) -> Option<Vec<u8>> {
        BASE64.decode(self.value.strip_prefix(':')?.strip_suffix(':')?).ok()
    }

    pub(super) fn write(&self, text: &mut String) {
        text.push_str(&self.value);
        for (name, value) in self.parameters.iter() {
            text.push(';');
            text.push_str(name);
            if value != TRUE {
                text.push('=');
                text.push_str(value);
            }
        }
    }
}

fn unquoted(value: &str) -> Option<&str> {
    value.strip_prefix('"')?.strip_suffix('"')
}

struct Reader<'a> {
    text: &'a str,
    parser: Parser<'a>,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str) -> Self {
        spend(Work::Step, text.len());
        Self { text, parser: Parser::new(text.as_bytes()) }
    }

    fn member(&mut self, value: Value) -> Option<Member> {
        if !matches!(value, Value::InnerList) {
            return Some(Member { item: self.item(value)?, items: None });
        }
        let mut items = Vec::new();
        let mut text = String::from("(");
        while let Some(value) = self.parser.parse_inner_list().ok()? {
            if !items.is_empty() {
                text.push(' ');
            }
            let item = self.item(value)?;
            item.write(&mut text);
            items.push(item);
        }
        text.push(')');
        Some(Member { item: self.with_parameters(text)?, items: Some(items) })
    }

    fn item(&mut self, value: Value) -> Option<Item> {
        self.with_parameters(self.serialise(value)?)
    }

    fn with_parameters(&mut self, value: String) -> Option<Item> {
        let mut parameters = Names::new();
        while let Some((name, value)) = self.parser.parse_param().ok()? {
            let name = name.into();
            parameters.insert(name, self.serialise(value)?);
        }
        Some(Item { value, parameters })
    }

    /// Section 4.1.3.1.
    fn serialise(&self, value: Value) -> Option<String> {
        let sent = |range: Range<usize>| self.text.get(range);
        let mut text = String::new();
        match value {
            Value::InnerList => return None,
            // A string has one spelling only. The range leaves out its quotes.
            Value::String { range, .. } => text.push_str(sent(range.start.checked_sub(1)?..range.end + 1)?),
            Value::Token(range) => text.push_str(sent(range)?),
            Value::Bool(value) => text.push_str(if value { TRUE } else { "?0" }),
            Value::Integer(number) => push_fraction(&mut text, number, 1),
            Value::Decimal { numer, denom } => push_fraction(&mut text, numer, denom.unsigned_abs()),
            Value::Date(seconds) => {
                text.push('@');
                push_fraction(&mut text, seconds, 1);
            }
            Value::ByteSeq(range) => {
                text.push(':');
                BASE64.encode_string(BASE64.decode(sent(range)?).ok()?, &mut text);
                text.push(':');
            }
            Value::DispString(range) => push_display_string(&mut text, sent(range)?)?,
        }
        Some(text)
    }
}

/// An integer if the denominator is 1, and else a decimal. It is a power of ten up to 1000.
fn push_fraction(text: &mut String, numerator: i64, denominator: u64) {
    let (size, denominator) = (numerator.unsigned_abs(), denominator.max(1));
    text.push_str(&format!("{}{}", if numerator < 0 { "-" } else { "" }, size / denominator));
    if denominator > 1 {
        let thousandths = format!("{:03}", size % denominator * 1000 / denominator);
        let fraction = thousandths.trim_end_matches('0');
        text.extend([".", if fraction.is_empty() { "0" } else { fraction }]);
    }
}

/// Section 4.1.11: only what must be escaped is.
fn push_display_string(text: &mut String, mut sent: &str) -> Option<()> {
    text.push_str("%\"");
    while let Some(&first) = sent.as_bytes().first() {
        let (byte, length) =
            if first == b'%' { (u8::from_str_radix(sent.get(1..3)?, 16).ok()?, 3) } else { (first, 1) };
        match byte {
            b' '..=b'~' if byte != b'%' && byte != b'"' => text.push(char::from(byte)),
            _ => text.push_str(sent.get(..length)?),
        }
        sent = sent.get(length..)?;
    }
    text.push('"');
    Some(())
}
