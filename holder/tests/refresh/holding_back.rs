use crate::schedule::Source;
use crate::*;

fn holding(body: &str) -> Source {
    let mut source = Source::new(&config(0, 1), 0);
    source.receive(0, body.into()).unwrap();
    source
}

#[test]
fn a_list_is_held_back_by_its_addresses_and_its_format() {
    let held = "11.0.0.0/24\n2001:db8::/48";
    let cases = [
        (held, "11.0.0.0/25\n11.0.0.128/25\n2001:db8::/49\n2001:db8:0:8000::/49", None),
        (held, "11.0.0.0/25\n2001:db8::/49", None),
        (held, "11.0.0.0/26\n11.0.0.0/27\n11.0.0.64/27\n2001:db8::/48", Some("keeps only 37% of the previous IPv4")),
        (held, "11.0.0.0/24", Some("keeps only 0% of the previous IPv6")),
        (held, "12.0.0.0/24\n2001:db8::/48", Some("keeps only 0% of the previous IPv4")),
        (held, "11.0.0.0/24\n45.0.0.0/8\n2001:db8::/48", Some("grew from 256 to 16777472 IPv4 addresses")),
        (held, "11.0.0.0/24\n12.0.0.0/16\n2001:db8::/32", None),
        (held, "11.0.0.0/24\n12.0.0.0/16\n13.0.0.1\n2001:db8::/48", Some("to 65793 IPv4 addresses")),
        (held, r#"["11.0.0.0/24", "2001:db8::/48"]"#, Some("its format changed from `text` to `json`")),
        ("11.0.0.0/16", "11.0.0.0/12", None),
        ("11.0.0.0/16", "11.0.0.0/12\n12.0.0.1", Some("to 1048577 IPv4 addresses")),
        ("11.0.0.1\n11.0.0.2\n11.0.0.3", "11.0.0.0/29", None),
    ];
    for (held, offered, cause) in cases {
        let mut source = holding(held);
        let message = source.receive(DAY, offered.into()).err().map(|failure| failure.message);
        assert_eq!((message.is_some(), source.record.is_doubted()), (cause.is_some(), cause.is_some()), "{offered}");
        assert!(message.iter().zip(cause).all(|(message, cause)| message.contains(cause)), "{message:?}");
    }
}

#[test]
fn it_is_asked_for_hourly_and_taken_once_it_has_stood_for_a_day() {
    let (held, other) = ("11.0.0.0/24", "12.0.0.0/24");
    let stories: [&[(i64, &str, bool)]; 7] = [
        &[(0, other, false), (HOUR, other, false), (DAY - 1, other, false), (DAY, other, true)],
        // Everyday changes do not start the day again. Another list does, and so does the held one.
        &[(0, other, false), (DAY, "12.0.0.0/25\n12.0.1.0/24", true)],
        &[(0, other, false), (DAY, "12.0.0.0/26", false)],
        &[(0, other, false), (DAY, "13.0.0.0/24", false), (2 * DAY, "13.0.0.0/24", true)],
        &[(0, other, false), (DAY, "12.0.0.0/24\n45.0.0.0/8", false)],
        &[(0, other, false), (HOUR, held, true), (DAY, other, false)],
        // The held copy lapses meanwhile.
        &[(7 * DAY - HOUR, other, false), (7 * DAY, other, false)],
    ];
    for story in stories {
        let mut source = holding(held);
        for &(at, body, is_taken) in story {
            assert_eq!(source.receive(at, body.into()).is_ok(), is_taken, "{story:?} at {at}");
            assert_eq!((source.record.is_doubted(), source.wait(at) == HOUR), (!is_taken, !is_taken));
        }
    }
}

#[test]
fn a_copy_that_had_lapsed_holds_nothing_back() {
    assert!(holding("11.0.0.0/24").receive(7 * DAY, "12.0.0.0/24".into()).is_ok());
}

#[test]
fn an_operator_accepts_the_list_that_was_held_back_and_no_other() {
    for (next, is_taken) in [("12.0.0.0/24", true), ("45.0.0.0/8", false)] {
        let mut source = holding("11.0.0.0/24");
        source.receive(DAY, "12.0.0.0/24".into()).unwrap_err();
        source.record.accept(time(DAY + 1));
        assert_eq!(source.wait(DAY + 1), 0);
        assert_eq!(source.receive(DAY + 1, next.into()).is_ok(), is_taken);
    }
}

#[test]
fn a_selection_that_shrinks_counts_although_the_list_does_not() {
    let text = config_text(0, 1) + "select = ['ours']";
    let labelled = |ours: usize| {
        let label = |host| if host < ours { "ours" } else { "theirs" };
        let entries =
            (0..10).map(|host| format!(r#"{{"ipv4Prefix": "192.0.2.{host}/32", "services": ["{}"]}}"#, label(host)));
        format!(r#"{{"prefixes": [{}]}}"#, entries.collect::<Vec<_>>().join(",")).into_bytes()
    };
    let mut source = Source::new(&Config::parse(text.as_bytes()).value.unwrap(), 0);
    source.receive(0, labelled(8)).unwrap();
    assert!(source.receive(DAY, labelled(2)).unwrap_err().message.contains("keeps only 25%"));
}
