//! Holding each schema against its type.
