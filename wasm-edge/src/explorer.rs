//! The bindings of the explorer. Answers cross the boundary as JSON.

use sailcheck_core::{Document, Space};
use sailcheck_publisher as publisher;
use sailcheck_publisher::{Analysis, Comparison, Conversion, Location, TextKind};
use serde_json::json;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::timestamp;

/// One version of the text in the editor, kept while it is drawn and tested. Each view of an invalid one is `null`.
#[wasm_bindgen]
pub struct Exploration {
    analysis: Analysis,
    valid: Option<publisher::Exploration>,
}

#[wasm_bindgen]
impl Exploration {
    /// Checks a document that is received at `now`.
    #[wasm_bindgen(constructor)]
    pub fn new(text: &[u8], origin: &str, example: bool, now: f64) -> Self {
        let (analysis, valid) = publisher::Exploration::new(text, origin, space(example), timestamp(now));
        Self { analysis, valid }
    }

    /// Its problems, totals, lifetime and sample requests.
    pub fn analysis(&self) -> String {
        json!(self.analysis).to_string()
    }

    /// Which service sends from which set.
    pub fn senders(&self, search: &str) -> String {
        json!(self.valid.as_ref().map(|valid| valid.outline.senders(search))).to_string()
    }

    /// The map of its prefixes, or of those within one prefix.
    pub fn map(&self, within: Option<String>) -> String {
        json!(self.valid.as_ref().map(|valid| valid.outline.map(within.as_deref()))).to_string()
    }

    /// All the names for a block of the map.
    pub fn block_names(&self, block: &str) -> String {
        json!(self.valid.as_ref().and_then(|valid| valid.outline.roll(block))).to_string()
    }

    /// The verdict on a request, with its reasoning.
    pub fn test(&self, address: &str, user_agent: &str, now: f64) -> String {
        json!(self.valid.as_ref().map(|valid| valid.test(address, user_agent, timestamp(now)))).to_string()
    }
}

/// What a new version changes for requests.
#[wasm_bindgen]
pub fn compare(old: &[u8], new: &[u8], example: bool, now: f64) -> String {
    json!(Comparison::new(old, new, space(example), timestamp(now))).to_string()
}

/// Whether a text is a valid document.
#[wasm_bindgen]
pub fn is_valid(text: &[u8], example: bool) -> bool {
    Document::parse(text, space(example)).value.is_some()
}

/// A document made from an address list.
#[wasm_bindgen]
pub fn convert(list: &[u8], services: &str, select: &str, exhaustive: bool, example: bool, now: f64) -> String {
    json!(Conversion::new(list, services, select, exhaustive, space(example), timestamp(now))).to_string()
}

/// The URL of an origin's document, or how to fix the origin.
#[wasm_bindgen]
pub fn locate(origin: &str) -> String {
    json!(Location::of(origin)).to_string()
}

/// What a text was meant to be.
#[wasm_bindgen]
pub fn recognise(text: &[u8]) -> String {
    json!(TextKind::of(text)).to_string()
}

fn space(example: bool) -> Space {
    if example { Space::Example } else { Space::Public }
}
