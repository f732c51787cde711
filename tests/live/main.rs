//! crdgen against the real server and clients.

mod builtin;
mod cel;
mod derive;

mod versions;
