//! `lint` and `compile`. Diagnostics cross the boundary as the JSON that the command prints.

use alloc::{string::String, vec::Vec};

use sailcheck_core::{Checked, Config, Space};
use sailcheck_holder::StoredCopy;
use sailcheck_publisher as publisher;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

use crate::timestamp;

/// Validates a document.
#[wasm_bindgen]
pub fn lint(document: &[u8], example: bool, now: f64) -> Result<String, JsError> {
    let space = if example { Space::Example } else { Space::Public };
    Ok(serde_json::to_string(&publisher::lint(document, space, timestamp(now)))?)
}

/// Gathers the copies that a bundle is compiled from.
#[wasm_bindgen]
#[derive(Default)]
pub struct Compiler {
    copies: Vec<StoredCopy>,
}

/// What [`Compiler::compile`] gives.
#[wasm_bindgen(getter_with_clone)]
pub struct Compiled {
    /// Absent if the configuration is invalid or the bundle too large.
    #[wasm_bindgen(readonly)]
    pub bundle: Option<Vec<u8>>,
    /// A JSON array.
    #[wasm_bindgen(readonly)]
    pub diagnostics: String,
}

#[wasm_bindgen]
impl Compiler {
    /// A compiler that holds no copies yet.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a copy of a source.
    pub fn add(&mut self, url: String, body: Vec<u8>, received: Option<f64>) {
        self.copies.push(StoredCopy::new(url, body, received.map(timestamp)));
    }

    /// Compiles the copies under a configuration.
    pub fn compile(&self, config: &[u8], now: f64) -> Result<Compiled, JsError> {
        let Checked { value: config, mut diagnostics } = Config::parse(config);
        let bundle = config.and_then(|config| {
            let compiled = StoredCopy::compile(&config, &self.copies, timestamp(now));
            diagnostics.extend(compiled.diagnostics);
            compiled.value
        });
        Ok(Compiled { bundle, diagnostics: serde_json::to_string(&diagnostics)? })
    }
}
