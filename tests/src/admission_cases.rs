//! Writes of resources, with what the server does with each.
