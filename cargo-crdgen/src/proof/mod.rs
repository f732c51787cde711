//! Proves things about the values that schemas admit.
