//! Interprets a reply. Only data from the zone's owner counts as an answer. Anything else is a failure.

use alloc::{string::String, vec::Vec};

use super::message::{CNAME, Data, Message, Record, SOA};
use super::question::Question;

const NO_ERROR: u16 = 0;
const NO_SUCH_NAME: u16 = 3;

/// Delegation by RFC 2317 takes one alias. A longer chain than this is a loop.
const MAX_ALIASES: usize = 8;

/// The extended errors by which a resolver says that it replaced the answer: Forged Answer, Blocked, Censored and
/// Filtered (RFC 8914, Section 4).
const REPLACED: [u16; 4] = [4, 15, 16, 17];

/// The only extended errors that leave a denial standing. Three say that DNSSEC could not check it (1, 2 and 27), and
/// one that it was derived from the zone's signed records (29).
const HARMLESS: [u16; 4] = [1, 2, 27, 29];

pub(super) struct Answer {
    pub(super) content: Content,
    /// The shortest TTL that the answer rests on, if the reply gives any.
    pub(super) ttl: Option<u32>,
}

pub(super) enum Content {
    /// At least one record that was asked for.
    Records(Vec<Data>),
    /// The name does not exist, or has no such record.
    Denial,
    /// The server stopped at an alias, so the question must be put again for this name.
    Alias(String),
}

/// `None` is a failure.
pub(super) fn interpret(message: Message, question: &Question<'_>) -> Option<Answer> {
    let Message { code, answers, authorities, extended_errors, .. } = message;
    if !matches!(code, NO_ERROR | NO_SUCH_NAME) || extended_errors.iter().any(|error| REPLACED.contains(error)) {
        return None;
    }
    let asked = question.name.trim_end_matches('.');
    let (name, mut ttl) = follow_aliases(asked, &answers)?;
    let (name, is_empty) = (String::from(name), answers.is_empty());

    let (wanted, unrelated): (Vec<_>, Vec<_>) = answers
        .into_iter()
        .filter(|record| record.kind == question.kind.code())
        .partition(|record| record.owner == name);
    if !wanted.is_empty() {
        ttl = wanted.iter().map(|record| record.ttl).fold(ttl, shorter);
        let content = Content::Records(wanted.into_iter().map(|record| record.data).collect());
        return (code == NO_ERROR).then_some(Answer { content, ttl });
    } else if !unrelated.is_empty() {
        // It answers another question, and so says nothing of this one.
        return None;
    }

    match authorities.iter().find(|record| record.kind == SOA) {
        // The negative TTL is the lesser of the record's own and its last field (RFC 2308, Section 5).
        Some(&Record { ttl: own, data: Data::NegativeTtl(last), .. }) => ttl = shorter(shorter(ttl, own), Some(last)),
        _ if name != asked => return Some(Answer { content: Content::Alias(name), ttl }),
        _ if code == NO_SUCH_NAME || (is_empty && authorities.is_empty()) => {}
        // A referral, from a server that does not resolve (RFC 2308, Section 2.2).
        _ => return None,
    }
    let denies = message.is_recursive_or_authoritative && extended_errors.iter().all(|error| HARMLESS.contains(error));
    denies.then_some(Answer { content: Content::Denial, ttl })
}

/// The name at the end of the chain, and the chain's shortest TTL.
fn follow_aliases<'a>(mut name: &'a str, records: &'a [Record]) -> Option<(&'a str, Option<u32>)> {
    let mut ttl = None;
    for _ in 0..=MAX_ALIASES {
        let Some(alias) = records.iter().find(|record| record.kind == CNAME && record.owner == name) else {
            return Some((name, ttl));
        };
        let Data::Name(target) = &alias.data else { return None };
        (name, ttl) = (target, shorter(ttl, alias.ttl));
    }
    None
}

pub(super) fn shorter(one: Option<u32>, other: Option<u32>) -> Option<u32> {
    one.into_iter().chain(other).min()
}
