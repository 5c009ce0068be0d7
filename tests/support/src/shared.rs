//! The real documents, lists and logs, which lie in `shared/` beside the checkout.

use std::path::{Path, PathBuf};

/// The path of a file there, for a test that is marked `#[needs_shared]`.
pub fn shared(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(name);
    assert!(path.exists(), "../shared/{name} is absent: CI skips no test, and elsewhere #[needs_shared] does");
    path
}

/// Says that the test is skipped for want of something. In CI it fails.
pub fn skip<T>(what: &str) -> Option<T> {
    use std::io::Write;

    assert!(std::env::var_os("CI").is_none(), "{what} is absent, and CI skips no test");
    // The harness would swallow `eprintln!`.
    let thread = std::thread::current();
    let _ = writeln!(std::io::stderr(), "SKIPPED {}: {what} is absent", thread.name().unwrap_or("a test"));
    None
}
