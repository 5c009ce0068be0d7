//! From address lists to a SAIL document, for an operator who adopts the draft.

mod array;
mod update;
mod warnings;

use alloc::collections::BTreeSet;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use ipnet::IpNet;
use sailcheck_core::{
    AddressList, Diagnostic, LIST_LIFETIME, Listed, MAX_DOCUMENT_SIZE, MAX_LIFETIME, MAX_NAME_LENGTH, Prefix, Quoted,
    SCHEMA, Timestamp, is_name,
};

use crate::renew::floor;
pub use update::Target;
pub use warnings::{import_warning_codes, lint_creation_time, lint_list};

const SET_NAME: &str = "egress";

/// What a document says that its lists do not.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Import {
    /// The names that send from the lists' prefixes. With `NAME=LABEL`, the name sends only from that label's.
    pub services: Vec<String>,
    /// If not empty, the other names send only from the entries that carry one of these labels.
    pub select: Vec<String>,
    /// Whether the services send from nowhere else (Section 4.3).
    pub exhaustive: bool,
    /// How the document expires.
    pub expiry: Expiry,
}

/// One of the two expiry keys (Section 5).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expiry {
    /// `expires`, this many seconds from now.
    In(u32),
    /// `expires_after`, in seconds.
    After(u32),
}

impl Import {
    /// Takes every entry, asserts nothing more than the lists do, and expires as they do.
    pub fn new(services: Vec<String>) -> Self {
        Self { services, select: Vec::new(), exhaustive: false, expiry: Expiry::After(LIST_LIFETIME as u32) }
    }

    /// A valid document in which each service sends from the union of the lists.
    ///
    /// Prefixes stay as the lists have them. They are merged only where the document would be too large.
    pub fn document(&self, lists: &[AddressList], now: Timestamp) -> Result<String, ImportError> {
        self.check()?;
        // Section 4.3: making the same content again must not advance `modified`.
        let created = lists.iter().map(|list| list.created().unwrap_or(now)).max().unwrap_or(now).min(now);
        let times = [created, now].map(|time| floor(time, 1));
        fitted(|form| {
            let mut prefixes = Vec::new();
            for (_, label) in self.senders().filter(|(_, label)| label.is_some()) {
                prefixes.push(self.prefixes(lists, label, form)?);
            }
            let shared = self.uses_select().then(|| self.prefixes(lists, None, form)).transpose()?;
            Ok(fmt::from_fn(|f| self.write(f, times, shared.as_deref(), &prefixes)).to_string())
        })
    }

    /// The `select` to read the lists with. It is empty if some service takes them whole.
    pub fn labels(&self) -> Vec<String> {
        if self.uses_select() && self.select.is_empty() {
            return Vec::new();
        }
        self.senders().filter_map(|(_, label)| label.map(String::from)).chain(self.select.iter().cloned()).collect()
    }

    /// Each service's name, and its own label if it has one.
    fn senders(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.services.iter().map(|service| name_and_label(service))
    }

    fn uses_select(&self) -> bool {
        self.services.is_empty() || self.senders().any(|(_, label)| label.is_none())
    }

    /// The union of what the label takes from the lists, or else of what `select` takes.
    fn prefixes(&self, lists: &[AddressList], label: Option<&str>, form: Form) -> Result<Vec<Prefix>, ImportError> {
        let select = label.map_or_else(|| self.select.clone(), |label| [label.into()].into());
        let prefixes = Vec::from_iter(lists.iter().flat_map(|list| list.prefixes(&select)).collect::<BTreeSet<_>>());
        match form {
            _ if prefixes.is_empty() => {
                Err(label.map_or(ImportError::NoPrefix, |label| ImportError::UnusedLabel(label.into())))
            }
            Form::AsListed => Ok(prefixes),
            Form::Merged => Ok(merged(&prefixes)),
        }
    }

    fn check(&self) -> Result<(), ImportError> {
        let (Expiry::In(lifetime) | Expiry::After(lifetime)) = self.expiry;
        let mut seen = BTreeSet::new();
        let names = || self.senders().map(|(name, _)| name);
        if self.services.is_empty() {
            Err(ImportError::NoService)
        } else if let Some(name) = names().find(|name| !is_name(name)) {
            Err(ImportError::BadName(name.into()))
        } else if let Some(name) = names().find(|name| !seen.insert(name.to_ascii_lowercase())) {
            Err(ImportError::NamedTwice(name.into()))
        } else if !(1..=MAX_LIFETIME).contains(&lifetime.into()) {
            Err(ImportError::BadLifetime)
        } else {
            Ok(())
        }
    }

