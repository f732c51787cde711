//! crdgen against the real server and clients.

mod builtin;
mod derive;

mod versions;
