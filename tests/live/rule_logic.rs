//! The examples of rules that cannot work, on a real server.