    /// `own` holds the prefixes of each service that has a label. A name is a token (Section 4.3.1), so it needs no escapes.
    fn write(
        &self,
        f: &mut fmt::Formatter<'_>,
        [modified, now]: [Timestamp; 2],
        shared: Option<&[Prefix]>,
        own: &[Vec<Prefix>],
    ) -> fmt::Result {
        let exhaustive = self.exhaustive;
        writeln!(f, "# Serve this at /.well-known/sail, as application/sail+toml.")?;
        writeln!(f, "schema = \"{SCHEMA}\"\nmodified = {modified}")?;
        match self.expiry {
            Expiry::In(seconds) => {
                // Git cannot merge changes to adjacent lines, as a renewal and a new `modified` would be.
                writeln!(f, "\n# `sailcheck renew` extends this.\nexpires = {}", now.plus_seconds(seconds.into()))?
            }
            Expiry::After(seconds) => writeln!(f, "expires_after = {seconds} # seconds")?,
        }
        if let Some(prefixes) = shared {
            writeln!(f, "\n[[prefix_sets]]\nname = \"{SET_NAME}\"")?;
            writeln!(f, "exclusive = false # true says that this document describes all your use of these prefixes")?;
            write_prefixes(f, prefixes)?;
        }
        let mut own = own.iter();
        for (name, label) in self.senders() {
            writeln!(f, "\n[[services]]\nname = \"{name}\"")?;
            match label.and_then(|_| own.next()) {
                Some(prefixes) => write_prefixes(f, prefixes)?,
                None => writeln!(f, "prefix_sets = [\"{SET_NAME}\"]")?,
            }
            writeln!(f, "exhaustive = {exhaustive} # true says that this service sends from nowhere else")?;
        }
        Ok(())
    }
}

/// No name can hold `=`.
fn name_and_label(service: &str) -> (&str, Option<&str>) {
    service.split_once('=').map_or((service, None), |(name, label)| (name, Some(label)))
}

fn write_prefixes(f: &mut fmt::Formatter<'_>, prefixes: &[Prefix]) -> fmt::Result {
    for family in prefixes.chunk_by(|first, second| first.first().is_ipv4() == second.first().is_ipv4()) {
        let version = if family.iter().any(|prefix| prefix.first().is_ipv4()) { 4 } else { 6 };
        writeln!(f, "ipv{version}_prefixes = [")?;
        for prefix in family {
            writeln!(f, "  \"{prefix}\",")?;
        }
        writeln!(f, "]")?;
    }
    Ok(())
}

/// How the lists' prefixes are written.
#[derive(Clone, Copy)]
enum Form {
    AsListed,
    Merged,
}

/// Writes a document, and merges its prefixes if it would be too large without that.
fn fitted(write: impl Fn(Form) -> Result<String, ImportError>) -> Result<String, ImportError> {
    let mut document = write(Form::AsListed)?;
    if document.len() > MAX_DOCUMENT_SIZE {
        document = write(Form::Merged)?;
    }
    match document.len() {
        size if size > MAX_DOCUMENT_SIZE => Err(ImportError::TooLarge { size }),
        _ => Ok(document),
    }
}

/// The fewest prefixes that hold the same addresses. They come distinct and in order.
fn merged(prefixes: &[Prefix]) -> Vec<Prefix> {
    let networks = prefixes.iter().filter_map(|prefix| IpNet::new(prefix.first(), prefix.length()).ok()).collect();
    IpNet::aggregate(&networks).iter().map(|network| Prefix::around(network.addr(), network.prefix_len())).collect()
}

/// Why there is no document.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImportError {
    /// No service is named.
    NoService,
    /// This name is no identifier (Section 4.3.1).
    BadName(String),
    /// This name stands twice, letter case aside.
    NamedTwice(String),
    /// The lifetime is zero, or more than the draft allows.
    BadLifetime,
    /// The lists give no prefix.
    NoPrefix,
    /// No entry of the lists has this label, which a service was given.
    UnusedLabel(String),
    /// The document to update has these errors.
    Invalid(Vec<Diagnostic>),
    /// The document to update has no set or service of this name.
    Unknown(String),
    /// The prefixes could go to several places of the document, which have these names, or to none.
    Ambiguous(Vec<String>),
    /// Even with its prefixes merged, the document is larger than the draft allows.
    TooLarge {
        /// In bytes.
        size: usize,
    },
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoService => f.write_str("name the service that sends from these addresses"),
            Self::BadName(name) => write!(
                f,
                "{} is not a valid service name; write one token of the User-Agent without its version, such \
                 as `ExampleBot`, in 1 to {MAX_NAME_LENGTH} characters",
                Quoted(name)
            ),
            Self::NamedTwice(name) => write!(f, "the service {} is named twice (case is ignored)", Quoted(name)),
            Self::BadLifetime => write!(f, "a copy can be in force for 1 to {MAX_LIFETIME} seconds"),
            Self::NoPrefix => f.write_str("the lists give no prefix"),
            Self::UnusedLabel(label) => write!(f, "no entry of the lists is labelled {}", Quoted(label)),
            Self::Invalid(_) => f.write_str("the document is not valid"),
            Self::Unknown(name) => write!(f, "the document has no prefix set or service named {}", Quoted(name)),
            Self::Ambiguous(names) if names.is_empty() => {
                f.write_str("the document has no place for the prefixes; add a prefix set, or name a service")
            }
            Self::Ambiguous(names) => write!(
                f,
                "the prefixes could replace those of {}; name the one set or service",
                Listed::new(names.iter().map(|name| Quoted(name)))
            ),
            Self::TooLarge { size } => write!(
                f,
                "the document would have {size} bytes with its prefixes merged, and the limit is {MAX_DOCUMENT_SIZE}; \
                 list wider prefixes"
            ),
        }
    }
}

impl core::error::Error for ImportError {}
