//! Transom's stateless relay.
