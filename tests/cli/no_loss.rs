//! No command loses a file or a meaning.
