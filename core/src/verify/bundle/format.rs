//! The frame around a bundle's tables. Numbers are little-endian.
//!
//! ```text
//! header   "SAILBNDL", version u32, length u32 (of the whole), XXH64 u64 (of all after the header, seed 0)
//! section  tag (4 bytes), flags u32 (bit 0: a reader that does not know the tag skips it), length u32, bytes
//! ```
//!
//! In version 3 each section is one of the tables in [`records`](super::records), in that order.

use core::fmt;

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout};

/// The most that a bundle may hold, in bytes: 8 MiB. Each thread of a proxy keeps its own copy.
pub const MAX_BUNDLE_SIZE: usize = 8 << 20;

pub(crate) const MAGIC: [u8; 8] = *b"SAILBNDL";
pub(crate) const VERSION: u32 = 3;
const OPTIONAL: u32 = 1;

pub(crate) type Tag = [u8; 4];

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(crate) struct Header {
    pub(crate) magic: [u8; 8],
    pub(crate) version: U32,
    pub(crate) length: U32,
    pub(crate) checksum: U64,
}

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout)]
#[repr(C)]
pub(crate) struct SectionHeader {
    pub(crate) tag: Tag,
    pub(crate) flags: U32,
    pub(crate) length: U32,
}

pub(crate) fn checksum(body: &[u8]) -> u64 {
    xxhash_rust::xxh64::xxh64(body, 0)
}

/// Checks the header against the rest, and returns the version.
pub(crate) fn check(bytes: &[u8]) -> Result<u32, BundleError> {
    if bytes.len() > MAX_BUNDLE_SIZE {
        return Err(BundleError::TooLarge);
    } else if !bytes.starts_with(&MAGIC) {
        return Err(BundleError::NotABundle);
    }
    let (header, body) = Header::ref_from_prefix(bytes).map_err(|_| BundleError::Malformed)?;
    let (version, length) = (header.version.get(), header.length.get() as usize);
    if !(1..=VERSION).contains(&version) {
        Err(BundleError::UnknownVersion(version))
    } else if length != bytes.len() {
        Err(BundleError::WrongLength { expected: length, actual: bytes.len() })
    } else if header.checksum.get() != checksum(body) {
        Err(BundleError::WrongChecksum)
    } else {
        Ok(version)
    }
}

/// The sections with these tags. Each must stand once, and in this order.
pub(crate) fn sections<const N: usize>(bytes: &[u8], tags: [Tag; N]) -> Result<[&[u8]; N], BundleError> {
    let mut rest = bytes.get(size_of::<Header>()..).unwrap_or_default();
    let (mut sections, mut count) = ([&[][..]; N], 0);
    while !rest.is_empty() {
        let (header, after) = SectionHeader::ref_from_prefix(rest).map_err(|_| BundleError::Malformed)?;
        let (section, after) = after.split_at_checked(header.length.get() as usize).ok_or(BundleError::Malformed)?;
        rest = after;
        match tags.iter().position(|&tag| tag == header.tag) {
            Some(index) if index == count => (sections[index], count) = (section, count + 1),
            Some(_) => return Err(BundleError::Malformed),
            None if header.flags.get() & OPTIONAL == 0 => return Err(BundleError::UnknownSection),
            None => {}
        }
    }
    if count == N { Ok(sections) } else { Err(BundleError::Malformed) }
}

/// Why a bundle was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BundleError {
    /// It has more than [`MAX_BUNDLE_SIZE`] bytes.
    TooLarge,
    /// It does not start as a bundle does.
    NotABundle,
    /// It has a format version that this release cannot read.
    UnknownVersion(u32),
    /// It is shorter or longer than its header says.
    WrongLength {
        /// The bytes that the header promises.
        expected: usize,
        /// The bytes that there are.
        actual: usize,
    },
    /// Its content does not match its checksum.
    WrongChecksum,
    /// It has a section that this release does not know and may not skip.
    UnknownSection,
    /// Its sections do not hold valid tables.
    Malformed,
}

impl fmt::Display for BundleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge => f.write_str("the bundle is larger than the limit of 8 MiB"),
            Self::NotABundle => f.write_str("this is not a sailcheck bundle; `sailcheck compile` writes one"),
            Self::UnknownVersion(version) => {
                write!(
                    f,
                    "the bundle has format version {version}, and this release reads 1 to {VERSION}; upgrade sailcheck"
                )
            }
            Self::WrongLength { expected, actual } => {
                write!(f, "the bundle is damaged: it has {actual} bytes, and its header says {expected}")
            }
            Self::WrongChecksum => f.write_str("the bundle is damaged: its checksum does not match"),
            Self::UnknownSection => {
                f.write_str("the bundle needs a section that this release does not know; upgrade sailcheck")
            }
            Self::Malformed => f.write_str("the bundle is damaged: its tables are malformed"),
        }
    }
}

impl core::error::Error for BundleError {}
