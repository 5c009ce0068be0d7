//! What is particular to key directories.

use alloc::{format, string::String};

use sailcheck_core::{Quoted, SourceKind, SourceSpec};

const MEDIA_TYPE: &str = "application/http-message-signatures-directory+json";

/// A directory is accepted with any media type, but a wrong type gets a warning.
pub(super) fn media_type_warning(spec: &SourceSpec, media_type: Option<&[u8]>) -> Option<String> {
    let media_type = String::from_utf8_lossy(media_type.unwrap_or_default());
    let essence = media_type.split(';').next().unwrap_or_default().trim();
    (spec.kind == SourceKind::Keys && !essence.eq_ignore_ascii_case(MEDIA_TYPE)).then(|| {
        format!("{} has the media type {} instead of `{MEDIA_TYPE}`; it is used anyway", spec.url, Quoted(essence))
    })
}
