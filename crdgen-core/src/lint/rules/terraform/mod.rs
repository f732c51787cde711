//! What breaks `kubernetes_manifest`, though the server accepts it.

rules! {}
