//! What the fuzz targets share. `make fuzz` runs them.

use sailcheck_core::{Bundle, Checked, Config, Explanation, HeldCopy, Request, Timestamp, compile};

/// 2026-12-01T00:00:00Z
pub const NOW: Timestamp = Timestamp::from_millis(1_796_083_200_000);

/// A valid document in any space.
pub const DOCUMENT: &[u8] = include_bytes!("../seeds/document/public.toml");

/// A site whose one source is a key directory.
pub const SIGNER_CONFIG: &[u8] = br#"
    policy.authorities = ["example.com", "*.example.com", "example.com via app:8080"]
    signers = [{ origin = "https://a.example", services = ["Agent"], agent = "https://a.example" }]
"#;

/// Each diagnostic lies within the input and is safe to print, and a refusal has a reason.
pub fn check_diagnostics<T>(input: &[u8], checked: &Checked<T>) {
    assert_eq!(checked.value.is_none(), checked.errors().next().is_some());
    for diagnostic in &checked.diagnostics {
        assert!(input.get(diagnostic.span.clone()).is_some(), "{diagnostic:?}");
        assert!(diagnostic.line > 0 && diagnostic.column > 0, "{diagnostic:?}");
        assert!(!diagnostic.message.contains(char::is_control), "{diagnostic:?}");
    }
}

/// Compiles a configuration with that body for each of its sources. Whatever is compiled must load.
pub fn bundle_of(config: &Config, body: &[u8]) -> Bundle {
    let held: Vec<_> = config.sources().iter().map(|source| HeldCopy::new(&source.url, body, Some(NOW))).collect();
    Bundle::load(&compile(config, &held, NOW).value.unwrap()).unwrap()
}

/// Claims each service of a compiled bundle. The bundle must recognise each name.
pub fn exercise(bundle: &Bundle) {
    assert!(explain_services(bundle).iter().all(|explanation| explanation.claims.len() == 1));
}

/// Claims each service from some addresses. Every form of each verdict must be well formed, even if the bundle is forged.
pub fn explain_services(bundle: &Bundle) -> Vec<Explanation<'_>> {
    let mut explanations = Vec::new();
    for service in bundle.services().take(8) {
        for address in ["8.8.8.8", "192.0.2.1", "2600::1", "10.0.0.1"] {
            let user_agent = service.name().as_bytes();
            let explanation =
                bundle.explain(&Request { address: address.as_bytes(), user_agent, path: b"/", now: NOW });
            serde_json::from_str::<serde_json::Value>(&explanation.to_json()).unwrap();
            assert!(!explanation.verdict.header().contains(char::is_control));
            assert!(explanation.verdict.header().is_ascii());
            explanations.push(explanation);
        }
    }
    explanations
}
