//! crdgen against the real server and clients.
