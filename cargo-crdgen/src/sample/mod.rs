//! Makes resources from a schema.
