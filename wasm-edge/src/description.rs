//! A verdict with all that follows from it, as JavaScript gets it.

use alloc::string::String;

use sailcheck_core::{Response, Verdict};
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Description<'b> {
    verdict: Verdict<'b>,
    header: String,
    response: Response,
}

impl<'b> From<Verdict<'b>> for Description<'b> {
    fn from(verdict: Verdict<'b>) -> Self {
        Self { verdict, header: verdict.header(), response: verdict.common_response() }
    }
}
