//! The site's robots.txt in the refresher's runs.

use crate::edge::{Answer, Store};
use crate::*;

#[test]
fn it_is_asked_hourly_and_stored_again_only_where_it_changed_or_after_six_hours() {
    let config = Config::parse(b"robots = [{ url = 'https://example.com/robots.txt' }]").value.unwrap();
    let (mut store, mut asked, mut receipts) = (Store::default(), Vec::new(), Vec::new());
    for at in (0..9 * HOUR).step_by(300) {
        let is_closed = at < 8 * HOUR;
        store.run(&config, (time(at), 0), u16::MAX, |_| {
            asked.push(at / HOUR);
            if is_closed { Answer::Body(b"User-agent: *\nDisallow: /".into()) } else { Answer::NotFound }
        });
        let bundle = store.load();
        assert_eq!(bundle.robots(b"", time(at)).unwrap().crawler("Bot", "").ruling(b"/").disallowed, is_closed);
        receipts.push(store.copies[&0].1);
    }
    receipts.dedup();
    assert_eq!(asked, Vec::from_iter(0..9));
    assert_eq!(receipts, [0, 6 * HOUR, 8 * HOUR].map(time));
}
