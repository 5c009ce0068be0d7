//! `Signature-Agent`, which says whose keys to try.

use alloc::string::String;

use super::authority::{Scheme, normal};
use super::fields::{self, Item};
use super::message::{Message, split_before, split_url};
use super::report::Fault;

const FIELD: &str = "signature-agent";
const WELL_KNOWN_PATH: &str = "/.well-known/http-message-signatures-directory";

/// The URL of an agent's key directory, in the form by which signers are looked up and fetched.
///
/// An origin gets the well-known path, and a query is dropped. `None` if the agent is no `https` URL.
pub fn directory_url(agent: &str) -> Option<String> {
    let (scheme, authority, target) = split_url(agent.as_bytes());
    let is_plain = agent.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    let authority = normal(authority, Scheme::of(scheme).filter(|&scheme| scheme == Scheme::Https && is_plain)?)?;
    let path = match split_before(target, b"?#").0 {
        b"" | b"/" => WELL_KNOWN_PATH,
        path => str::from_utf8(path).ok()?,
    };
    Some(["https://", &authority, path].concat())
}

/// The directory of each agent that `Signature-Agent` names, however malformed the field is.
pub(super) fn named_directories(message: &Message<'_>) -> impl Iterator<Item = String> {
    let words = message.lines(FIELD).flat_map(|line| line.split(|byte| b"\"=,; \t".contains(byte)));
    words.filter_map(|word| directory_url(str::from_utf8(word).ok()?))
}

/// Step 4: the directory of the agent that the components cover.
pub(super) fn covered_directory(message: &Message<'_>, label: &str, components: &[Item]) -> Result<String, Fault> {
    let covering = || components.iter().filter(|component| component.text() == Some(FIELD));
    if covering().next().is_none() {
        let is_sent = message.lines(FIELD).next().is_some();
        return Err(if is_sent { Fault::AgentNotCovered } else { Fault::NoAgent });
    }
    let of_item = |item: &Item| directory_url(item.text().filter(|_| item.parameters.iter().len() == 0)?);
    let is_whole = covering().any(|component| component.string("key").is_none());
    let sent = message.bounded_field(FIELD)?;
    let directory = match fields::dictionary(&sent) {
        Some(members) => {
            let keys = || covering().filter_map(|component| component.string("key"));
            if let Some(key) = keys().find(|key| members.get(key).is_none()) {
                return Err(Fault::MissingMember { field: FIELD.into(), key: key.into() });
            }
            let covered = members.iter().filter(|(name, _)| is_whole || keys().any(|key| key == name));
            // The draft gives parameters no meaning, so a member that has some may name something else.
            let mut usable = covered.filter(|(_, member)| member.item.parameters.iter().len() == 0);
            let named = usable.clone().find(|(name, _)| name == label);
            named
                .or_else(|| usable.next().filter(|_| usable.next().is_none()))
                .and_then(|(_, only)| of_item(&only.item))
        }
        None if !is_whole => return Err(Fault::NotDictionary(FIELD.into())),
        // A string is the draft's older form. The draft never allowed a bare URL, but DuckDuckBot sends one.
        None => fields::item(&sent).as_ref().and_then(of_item).or_else(|| directory_url(&sent)),
    };
    directory.ok_or(Fault::NoAgent)
}
