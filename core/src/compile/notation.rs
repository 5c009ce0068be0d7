//! Prefixes as text (Section 4.4.1), and in words why one is refused (Section 4.4.2).

use core::fmt;
use core::net::IpAddr;

use crate::space::{Block, Purpose};
use crate::{Prefix, Space};

/// Reads CIDR notation or a bare address, and clears the host bits.
pub fn parse_prefix(text: &str) -> Result<Prefix, NotationError> {
    let (address, length) = match text.bytes().rposition(|byte| byte == b'/') {
        Some(slash) => (&text[..slash], Some(&text[slash + 1..])),
        None => (text, None),
    };
    let address: IpAddr = address.parse().map_err(|_| diagnose(text))?;
    let longest = if address.is_ipv4() { 32 } else { 128 };
    let Some(length) = length else {
        return Ok(Prefix::around(address, longest));
    };
    if length.is_empty() || !length.bytes().all(|byte| byte.is_ascii_digit()) || has_leading_zero(length) {
        return Err(diagnose(text));
    }
    let length = length.parse().ok().filter(|&length| length <= longest);
    Ok(Prefix::around(address, length.ok_or(NotationError::Length { longest })?))
}

/// Why text is not a prefix. `Display` says how to fix it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "`Display` explains each")]
pub enum NotationError {
    Several,
    Range,
    WhiteSpace,
    Zone,
    Brackets,
    Netmask,
    LeadingZero,
    Length { longest: u8 },
    Other,
}

fn diagnose(text: &str) -> NotationError {
    let length = text.split_once('/').map(|(_, length)| length);
    if text.contains([',', ';']) {
        NotationError::Several
    } else if text.contains('*') || text.contains('-') && length.is_none() && text.contains(['.', ':']) {
        NotationError::Range
    } else if text.contains(char::is_whitespace) {
        NotationError::WhiteSpace
    } else if text.contains('%') {
        NotationError::Zone
    } else if text.contains(['[', ']']) {
        NotationError::Brackets
    } else if length.is_some_and(|length| length.contains('.')) {
        NotationError::Netmask
    } else if text.split(['.', '/']).any(|part| !part.contains(':') && has_leading_zero(part)) {
        NotationError::LeadingZero
    } else {
        NotationError::Other
    }
}

fn has_leading_zero(number: &str) -> bool {
    number.len() > 1 && number.starts_with('0')
}

impl fmt::Display for NotationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Several => "write each prefix on its own",
            Self::Range => "write ranges and wildcards as prefixes, such as `192.0.2.0/24`",
            Self::WhiteSpace => "remove the white space",
            Self::Zone => "remove the zone that follows `%`",
            Self::Brackets => "remove the brackets",
            Self::Netmask => "write a length such as `/24` in place of the netmask",
            Self::LeadingZero => "remove the leading zeros, which some readers take for octal",
            Self::Length { longest } => return write!(f, "its length can be {longest} at most"),
            Self::Other => "write a whole address, alone or with a length, such as `192.0.2.0/24` or `2001:db8::/32`",
        })
    }
}

impl Space {
    /// Whether a document may list the prefix.
    pub fn permits(self, prefix: Prefix) -> bool {
        self.refusal(prefix).is_none()
    }

    /// The block that keeps a prefix out of the permitted space, if there is one.
    pub(crate) fn refusal(self, prefix: Prefix) -> Option<&'static Block> {
        self.obstacle(prefix.first(), prefix.length())
    }
}

impl Block {
    pub(crate) fn is_documentation(&self) -> bool {
        self.purpose == Purpose::Documentation
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let purpose = match self.purpose {
            Purpose::Private => "private",
            Purpose::Loopback => "loopback",
            Purpose::LinkLocal => "link-local",
            Purpose::Documentation => "documentation",
            Purpose::Benchmarking => "benchmarking",
            Purpose::Reserved => "reserved",
            Purpose::Multicast => "multicast",
            Purpose::Anycast => "shared anycast",
            Purpose::Tunnel => "tunnel",
            Purpose::NotGlobalUnicast => return f.write_str("the space outside 2000::/3"),
        };
        write!(f, "the {purpose} block {}/{}", self.start, self.length)
    }
}
