//! The tables of a bundle, version 3. Each is an array of fixed-width records, read in place.
//!
//! A record refers to another record by its index, and to several by a [`Span`]. A reference that is out of bounds
//! reads as empty. So loading need not check references, and no bundle can make a request panic.

use alloc::{string::String, vec::Vec};

use zerocopy::little_endian::{I64, U16, U32, U64, U128};
use zerocopy::{Immutable, IntoBytes, KnownLayout, TryFromBytes};

use super::format::{self, BundleError, Tag};
use crate::{Per, RuleAction, SourceKind, Space};

/// Declares the tables once, in the order of their sections, for reading and for writing.
macro_rules! tables {
    ($($(#[$doc:meta])* $tag:literal $name:ident: $record:ty,)*) => {
        /// The tables of a loaded bundle.
        pub(crate) struct Tables<'b> {
            pub(crate) policy: &'b Policy,
            /// The pool of strings.
            pub(crate) text: &'b str,
            $($(#[$doc])* pub(crate) $name: &'b [$record],)*
        }

        /// The same tables while a bundle is written.
        #[derive(Default)]
        pub(crate) struct OwnedTables {
            pub(crate) policy: Policy,
            pub(crate) text: String,
            $(pub(crate) $name: Vec<$record>,)*
        }

        impl<'b> Tables<'b> {
            pub(super) fn read(bytes: &'b [u8]) -> Result<Self, BundleError> {
                let [policy, text, $($name),*] = format::sections(bytes, [*b"PLCY", *b"TEXT", $(*$tag),*])?;
                let read = || Some(Self {
                    policy: Policy::try_ref_from_bytes(policy).ok()?,
                    text: str::from_utf8(text).ok()?,
                    $($name: <[$record]>::try_ref_from_bytes($name).ok()?,)*
                });
                read().ok_or(BundleError::Malformed)
            }

            pub(crate) fn copy(&self) -> OwnedTables {
                OwnedTables { policy: *self.policy, text: self.text.into(), $($name: self.$name.into(),)* }
            }
        }

        impl OwnedTables {
            #[inline(never)]
            pub(crate) fn sections(&self) -> Vec<(Tag, &[u8])> {
                let (policy, text) = (self.policy.as_bytes(), self.text.as_bytes());
                [(*b"PLCY", policy), (*b"TEXT", text), $((*$tag, self.$name.as_bytes())),*].into()
            }
        }
    };
}

tables! {
    /// Lists of strings, each a span of `text`.
    b"STRS" strings: Span,
    /// Lists of indexes.
    b"NUMS" numbers: U32,
    /// The ranges of every [`AddressMap`]: where each starts, and its value.
    b"IP4S" ipv4_starts: U32,
    b"IP4V" ipv4_values: U32,
    b"IP6S" ipv6_starts: U128,
    b"IP6V" ipv6_values: U32,
    /// Ascending numbers of prefix sets, each list a span of `numbers`. Prefixes and services both point here.
    b"SETS" set_lists: Span,
    b"SRCS" sources: SourceRecord,
    b"KEYS" keys: KeyRecord,
    b"SGNR" signers: Signer,
    b"BIND" bindings: Binding,
    /// Lists of patterns for reverse DNS, each pattern a span of `text`.
    b"HOST" host_patterns: Span,
    b"SRVC" services: ServiceRecord,
    /// The Bloom filter and the two hash tables that [`claims`](crate::verify::claims) describes.
    b"SIEV" sieve: U64,
    b"NAME" name_slots: U32,
    b"XMPT" exempt_token_slots: U32,
    b"RULE" rules: RuleRecord,
    b"COND" conditions: Condition,
    b"NETS" networks: Network,
    /// The patterns of every [`PatternSet`], their bytes, and the tries that find them.
    b"PTRN" patterns: Pattern,
    b"PTXT" pattern_bytes: u8,
    b"TRIE" nodes: Node,
    /// The names, the sets of lines and the lines of every [`RobotsRecord`].
    b"RBNM" robots_names: RobotsNameRecord,
    b"RBPT" robots_parts: RobotsPart,
    b"RBLN" robots_lines: RobotsLineRecord,
}

macro_rules! records {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, TryFromBytes, IntoBytes, Immutable, KnownLayout)]
        #[repr(C)]
        pub(crate) struct $name { $($(#[$field_doc])* pub(crate) $field: $kind,)* }
    )*};
}

records! {
    /// A run of one table's records, or of the pool's bytes.
    struct Span {
        start: U32,
        length: U32,
    }

    /// Sorted, disjoint ranges of addresses, each with a value.
    struct AddressMap {
        ipv4: Span,
        ipv6: Span,
    }

    /// What holds for the whole site.
    struct Policy {
        space: Space,
        /// Sorted, in `strings`.
        exempt_paths: Span,
        exempt_tokens: Span,
        authorities: Span,
        /// The [`ClientKind`](crate::verify::address::ClientKind) of every address. It is worked out from the next
        /// three.
        client_kinds: AddressMap,
        proxies: AddressMap,
        cdns: AddressMap,
        /// The sources that list further proxies, in `numbers`.
        proxy_lists: Span,
        /// Until this time, every proxy list is unexpired and none is [`CopyState::Doubted`].
        proxies_known_until: I64,
        /// Every pattern that a lookup resolves. Empty where DNS is turned off.
        host_patterns: Span,
        asks_dns: bool,
        dns_wait_ms: U32,
        /// The length of the shortest anchor in the sieve, and of the longest name that covers a family of tokens.
        shortest_anchor: u8,
        longest_family: u8,
        /// The services that stand for an empty `User-Agent` and for an unknown crawler, or [`NONE`].
        empty_user_agent: U32,
        unknown_crawler: U32,
        /// The patterns of the rules' conditions. Each value is an index of `conditions`.
        hosts: ConditionPatterns,
        paths: ConditionPatterns,
        query_keys: ConditionPatterns,
        /// Each value is an index of `networks`, or [`NONE`].
        networks: AddressMap,
        /// The hosts that have a robots.txt. Each value is an index into `robots_sources`, and the lowest decides.
        robots_hosts: PatternSet,
        /// In `numbers`.
        robots_sources: Span,
    }

    /// A document, a list, a key directory or a robots.txt. Prefixes in the configuration are a list that has no URL
    /// and never expires.
    struct SourceRecord {
        url: Span,
        kind: SourceKind,
        /// The labels of a list's `select`, one a line.
        selection: Span,
        state: CopyState,
        /// Milliseconds since the epoch, or [`NO_TIME`].
        received: I64,
        modified: I64,
        expires: I64,
        /// Each value is a [`Governing`](super::ranges::Governing).
        addresses: AddressMap,
        keys: Span,
        robots: RobotsRecord,
    }

    /// A robots.txt. Its records refer to each other by their indexes within these spans.
    struct RobotsRecord {
        /// A hash table of `names`, in `numbers`.
        slots: Span,
        names: Span,
        parts: Span,
        /// The longest first.
        lines: Span,
    }

    /// A name in a `User-agent` line, in the standard reading of the file and in the lenient one.
    struct RobotsNameRecord {
        name: Span,
        has_group: [bool; 2],
        /// In `numbers`.
        parts: [Span; 2],
    }

    /// Some lines of a group. Each pattern's value is its line.
    struct RobotsPart {
        allow: PatternSet,
        disallow: PatternSet,
    }

    struct RobotsLineRecord {
        number: U32,
        length: U32,
        text: Span,
    }

    struct KeyRecord {
        public: [u8; 32],
        thumbprint: Span,
        kid: Span,
        not_before: I64,
        expires: I64,
    }

    /// An agent that `Signature-Agent` can name.
    struct Signer {
        directory_url: Span,
        /// The source with its keys. [`NONE`] where the site checks no signatures.
        source: U32,
        /// The first service that it signs for.
        service: U32,
    }

    /// The prefix sets of one source that a service sends from.
    struct Binding {
        source: U32,
        set_list: U32,
    }

    /// A configured name, with everything precomputed that a request needs.
    struct ServiceRecord {
        name: Span,
        /// Empty for a script or an unknown crawler.
        origin: Span,
        category: Span,
        enforce: bool,
        /// Whether it also covers the tokens that start with its name and a hyphen.
        family: bool,
        shared: bool,
        hosted_browser: bool,
        completeness: Completeness,
        bindings: Span,
        /// The worst state of those sources, and their earliest expiry.
        state: CopyState,
        expires: I64,
        host_patterns: Span,
        /// Indexes of `signers`, in `numbers`, and whether one of them has a source.
        signers: Span,
        has_keys: bool,
        /// The lists (in `numbers`) and host patterns of all services of its origin.
        operator_lists: Span,
        operator_host_patterns: Span,
        /// The index of its category in `conditions`.
        category_condition: U32,
        /// The [`Outcomes`](crate::verify::rules::Outcomes) for which a rule may match, and for which such a rule
        /// reads the request's host or target.
        ruled_outcomes: u8,
        outcomes_that_need_target: u8,
        /// `robots_fallbacks` names the robots.txt groups to follow if the service has none, in `strings`.
        /// `robots_twin` is another crawler with the same `User-Agent`. Both are empty if the site has no `[[robots]]`.
        robots_fallbacks: Span,
        robots_twin: Span,
    }

    struct RuleRecord {
        name: Span,
        action: RuleAction,
        mode: RuleMode,
        outcomes: u8,
        /// Ascending indexes of `conditions`, in `numbers`: the names and categories that it covers and leaves out.
        subjects: Span,
        except: Span,
        /// The same for each [`Part`](crate::verify::rules::Part) of a request. An empty span matches every request.
        parts: [Span; 4],
        /// Whether it matches only what robots.txt disallows.
        asks_robots_txt: bool,
        status: U16,
        message: Span,
        /// Names and values in turn, in `strings`.
        headers: Span,
        redirect: Span,
        per: Per,
        interval_micros: U64,
        burst: U32,
        /// Its conditions on the request, in words.
        description: Span,
    }

    /// Something that a rule can ask for. The four outcomes come first, and then each service's name.
    struct Condition {
        /// The rules that are filed under it, ascending, in `numbers`. There is one filing for each combination of a
        /// readable or unreadable host and path.
        filed_rules: [Span; 4],
    }

    /// A prefix in a rule's `networks`.
    struct Network {
        condition: U32,
        /// The smallest network that contains this one, or [`NONE`]. It has a lower index.
        enclosing: U32,
    }

    struct ConditionPatterns {
        /// For `reject` and `limit` rules. They are matched against the request in lower case.
        loose: PatternSet,
        /// For `allow` and `grant` rules.
        strict: PatternSet,
    }

    /// Wildcard patterns, with the two tries that [`patterns`](crate::verify::patterns) describes.
    struct PatternSet {
        patterns: Span,
        /// The root of each trie: a span of one node, or of none.
        anchored: Span,
        floating: Span,
    }

    struct Pattern {
        /// In `pattern_bytes`.
        bytes: Span,
        value: U32,
    }

    struct Node {
        /// The bytes that lead from its parent to it, in `pattern_bytes`, and the first of them.
        label: Span,
        first_byte: u8,
        /// Sorted by `first_byte`.
        children: Span,
        patterns: Span,
    }
}

/// Stands for no index, and for no time.
pub(crate) const NONE: u32 = u32::MAX;
pub(crate) const NO_TIME: i64 = i64::MIN;

/// Ordered from worst to best.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, TryFromBytes, IntoBytes, Immutable)]
#[repr(u8)]
pub(crate) enum CopyState {
    #[default]
    Missing,
    /// A list whose latest version is held back. It can confirm a claim, but cannot refute one.
    Doubted,
    Held,
}

/// Who says that a service's evidence covers all of its requests, so that any other request is false.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable)]
#[repr(u8)]
pub(crate) enum Completeness {
    /// Nobody says so.
    #[default]
    Partial,
    /// Its SAIL document does not list it at all.
    NotInDocument,
    /// Its SAIL document says so.
    Document,
    /// The catalogue or the site says that the lists and reverse DNS together are complete.
    ListsAndDns,
    /// The site says that the lists alone are complete.
    Lists,
}

/// A rule's own `mode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, TryFromBytes, IntoBytes, Immutable)]
#[repr(u8)]
pub(crate) enum RuleMode {
    /// The rule sets no mode, so the claimed service's mode applies.
    #[default]
    Inherited,
    Observe,
    Enforce,
}

impl Span {
    #[inline]
    pub(crate) fn of<T>(self, table: &[T]) -> &[T] {
        table.get(self.range()).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn range(self) -> core::ops::Range<usize> {
        let start = self.start.get() as usize;
        start..start.wrapping_add(self.length.get() as usize)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.length == 0
    }
}

impl<'b> Tables<'b> {
    #[inline(never)]
    pub(crate) fn text(&self, span: Span) -> &'b str {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub(crate) fn strings(&self, list: Span) -> impl Iterator<Item = &'b str> + Clone {
        list.of(self.strings).iter().map(|&span| self.text(span))
    }

    #[inline]
    pub(crate) fn numbers(&self, list: Span) -> impl Iterator<Item = u32> + Clone + use<'b> {
        list.of(self.numbers).iter().map(|number| number.get())
    }

    /// Whether an ascending list holds the number.
    #[inline]
    pub(crate) fn list_holds(&self, list: Span, number: u32) -> bool {
        list.of(self.numbers).binary_search_by_key(&number, |listed| listed.get()).is_ok()
    }
}
