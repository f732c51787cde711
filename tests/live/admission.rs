//! The model of admission against real servers.
