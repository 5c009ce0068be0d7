//! The rules for every outgoing request: URLs, addresses, redirects and limits.
