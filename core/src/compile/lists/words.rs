//! The keys and values that have a meaning in a list. `docs/reference/lists.md` lists them all.
//!
//! Only a whole key or value counts: `subnet_id` has nothing to do with `subnet`.

/// A field that must hold an address.
pub(super) const ADDRESS: &str =
    "ip ipv4 ipv6 cidr ip_address ipv4_address ipv6_address ip_prefix ipv4_prefix ipv6_prefix";

/// A field that may hold an address, or other text such as a street.
pub(super) const MAYBE_ADDRESS: &str = "address prefix range ip_range";

/// The first address of a range, unless it is a whole prefix.
pub(super) const FIRST: &str = "network subnet start start_ip start_address first first_ip first_address from";

/// The last address of a range.
pub(super) const LAST: &str = "end end_ip end_address last last_ip last_address to";

/// A prefix length, or a mask.
pub(super) const LENGTH: &str = "prefix_length prefix_len mask_length mask netmask subnet_mask";

/// A number that may be a prefix length or a count of addresses.
pub(super) const AMBIGUOUS_SIZE: &str = "length size count bits prefix subnet";

/// A field or a column whose value is a label.
pub(super) const LABEL: &str = "service product status state";

/// Keys that only say that addresses follow, or of which IP version. They set nothing apart.
pub(super) const NEUTRAL: &str = "ips addresses prefixes v4 v6 ipv4 ipv6 ipv4_addresses ipv6_addresses \
    ipv4_prefixes ipv6_prefixes prefixes_ipv4 prefixes_ipv6 ipv4_ranges ipv6_ranges ipv4_cidrs ipv6_cidrs";

/// A key or a value that marks addresses as not in use.
pub(super) const RETIRED: &str = "retired deprecated decommissioned removed revoked expired inactive disabled blocked \
    obsolete deleted unused old former previous except excluded denied";

/// A field that marks addresses as not in use when it is false.
pub(super) const ACTIVE: &str = "active enabled";

/// A value that reports a failure.
pub(super) const FAILURE: &str =
    "error fail failed failure blocked banned denied forbidden unauthorized exceeded throttled";

/// Whether the whole text is one of the words. Letter case, `_`, `-` and spaces do not matter.
pub(super) fn is_one_of(text: &str, words: &str) -> bool {
    words.split(' ').any(|word| letters(word).eq(letters(text)))
}

fn letters(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}
