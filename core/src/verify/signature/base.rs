//! The signature base (RFC 9421, Section 2.5): the text that is signed.

use alloc::{string::String, vec::Vec};

use super::authority::Site;
use super::fields::{Dictionary, Item, Member};
use super::message::{Message, printable};
use super::report::Fault;

pub(super) fn build(message: &Message<'_>, site: &Site, input: &Member) -> Result<String, Fault> {
    let mut base = Base { message, site, text: String::with_capacity(512), dictionaries: Vec::new() };
    let mut seen = Vec::new();
    for component in input.items.iter().flatten() {
        let mut identifier = String::new();
        component.write(&mut identifier);
        if seen.contains(&identifier) {
            return Err(Fault::Repeated(identifier));
        }
        base.text.push_str(&identifier);
        base.text.push_str(": ");
        base.push_value(component, &identifier)?;
        base.text.push('\n');
        seen.push(identifier);
    }
    base.text.push_str("\"@signature-params\": ");
    input.item.write(&mut base.text);
    Ok(base.text)
}

struct Base<'a> {
    message: &'a Message<'a>,
    site: &'a Site,
    text: String,
    /// A field is parsed once, however many of its members are covered.
    dictionaries: Vec<(&'a str, Dictionary)>,
}

impl<'a> Base<'a> {
    fn push_value(&mut self, component: &'a Item, identifier: &str) -> Result<(), Fault> {
        let name = component.text().unwrap_or_default();
        if name == "@signature-params" || name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            return Err(Fault::NotComponent(identifier.into()));
        }
        match (name.starts_with('@'), component.parameters.iter().len(), component.string("key")) {
            (true, 0, _) => self.push_derived(name, identifier)?,
            (false, 0, _) => self.text.push_str(&self.message.field(name)?),
            (false, 1, Some(key)) => self.push_member(name, key)?,
            _ => return Err(Fault::Unsupported(identifier.into())),
        }
        Ok(())
    }

    /// Section 2.2.
    fn push_derived(&mut self, name: &str, identifier: &str) -> Result<(), Fault> {
        let target = || self.message.path_and_query().ok_or_else(|| Fault::NoPath(name.into()));
        let (scheme, authority) = (self.site.scheme.as_str().as_bytes(), self.site.authority.as_bytes());
        let parts: &[&[u8]] = match name {
            "@authority" => &[authority],
            "@method" => &[self.message.method],
            "@scheme" => &[scheme],
            "@path" => &[target()?.0],
            "@query" => &[b"?", target()?.1.get(1..).unwrap_or_default()],
            "@target-uri" => &[scheme, b"://", authority, target()?.0, target()?.1],
            _ => return Err(Fault::Unsupported(identifier.into())),
        };
        for part in parts {
            self.text.push_str(printable(part, name)?);
        }
        Ok(())
    }

    /// Section 2.1.2.
    fn push_member(&mut self, name: &'a str, key: &str) -> Result<(), Fault> {
        if self.dictionaries.iter().all(|(parsed, _)| *parsed != name) {
            self.dictionaries.push((name, self.message.dictionary(name)?));
        }
        let members = self.dictionaries.iter().find(|(parsed, _)| *parsed == name);
        let member = members.and_then(|(_, members)| members.get(key));
        member.ok_or_else(|| Fault::MissingMember { field: name.into(), key: key.into() })?.item.write(&mut self.text);
        Ok(())
    }
}
