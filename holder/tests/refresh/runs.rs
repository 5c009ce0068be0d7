use sailcheck_holder::Limits;

use crate::edge::{Answer, Store, confirms};
use crate::*;

/// Gives the sources that were requested, in order. Those below `documents` live an hour.
fn run_healthy(store: &mut Store, config: &Config, documents: usize, at: i64) -> Vec<usize> {
    let mut asked = Vec::new();
    store.run(config, (time(at), 1), (at * 7919) as u16, |source| {
        asked.push(source);
        Answer::Body(if source < documents { document(source, HOUR) } else { list(2) })
    });
    asked
}

#[test]
fn a_run_with_nothing_due_writes_nothing() {
    let (mut store, config) = (Store::default(), config(1, 1));
    assert_eq!(run_healthy(&mut store, &config, 1, 0), [0, 1]);
    assert_eq!(store.writes, 5);
    assert_eq!(run_healthy(&mut store, &config, 1, 1800).len(), 0);
    assert_eq!((store.writes, store.idle_runs), (5, 1));
}

#[test]
fn a_run_is_idle_only_until_a_source_is_due_or_anything_changes() {
    let fresh = || {
        let mut store = Store::default();
        run_healthy(&mut store, &config(1, 1), 1, 0);
        store
    };
    let is_idle = |at| fresh().is_idle(&config(1, 1), time(at));
    assert_eq!([0, 1, 1800, 1801].map(is_idle), [false, true, true, false]);
    assert!(!fresh().is_idle(&config(2, 0), time(300)));
    let changes: [fn(&mut Store); 6] = [
        |store| store.copies.get_mut(&1).unwrap().0.push(b'\n'),
        |store| store.copies.get_mut(&1).unwrap().1 = time(2),
        |store| drop(store.copies.remove(&0)),
        |store| store.bundle = None,
        |store| store.state = Some("{".into()),
        |store| store.stamp = Some("junk".into()),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let mut store = fresh();
        change(&mut store);
        assert!(!store.is_idle(&config(1, 1), time(300)), "change {number}");
    }
}

#[test]
fn redirects_count_as_subrequests_and_no_fetch_is_cut_off() {
    for (redirects, fetched) in [(0, 45), (1, 23), (5, 8)] {
        let mut requests = 0;
        let mut store = Store::default();
        store.run(&config(0, 60), (time(0), 1), 0, |_| {
            requests += 1;
            if requests % (redirects + 1) == 0 { Answer::Body(list(2)) } else { Answer::Redirect }
        });
        assert!(requests <= 50);
        assert_eq!(store.copies.len(), fetched);
    }
    assert!(Limits::new(Some(50), Some(6)).is_ok());
    assert!(Limits::new(Some(49), None).is_err() && Limits::new(None, Some(5)).is_err());
}

#[test]
fn a_copy_about_to_lapse_comes_first_and_a_source_that_keeps_failing_last() {
    let mut store = Store::default();
    store.run(&config(2, 0), (time(0), 0), 0, |source| match source {
        1 => Answer::Body(document(1, HOUR)),
        _ => Answer::Unavailable,
    });
    assert_eq!(run_healthy(&mut store, &config(2, 2), 2, 3000), [1, 2, 3, 0]);
}

/// Gives the most writes in a day, and the share of samples in which a document had lapsed.
fn run_for_two_days(documents: usize, lists: usize) -> (u32, f64) {
    let (mut store, config) = (Store::default(), config(documents, lists));
    let (mut most, mut lapses) = (0, 0);
    for day in 0..2 {
        for at in (day * DAY..(day + 1) * DAY).step_by(300) {
            let writes = store.writes;
            assert!(run_healthy(&mut store, &config, documents, at).len() <= 50);
            assert!(store.writes - writes <= 48);
            let bundle = store.load();
            lapses += (0..documents).filter(|n| !confirms(&bundle, &format!("Doc{n}"), time(at + 450))).count();
        }
        most = most.max(std::mem::take(&mut store.writes));
    }
    (most, lapses as f64 / (documents * 2 * 288) as f64)
}

#[test]
fn sixty_lists_and_twelve_hourly_documents_fit_the_free_plan() {
    let (writes, lapses) = run_for_two_days(12, 60);
    assert!(writes <= 900 && lapses == 0.0, "{writes} writes, {lapses} lapsed");
}

#[test]
fn too_many_sources_keep_within_the_writes_and_are_served_all_day() {
    let (writes, lapses) = run_for_two_days(40, 0);
    assert!((850..=900).contains(&writes) && lapses < 0.5, "{writes} writes, {lapses} lapsed");
}

#[test]
fn a_run_that_died_keeps_others_out_for_a_while_and_its_requests_count() {
    let (mut store, config) = (Store::default(), config(1, 0));
    store.run(&config, (time(0), 0), 0, |_| Answer::Body(document(0, DAY)));
    store.run(&config, (time(50_000), 0), 0, |_| Answer::Death);
    assert_eq!(store.run(&config, (time(50_269), 0), 0, |_| Answer::Death), ["kept out"]);
    assert_eq!(run_healthy(&mut store, &config, 1, 50_000 + 1800).len(), 0);
    assert_eq!(run_healthy(&mut store, &config, 1, 50_000 + 2100), [0]);
}

#[test]
fn a_lost_copy_lives_on_in_the_bundle_until_it_expires_and_holds_up_no_other() {
    let (mut store, config) = (Store::default(), config(1, 2));
    run_healthy(&mut store, &config, 1, 0);
    store.copies.remove(&1).unwrap();
    store.copies.get_mut(&2).unwrap().0 = b"spoilt".into();
    let only_the_document = |source| if source == 0 { Answer::Body(document(0, HOUR)) } else { Answer::Unavailable };
    let log = store.run(&config, (time(2000), 0), 0, only_the_document);
    assert!(log.last().unwrap().contains("no usable copy of https://l.example/0 and 1 more"), "{log:?}");
    let bundle = store.load();
    assert!(confirms(&bundle, "Doc0", time(5000)));
    for name in ["List0", "List1"] {
        assert!(confirms(&bundle, name, time(7 * DAY)) && !confirms(&bundle, name, time(7 * DAY + 1)));
    }
}

#[test]
fn a_new_configuration_is_never_held_up_and_loses_no_source_that_it_keeps() {
    let mut store = Store::default();
    run_healthy(&mut store, &config(0, 2), 0, 0);
    store.copies.clear();
    run_healthy(&mut store, &config(0, 1), 0, 300);
    assert_eq!(store.load().sources().count(), 1);
    assert!(confirms(&store.load(), "List0", time(300)));
}

#[test]
fn a_bundle_from_elsewhere_keeps_its_sources_until_the_runs_have_caught_up() {
    let (mut store, config) = (Store::default(), config(0, 60));
    [0, 300].iter().for_each(|&at| drop(run_healthy(&mut store, &config, 0, at)));
    let foreign = store.bundle.map(|(bytes, _)| (bytes, "null".into()));
    let mut store = Store { bundle: foreign, ..Store::default() };
    run_healthy(&mut store, &config, 0, 600);
    assert!((0..60).all(|n| confirms(&store.load(), &format!("List{n}"), time(600))));
    run_healthy(&mut store, &config, 0, 900);
    assert!(store.load().sources().all(|source| source.received() > Some(time(600))));
}
