//! The pinned fetcher: every outgoing request goes through it.
