//! No request is verified without the key, and signing the base that was built mends a mismatch.
//!
//! The input is a URL and then headers, one a line.

#![no_main]

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use ed25519_dalek::{Signer, SigningKey};
use sailcheck_core::{Authority, Bundle, Config, Inquiry, Message, SignatureReport, SignatureStatus, directory_url};
use sailcheck_fuzz::{NOW, SIGNER_CONFIG, bundle_of};

static KEY: LazyLock<SigningKey> = LazyLock::new(|| SigningKey::from_bytes(&[1; 32]));

static BUNDLE: LazyLock<Bundle> = LazyLock::new(|| {
    let x = URL_SAFE_NO_PAD.encode(KEY.verifying_key());
    let directory = serde_json::json!({"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": "k", "x": x}]});
    bundle_of(&Config::parse(SIGNER_CONFIG).value.unwrap(), directory.to_string().as_bytes())
});

fn judge(url: &[u8], headers: &[(&[u8], &[u8])]) -> Vec<SignatureReport> {
    let mut inquiry = Inquiry::new(&*BUNDLE, b"");
    inquiry.supply_message(&Message::from_url(b"GET", url, headers), NOW);
    inquiry.supply_client(None, NOW);
    inquiry.supply_target(b"", b"/");
    inquiry.explanation().unwrap().signatures
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut lines = bytes.split(|&byte| byte == b'\n');
    let url = lines.next().unwrap();
    let mut headers: Vec<_> = lines
        .filter_map(|line| line.iter().position(|&byte| byte == b':').map(|at| (&line[..at], &line[at + 1..])))
        .collect();

    let text = String::from_utf8_lossy(url);
    if let Some(directory) = directory_url(&text) {
        assert_eq!(directory_url(&directory).as_ref(), Some(&directory));
    }
    if let Ok(entry) = text.parse::<Authority>() {
        assert_eq!(entry.as_str().parse().as_ref(), Ok(&entry));
    }

    let reports = judge(url, &headers);
    assert!(reports.len() <= 3);
    for report in &reports {
        assert!(report.status != SignatureStatus::Verified && report.signer.is_none());
        assert!(report.failure.as_ref().unwrap().message().bytes().all(|byte| matches!(byte, b' '..=b'~')));
    }
    // Adding a line would change a base that covers `Signature`, or take that field past its limit.
    if let Some(SignatureReport { label, base: Some(base), .. }) = reports.first()
        && !base.contains("\"signature\"")
        && bytes.len() < 4000
    {
        let line = format!("{label}=:{}:", STANDARD.encode(KEY.sign(base.as_bytes()).to_bytes()));
        headers.push((b"signature", line.as_bytes()));
        assert_eq!(judge(url, &headers)[0].status, SignatureStatus::Verified);
    }
});
