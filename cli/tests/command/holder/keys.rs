//! Key directories.

use super::serve::Serving;
use super::*;

pub const KEYS: &str = "https://[3000::1]/.well-known/http-message-signatures-directory";

/// The public halves of the test keys of RFC 9421 and RFC 8037.
pub const FIRST: &str = r#"{"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": "first-key", "x": "JrQLj5P_89iXES9-vFgrIy29clF9CC_oPPsw3c5D0bs"}]}"#;
const SECOND: &str = r#"{"keys": [{"kty": "OKP", "crv": "Ed25519", "kid": "second-key", "x": "11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo"}]}"#;

fn directory(body: &str) -> Reply {
    Reply::ok(body).header("Content-Type", "application/http-message-signatures-directory+json; charset=utf-8")
}

fn with_signer() -> World {
    let world = World::new();
    world.server.serve(KEYS, directory(FIRST));
    world.configure(&format!(
        "policy.authorities = ['site.example']
         signers = [{{ origin = '{ORIGIN}', services = ['Agent'], agent = '{ORIGIN}' }}]"
    ));
    world
}

pub fn keys_in(bundle: &[u8]) -> [bool; 2] {
    ["first-key", "second-key"].map(|kid| String::from_utf8_lossy(bundle).contains(kid))
}

#[test]
fn one_is_fetched_half_hourly_lives_a_day_and_rotates_without_a_restart() {
    let world = with_signer();
    assert!(!world.at(0, "sync").stderr.contains("warning"));
    assert_eq!(world.status(0, KEYS)["expires"], time(DAY).to_string());
    assert_ends(&world.at(1799, "sync"), 0, "Asked 0 of 1");

    let serving = Serving::start(&world, 1799);
    assert!(serving.has_metric(&format!("sailcheck_source_age_seconds{{url=\"{KEYS}\"}} 1799")));
    assert_eq!(keys_in(&serving.ask("GET /bundle", "").body), [true, false]);
    world.server.serve(KEYS, Reply::ok(SECOND).header("Content-Type", "application/json"));
    assert_ends(&world.at(1980, "sync"), 0, "has the media type `application/json` instead of");
    until(|| keys_in(&serving.ask("GET /bundle", "").body) == [false, true]);
}

#[test]
fn a_redirect_or_a_byte_too_many_fails_and_evicts_nothing() {
    let (world, moved) = (with_signer(), "https://[3000::1]/moved");
    world.server.serve(KEYS, directory(&(FIRST.to_owned() + &" ".repeat(65_536 - FIRST.len()))));
    assert_ends(&world.at(0, "sync"), 0, "in force: 1");
    world.server.serve(KEYS, Reply::redirect(301, moved)).serve(moved, directory(SECOND));
    assert_ends(&world.at(2000, "sync"), 1, "no redirect is followed [policy]");
    world.server.serve(KEYS, directory(&(SECOND.to_owned() + &" ".repeat(65_537 - SECOND.len()))));
    assert_ends(&world.at(4000, "sync"), 1, "larger than the limit of 65536 bytes");
    assert_eq!((keys_in(&world.read("sailcheck.bundle")), world.asked(moved)), ([true, false], 0));
}
