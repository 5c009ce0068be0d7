//! What an unknown crawler calls itself. That is a hint to the reader, and touches no verdict.

/// Words by which crawlers describe themselves.
const CRAWLER_WORDS: [&str; 6] = ["bot", "crawl", "spider", "slurp", "fetcher", "scraper"];

/// A phone brand whose name contains `bot`.
const NO_CRAWLER: &str = "cubot";

/// The most bytes of a header that are kept.
pub const MAX_USER_AGENT_LENGTH: usize = 1024;

/// A header that is too long is cut between words: half of a host's name would be another host.
pub fn start_of(user_agent: &[u8]) -> &[u8] {
    match user_agent.get(..=MAX_USER_AGENT_LENGTH) {
        Some(start) => &start[..memchr::memrchr(b' ', start).unwrap_or(0)],
        None => user_agent,
    }
}

/// The name that a crawler seems to give itself. `None` if the header has neither a crawler word nor a host.
pub fn guessed_name<'a>(user_agent: &'a str, host: Option<&'a String>) -> Option<&'a str> {
    let by_word = products(user_agent).find(|product| has_crawler_word(product));
    // `Crawler` alone is a description, not a name.
    let is_bare = |name: &str| CRAWLER_WORDS.iter().chain(&["crawler"]).any(|word| name.eq_ignore_ascii_case(word));
    if by_word.is_some_and(|name| !is_bare(name)) {
        return by_word;
    }
    let own = own_name(user_agent.rsplit("compatible;").next().unwrap_or_default());
    match host {
        Some(host) => own.or(Some(host)),
        None => by_word.and(own.or(by_word)),
    }
}

/// The first product in a header, unless it is a browser's usual one, such as `Mozilla`.
pub fn own_name(user_agent: &str) -> Option<&str> {
    first_product(user_agent)
        .filter(|name| !["Mozilla", "MSIE", "Opera"].iter().any(|browser| name.starts_with(browser)))
}

fn has_crawler_word(product: &str) -> bool {
    let lower_case = product.to_ascii_lowercase();
    // Three letters also turn up inside other words, as in `turbotab`.
    let ends_a_word = |(at, _): (usize, &str)| !lower_case[at + 3..].starts_with(|c: char| c.is_ascii_alphabetic());
    let is_bot = product.contains("Bot") || lower_case.match_indices("bot").any(ends_a_word);
    (is_bot && !lower_case.contains(NO_CRAWLER))
        || CRAWLER_WORDS.iter().any(|&word| word != "bot" && lower_case.contains(word))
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
