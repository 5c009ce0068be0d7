//! The words and tokens of a `User-Agent`.

fn is_separator(byte: &u8) -> bool {
    b" \t\n\x0b\x0c\r();,\"<>[]".contains(byte)
}

fn ends_a_token(byte: &u8) -> bool {
    !byte.is_ascii_alphanumeric() && !b"!#$%&'*+-.^_`|~".contains(byte)
}

fn starts_with_email_address(text: &[u8]) -> bool {
    let mut runs = text.split(ends_a_token);
    let (user, domain) = (runs.next().unwrap(), runs.next().unwrap_or_default());
    !user.is_empty() && text.get(user.len()) == Some(&b'@') && domain.iter().any(u8::is_ascii_alphabetic)
}

/// The tokens of a header, each with its offset.
pub fn tokens(header: &[u8]) -> Vec<(usize, &str)> {
    let mut tokens = Vec::new();
    for word in header.split(is_separator) {
        let lower = word.to_ascii_lowercase();
        let url =
            (0..word.len()).find(|&at| lower[at..].starts_with(b"http://") || lower[at..].starts_with(b"https://"));
        let email = (0..word.len()).find(|&at| starts_with_email_address(&word[at..]));
        let kept = &word[..url.into_iter().chain(email).min().unwrap_or(word.len())];
        for token in kept.split(ends_a_token) {
            if !token.is_empty() {
                tokens.push((token.as_ptr().addr() - header.as_ptr().addr(), str::from_utf8(token).unwrap()));
            }
        }
    }
    tokens
}

pub fn is_mention(before: &[u8]) -> bool {
    let before = before.to_ascii_lowercase();
    let last_phrase = before.rsplit(|byte| is_separator(byte) && *byte != b' ').next().unwrap();
    let words: Vec<&[u8]> = last_phrase.split(|&byte| byte == b' ').filter(|word| !word.is_empty()).collect();
    before.ends_with(b" ") && matches!(words[..], [.., b"like"] | [.., b"compatible", b"with"])
}
