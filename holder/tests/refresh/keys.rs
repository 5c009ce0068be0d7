//! Key directories in the refresher's runs.

use sailcheck_core::SourceKind;

use crate::edge::{Answer, Store};
use crate::*;

const FIRST: &str = "JrQLj5P_89iXES9-vFgrIy29clF9CC_oPPsw3c5D0bs";
const SECOND: &str = "11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo";

fn with_signers(signers: usize, lists: usize) -> Config {
    let signer =
        |n| format!("[[signers]]\norigin = 's{n}.example'\nservices = ['S{n}']\nagent = 'https://s{n}.example'\n");
    let signers: String = (0..signers).map(signer).collect();
    let text = format!("{}{signers}[policy]\nauthorities = ['site.example']", config_text(0, lists));
    Config::parse(text.as_bytes()).value.unwrap()
}

/// As ChatGPT's, whose times move with each fetch.
fn directory(x: &str, at: i64, life: i64) -> Answer {
    let now = time(at).millis() / 1000;
    let key = format!(r#"{{"kty": "OKP", "crv": "Ed25519", "x": "{x}", "nbf": {now}, "exp": {}}}"#, now + life);
    Answer::Body(format!(r#"{{"keys": [{key}]}}"#).into())
}

#[test]
fn a_directory_is_stored_again_only_where_that_changes_a_verdict_or_after_six_hours() {
    let (mut store, config) = (Store::default(), with_signers(1, 0));
    let week = 7 * DAY;
    let fetches = [
        (0, FIRST, week, true),
        (2100, FIRST, week, false),
        (6 * HOUR - 1, FIRST, week, false),
        (7 * HOUR, FIRST, week, true),
        (8 * HOUR, SECOND, week, true),
        (9 * HOUR, SECOND, HOUR, true),
        (9 * HOUR + 2100, SECOND, HOUR, true),
    ];
    for (at, x, life, is_stored) in fetches {
        let writes = store.writes;
        store.run(&config, (time(at), 0), 0, |_| directory(x, at, life));
        assert_eq!(store.writes - writes, if is_stored { 4 } else { 2 }, "at {at}");
        assert_eq!(store.load().sources().next().unwrap().received() == Some(time(at)), is_stored);
    }
}

/// Gives the most writes in a day. No source may wait, and each directory is asked at least every 35 minutes.
fn writes_of(config: &Config, hour_long: usize) -> u32 {
    let (mut store, mut most, specs) = (Store::default(), 0, config.sources());
    let directories: Vec<_> = (0..specs.len()).filter(|&source| specs[source].kind == SourceKind::Keys).collect();
    let mut asked = vec![0; specs.len()];
    for at in (0..2 * DAY).step_by(300) {
        let log = store.run(config, (time(at), 1), (at * 7919) as u16, |source| {
            asked[source] = at;
            match directories.iter().position(|&directory| directory == source) {
                // They come up one by one, and so start out of step.
                Some(place) if at < place as i64 * 300 => Answer::Unavailable,
                Some(place) => directory(FIRST, at, if place < hour_long { HOUR } else { 7 * DAY }),
                None => Answer::Body(list(2)),
            }
        });
        if at > 6 * HOUR {
            assert!(!log.iter().any(|line| line.contains("must wait")), "at {at}: {log:?}");
            assert!(directories.iter().all(|&source| at - asked[source] < 2100), "at {at}");
            assert!(store.load().sources().all(|source| source.expires() > Some(time(at + 17 * HOUR))));
        }
        if (at + 300) % DAY == 0 {
            most = most.max(std::mem::take(&mut store.writes));
        }
    }
    most
}

#[test]
fn eighty_lists_and_twenty_directories_that_change_at_each_fetch_take_half_of_the_free_plan() {
    let writes = writes_of(&with_signers(20, 80), 2);
    println!("{writes} writes a day");
    assert!(writes <= 500, "{writes} writes");
}
