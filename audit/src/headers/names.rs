//! What an unknown crawler calls itself. That is a hint to the reader, and touches no verdict.

/// What crawlers call themselves.
const TRADES: [&str; 6] = ["bot", "crawl", "spider", "slurp", "fetcher", "scraper"];

/// A maker of phones.
const NO_CRAWLER: &str = "cubot";

/// What is kept of a header.
pub const MAX_USER_AGENT_LENGTH: usize = 1024;

/// A header that is too long is cut between words: half of a host's name would be another host.
pub fn start_of(user_agent: &[u8]) -> &[u8] {
    match user_agent.get(..=MAX_USER_AGENT_LENGTH) {
        Some(start) => &start[..memchr::memrchr(b' ', start).unwrap_or(0)],
        None => user_agent,
    }
}

/// What a crawler seems to call itself. `None` if it names neither its trade nor a host.
pub fn guessed_name<'a>(user_agent: &'a str, host: Option<&'a String>) -> Option<&'a str> {
    let by_trade = products(user_agent).find(|product| has_trade(product));
    // A bare `Crawler` is a trade, but no name.
    let is_bare = |name: &str| TRADES.iter().chain(&["crawler"]).any(|trade| name.eq_ignore_ascii_case(trade));
    if by_trade.is_some_and(|name| !is_bare(name)) {
        return by_trade;
    }
    let own = own_name(user_agent.rsplit("compatible;").next().unwrap_or_default());
    match host {
        Some(host) => own.or(Some(host)),
        None => by_trade.and(own.or(by_trade)),
    }
}

/// The product that a header starts with, unless every browser's does.
pub fn own_name(user_agent: &str) -> Option<&str> {
    first_product(user_agent)
        .filter(|name| !["Mozilla", "MSIE", "Opera"].iter().any(|browser| name.starts_with(browser)))
}

fn has_trade(product: &str) -> bool {
    let lower_case = product.to_ascii_lowercase();
    // Three letters also turn up inside other words, as in `turbotab`.
    let ends_a_word = |(at, _): (usize, &str)| !lower_case[at + 3..].starts_with(|c: char| c.is_ascii_alphabetic());
    let is_bot = product.contains("Bot") || lower_case.match_indices("bot").any(ends_a_word);
    (is_bot && !lower_case.contains(NO_CRAWLER))
        || TRADES.iter().any(|&trade| trade != "bot" && lower_case.contains(trade))
}

/// The words up to the first version, comment or address, such as `Tiny Tiny RSS`.
fn first_product(text: &str) -> Option<&str> {
    let end = text.find(['/', '(', ')', ';', ',', '<', '[', '+', ':', '@']).unwrap_or(text.len());
    let (product, rest) = text.split_at(end);
    let ends_in_address = rest.starts_with("://") || rest.starts_with('@');
    let product = if ends_in_address { product.rsplit_once(' ')?.0 } else { product };
    Some(product.trim_matches([' ', '-'])).filter(|product| !product.is_empty())
}

/// The words without their versions, and without URLs, e-mail addresses and what the crawler likens itself to.
fn products(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split([' ', '(', ')', ';', ',', '"', '<', '>', '[', ']']);
    let with_previous = words.clone().zip([""].into_iter().chain(words));
    let own =
        with_previous.filter(|(_, before)| !["like", "with"].iter().any(|word| before.eq_ignore_ascii_case(word)));
    let words = own.map(|(word, _)| word).filter(|word| !word.contains("://") && !word.contains('@'));
    let products = words.filter_map(|word| word.split('/').next());
    products.map(|product| product.trim_matches(|c: char| !c.is_alphanumeric())).filter(|product| !product.is_empty())
}
