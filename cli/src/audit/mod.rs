//! Reports on access logs.
