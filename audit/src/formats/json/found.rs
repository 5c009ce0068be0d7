//! The keys that are wanted of a JSON object, and the values that a line has for them.

use std::borrow::Cow;
use std::mem;

use foldhash::HashMap;

/// More than all known layouts and the user's fields have together.
const MAX_PATHS: usize = 160;

#[derive(Debug, PartialEq)]
pub enum Value<'a> {
    /// A string, or an array of them joined by commas, as repeated headers are.
    Text(Cow<'a, str>),
    /// An array of numbers, as journald writes text that has control codes.
    Bytes(Vec<u8>),
    Number(f64),
    Flag(bool),
    Other,
}

/// The keys that are wanted of one object.
#[derive(Default)]
pub struct Node {
    /// The number of the path that ends here.
    end: Option<usize>,
    children: HashMap<Box<[u8]>, Node>,
    /// A bit for each child, by the length and the first byte of its key. It rules most keys out without hashing.
    sieve: [u64; 32],
}

impl Node {
    /// At each level, a dot leads into an object, or all the rest is one key with dots in it.
    pub fn insert(&mut self, path: &str, number: usize) {
        debug_assert!(number < MAX_PATHS);
        self.child(path).end = Some(number);
        if let Some((key, rest)) = path.split_once('.') {
            self.child(key).insert(rest, number);
        }
    }

    #[inline]
    pub fn get(&self, key: &[u8]) -> Option<&Self> {
        let (word, bit) = sieve_bit(key);
        if self.sieve[word] & bit == 0 { None } else { self.children.get(key) }
    }

    fn child(&mut self, key: &str) -> &mut Self {
        let (word, bit) = sieve_bit(key.as_bytes());
        self.sieve[word] |= bit;
        self.children.entry(key.as_bytes().into()).or_default()
    }
}

#[inline]
fn sieve_bit(key: &[u8]) -> (usize, u64) {
    (key.len() % 32, 1 << (key.first().unwrap_or(&0) % 64))
}

/// The values of one line.
#[derive(Debug, PartialEq)]
pub struct Found<'a> {
    /// By the number of a path: one more than its value's index, or zero if the line lacks it.
    slots: [u8; MAX_PATHS],
    values: Vec<Value<'a>>,
}

impl<'a> Found<'a> {
    pub fn new() -> Self {
        Self { slots: [0; MAX_PATHS], values: Vec::with_capacity(16) }
    }

    /// Of a key that is repeated, the first counts: a client's text can only come later.
    #[inline]
    pub fn add(&mut self, node: &Node, value: Value<'a>) {
        if let Some(slot @ 0) = node.end.and_then(|number| self.slots.get_mut(number)) {
            self.values.push(value);
            *slot = self.values.len() as u8;
        }
    }

    #[inline]
    pub fn has(&self, paths: &[usize]) -> bool {
        self.index(paths).is_some()
    }

    /// The value of the first of some paths that the line has.
    #[inline]
    pub fn take(&mut self, paths: &[usize]) -> Option<Value<'a>> {
        self.index(paths).map(|index| mem::replace(&mut self.values[index], Value::Other))
    }

    #[inline]
    fn index(&self, paths: &[usize]) -> Option<usize> {
        paths.iter().find_map(|&path| usize::from(*self.slots.get(path)?).checked_sub(1))
    }
}
