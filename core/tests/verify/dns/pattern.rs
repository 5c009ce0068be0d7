//! Host patterns.

use sailcheck_core::HostPattern;

#[test]
fn a_pattern_matches_whole_labels_from_the_right() {
    for (pattern, host, matches) in [
        (".googlebot.com", "a.b.GoogleBot.com.", true),
        (".googlebot.com", "googlebot.com", false),
        (".googlebot.com", "evilgooglebot.com", false),
        (".googlebot.com", "a.googlebot.com.evil.example", false),
        (".googlebot.com", "a\\.b.googlebot.com", false),
        ("crawl-*.googlebot.com", "crawl-1-2.googlebot.com", true),
        ("crawl-*.googlebot.com", "crawl-1.evil.googlebot.com", false),
        ("crawl-*.googlebot.com", "a.crawl-1.googlebot.com", false),
        ("a*b*c.example.org", "abxbc.example.org", true),
        ("a*b*c.example.org", "abcx.example.org", false),
    ] {
        assert_eq!(pattern.parse::<HostPattern>().unwrap().matches(host), matches, "{pattern} {host}");
    }
}

#[test]
fn the_longest_pattern_is_kept_whole() {
    let label = "a".repeat(63);
    let longest = format!("{label}.{label}.{label}.{}.example.org", "b".repeat(49));
    assert_eq!(longest.len(), 253);
    let pattern = longest.to_uppercase().parse::<HostPattern>().unwrap();
    assert_eq!(pattern.to_string(), longest);
    assert!(pattern.matches(&longest));
}
