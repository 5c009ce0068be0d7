//! Limits on nesting, checked before `toml` builds anything.
//!
//! `toml` limits brackets and dotted keys separately. Combined, they can nest thousands deep, and dropping such a tree
//! overflows the stack of a wasm instance.

use alloc::{collections::BTreeMap, vec::Vec};
use core::ops::Range;

use toml_parser::decoder::Encoding;
use toml_parser::lexer::TokenKind;
use toml_parser::parser::{EventReceiver, parse_document};
use toml_parser::{ErrorSink, Source, Span};

/// Arrays and tables inside one another. A document's own keys need three.
pub(super) const MAX_DEPTH: usize = 64;

/// More than the densest list of services can reach within the size limit.
pub(super) const MAX_TABLES: usize = 50_000;

pub(super) enum Excess {
    Depth(Range<usize>),
    Tables(Range<usize>),
}

/// A quick check that lets nearly every file skip `measure`. It assumes that every dot and bracket opens a table.
///
/// Broken text can nest brackets deeper than they are counted here. `toml` limits those, and the few dots add little.
pub(super) fn is_plainly_within_bounds(text: &str) -> bool {
    /// What an array of tables adds to the depth of its keys.
    const HEADER: usize = 2;
    let (mut dots, mut brackets, mut open, mut deepest) = (0, 0, 0usize, 0);
    for token in Source::new(text).lex() {
        match token.kind() {
            TokenKind::Dot => dots += 1,
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                (brackets, open) = (brackets + 1, open + 1);
                deepest = deepest.max(open);
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => open = open.saturating_sub(1),
            _ => {}
        }
    }
    HEADER + dots + deepest <= MAX_DEPTH && dots + brackets <= MAX_TABLES
}

/// Finds the first place where the text passes a bound.
pub(super) fn measure(text: &str) -> Result<(), Excess> {
    let mut counter = DepthCounter { text, ..DepthCounter::default() };
    parse_document(&Source::new(text).lex().into_vec(), &mut counter, &mut ());
    counter.excess.map_or(Ok(()), Err)
}

/// A table or an array. The root is table zero.
#[derive(Clone, Copy, Default)]
struct Container {
    table: usize,
    depth: usize,
}

/// Follows the parser's events, as the builder of the tree will.
#[derive(Default)]
struct DepthCounter<'t> {
    text: &'t str,
    /// The table of the last header.
    section: Container,
    /// The brackets that are open.
    open: Vec<Container>,
    /// The table that the dots of the current key have led to.
    dotted: Option<Container>,
    key: &'t str,
    /// The tables that keys have made, by their parent and name, so that each counts once.
    named: BTreeMap<(usize, &'t str), usize>,
    tables: usize,
    excess: Option<Excess>,
}

impl DepthCounter<'_> {
    fn take_parent(&mut self) -> Container {
        self.dotted.take().or(self.open.last().copied()).unwrap_or(self.section)
    }

    fn new_table(&mut self) -> usize {
        self.tables += 1;
        self.tables
    }

    /// The table that the last key names.
    fn named_table(&mut self, span: Span) -> Container {
        let parent = self.take_parent();
        let mut table = self.named.get(&(parent.table, self.key)).copied();
        if table.is_none() && self.excess.is_none() {
            let new = self.new_table();
            self.named.insert((parent.table, self.key), new);
            table = Some(new);
        }
        self.checked(Container { table: table.unwrap_or(0), depth: parent.depth + 1 }, span)
    }

    fn open_bracket(&mut self, table: usize, span: Span) -> bool {
        let depth = self.take_parent().depth + 1;
        let container = self.checked(Container { table, depth }, span);
        self.open.push(container);
        self.excess.is_none()
    }

    fn checked(&mut self, container: Container, span: Span) -> Container {
        if container.depth > MAX_DEPTH {
            self.excess.get_or_insert(Excess::Depth(span.start()..span.end()));
        } else if self.tables > MAX_TABLES {
            self.excess.get_or_insert(Excess::Tables(span.start()..span.end()));
        }
        container
    }
}

impl EventReceiver for DepthCounter<'_> {
    fn std_table_open(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.dotted = Some(Container::default());
    }

    fn std_table_close(&mut self, span: Span, _: &mut dyn ErrorSink) {
        self.section = self.named_table(span);
    }

    fn array_table_open(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.dotted = Some(Container::default());
    }

    fn array_table_close(&mut self, span: Span, _: &mut dyn ErrorSink) {
        let parent = self.take_parent();
        let table = self.new_table();
        self.named.insert((parent.table, self.key), table);
        self.section = self.checked(Container { table, depth: parent.depth + 2 }, span);
    }

    fn inline_table_open(&mut self, span: Span, _: &mut dyn ErrorSink) -> bool {
        let table = self.new_table();
        self.open_bracket(table, span)
    }

    fn inline_table_close(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.open.pop();
    }

    fn array_open(&mut self, span: Span, _: &mut dyn ErrorSink) -> bool {
        self.open_bracket(0, span)
    }

    fn array_close(&mut self, _: Span, _: &mut dyn ErrorSink) {
        self.open.pop();
    }

    fn simple_key(&mut self, span: Span, _: Option<Encoding>, _: &mut dyn ErrorSink) {
        self.key = self.text.get(span.start()..span.end()).unwrap_or_default();
    }

    fn key_sep(&mut self, span: Span, _: &mut dyn ErrorSink) {
        self.dotted = Some(self.named_table(span));
    }

    fn scalar(&mut self, _: Span, _: Option<Encoding>, _: &mut dyn ErrorSink) {
        self.dotted = None;
    }

    /// The dots of a broken line must not count towards the next line.
    fn newline(&mut self, _: Span, _: &mut dyn ErrorSink) {
        if self.open.is_empty() {
            self.dotted = None;
        }
    }
}
