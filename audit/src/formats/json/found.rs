//! The keys that are wanted of a JSON object, and the values that a line has for them.

use std::borrow::Cow;

/// More than all known layouts and the user's fields have together.
const MAX_PATHS: usize = 160;

/// As many values as a line of a known layout has.
const MAX_PLAIN: usize = 16;

#[derive(Clone, Debug, PartialEq)]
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
pub struct Node {
    /// The number of the path that ends here.
    end: Option<usize>,
    children: Vec<Child>,
    /// By the slot of a key: the index of the latest child with that slot. A line has some 30 keys, and this
    /// is cheaper than hashing each.
    slots: [Option<u8>; 256],
}

struct Child {
    key: Box<[u8]>,
    ends: Ends,
    /// The index of the child before it with the same slot.
    next: Option<u8>,
    node: Node,
}

/// A key's length, and its first and last bytes. That is all of a key of up to 16 bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Ends(usize, u64, u64);

impl Ends {
    #[inline(always)]
    fn of(key: &[u8]) -> Self {
        if let Some((&first, &last)) = key.first_chunk().zip(key.last_chunk()) {
            Self(key.len(), u64::from_ne_bytes(first), u64::from_ne_bytes(last))
        } else if let Some((&first, &last)) = key.first_chunk().zip(key.last_chunk()) {
            Self(key.len(), u32::from_ne_bytes(first).into(), u32::from_ne_bytes(last).into())
        } else {
            Self(key.len(), key.iter().fold(0, |bytes, &byte| bytes << 8 | u64::from(byte)), 0)
        }
    }
}

#[inline(always)]
fn slot(key: &[u8]) -> usize {
    (key.len() * 29 + key.first().map_or(0, |&byte| byte.into())) % 256
}

impl Node {
    pub const EMPTY: Self = Self { end: None, children: Vec::new(), slots: [None; 256] };

    /// At each level, a dot leads into an object, or all the rest is one key with dots in it.
    pub fn insert(&mut self, path: &str, number: usize) {
        debug_assert!(number < MAX_PATHS);
        self.child(path.as_bytes()).end = Some(number);
        if let Some((key, rest)) = path.split_once('.') {
            self.child(key.as_bytes()).insert(rest, number);
        }
    }

    #[inline(always)]
    pub fn get(&self, key: &[u8]) -> Option<&Self> {
        let mut child = &self.children[usize::from(self.slots[slot(key)]?)];
        let ends = Ends::of(key);
        while child.ends != ends || (key.len() > 16 && *child.key != *key) {
            child = &self.children[usize::from(child.next?)];
        }
        Some(&child.node)
    }

    fn child(&mut self, key: &[u8]) -> &mut Self {
        let index = self.children.iter().position(|child| *child.key == *key).unwrap_or_else(|| {
            let next = self.slots[slot(key)].replace(self.children.len() as u8);
            self.children.push(Child { key: key.into(), ends: Ends::of(key), next, node: Self::EMPTY });
            self.children.len() - 1
        });
        &mut self.children[index].node
    }
}

/// The values of one line.
pub struct Found<'a> {
    /// By the number of a path: one more than its value's index, or zero if the line lacks it. The indexes of `others`
    /// follow those of `plain`.
    slots: [u8; MAX_PATHS],
    /// Most lines need only these, which cost no allocation.
    plain: [Plain<'a>; MAX_PLAIN],
    plain_count: usize,
    others: Vec<Value<'a>>,
}

/// A value that owns nothing.
#[derive(Clone, Copy)]
pub enum Plain<'a> {
    Text(&'a str),
    Number(f64),
}

impl<'a> From<Plain<'a>> for Value<'a> {
    #[inline(always)]
    fn from(plain: Plain<'a>) -> Self {
        match plain {
            Plain::Text(text) => Self::Text(text.into()),
            Plain::Number(number) => Self::Number(number),
        }
    }
}

impl<'a> Found<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { slots: [0; MAX_PATHS], plain: [Plain::Number(0.0); MAX_PLAIN], plain_count: 0, others: Vec::new() }
    }

    /// If a key is repeated, the first value counts, because text injected by a client can only come later.
    pub fn add(&mut self, node: &Node, value: Value<'a>) {
        if let Some(slot @ 0) = node.end.and_then(|number| self.slots.get_mut(number)) {
            self.others.push(value);
            *slot = (MAX_PLAIN + self.others.len()) as u8;
        }
    }

    #[inline(always)]
    pub fn add_plain(&mut self, node: &Node, value: Plain<'a>) {
        let Some(free) = self.plain.get_mut(self.plain_count) else { return self.add(node, value.into()) };
        if let Some(slot @ 0) = node.end.and_then(|number| self.slots.get_mut(number)) {
            *free = value;
            self.plain_count += 1;
            *slot = self.plain_count as u8;
        }
    }

    #[inline(always)]
    pub fn has(&self, paths: &[usize]) -> bool {
        self.index(paths).is_some()
    }

    /// The value of the first of some paths that the line has.
    #[inline(always)]
    pub fn get(&self, paths: &[usize]) -> Option<Value<'a>> {
        let index = self.index(paths)?;
        Some(self.plain.get(index).map_or_else(|| self.others[index - MAX_PLAIN].clone(), |&plain| plain.into()))
    }

    #[inline(always)]
    fn index(&self, paths: &[usize]) -> Option<usize> {
        paths.iter().find_map(|&path| usize::from(*self.slots.get(path)?).checked_sub(1))
    }
}
