//! What breaks kubectl, though the server accepts it.

rules! {}
