//! The examples of the search, on a real server.
