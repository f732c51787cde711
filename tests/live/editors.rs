//! The JSON schemas in a real language server.
