//! A verdict with all that follows from it, as JavaScript gets it.

use alloc::string::String;

use sailcheck_core::{Response, Verdict};
use serde::{Serialize, Serializer};

#[derive(Serialize)]
pub(crate) struct Description<'b> {
    verdict: Verdict<'b>,
    header: String,
    #[serde(serialize_with = "serialize_lazily")]
    response: Option<Response>,
}

/// Keeps the response's serializer in its own function, which V8 compiles only when it is first called. Most first
/// verdicts are a plain pass and have no response.
fn serialize_lazily<S: Serializer>(response: &Option<Response>, serializer: S) -> Result<S::Ok, S::Error> {
    #[inline(never)]
    fn serialize<S: Serializer>(response: &Response, serializer: S) -> Result<S::Ok, S::Error> {
        response.serialize(serializer)
    }
    match response {
        Some(response) => serialize(response, serializer),
        None => serializer.serialize_none(),
    }
}

impl<'b> From<Verdict<'b>> for Description<'b> {
    fn from(verdict: Verdict<'b>) -> Self {
        let response = Some(verdict.common_response()).filter(|response| !matches!(response, Response::Pass));
        Self { verdict, header: verdict.header(), response }
    }
}
