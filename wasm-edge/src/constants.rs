//! Constants that JavaScript needs without a module instance. The build reads them here and writes them into the
//! package.

use alloc::string::String;

use sailcheck_core::{
    COUNTER_HEADER, COUNTER_TIME_LIMIT_MS, LOOKUP_TIME_LIMIT_MS, MAX_BUNDLE_SIZE, SIGNATURE_HEADERS, VERDICT_HEADER,
    VERDICT_NAME_PATTERN, Verdict,
};
use serde::Serialize;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::description::Description;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Constants {
    no_bundle: Description<'static>,
    no_claim: Description<'static>,
    verdict_header: &'static str,
    verdict_name_pattern: &'static str,
    signature_input_header: &'static str,
    signature_agent_header: &'static str,
    max_bundle_size: usize,
    lookup_time_limit_ms: u32,
    counter_header: &'static str,
    counter_time_limit_ms: u32,
}

/// The constants as a JSON object.
#[wasm_bindgen]
pub fn constants() -> String {
    let constants = Constants {
        no_bundle: Verdict::NO_BUNDLE.into(),
        no_claim: Verdict::NO_CLAIM.into(),
        verdict_header: VERDICT_HEADER,
        verdict_name_pattern: VERDICT_NAME_PATTERN,
        signature_input_header: SIGNATURE_HEADERS[0],
        signature_agent_header: SIGNATURE_HEADERS[1],
        max_bundle_size: MAX_BUNDLE_SIZE,
        lookup_time_limit_ms: LOOKUP_TIME_LIMIT_MS,
        counter_header: COUNTER_HEADER,
        counter_time_limit_ms: COUNTER_TIME_LIMIT_MS,
    };
    serde_json::to_string(&constants).unwrap_or_default()
}
