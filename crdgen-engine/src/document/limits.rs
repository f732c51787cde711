//! Limits on input. Each is far above any real CRD.

/// The largest file. A server takes 3 MiB a request; a bundle holds many.
pub const FILE_BYTES: usize = 64 << 20;

/// The largest file that is [streamed](super::stream), such as all the resources of a kind.
pub const STREAM_BYTES: usize = 256 << 20;

/// The most keys and values in a file, or in one object of a stream, with aliases expanded. The 1.5 MiB that a server
/// stores cannot hold as many.
pub const NODES: usize = 1_000_000;

/// The most documents, and objects with members, in a file. Each takes ten times the memory of any other value.
pub const OBJECTS: usize = 320_000;

/// The deepest nesting of lists and objects. A field of a schema takes two levels, and a pod template about 25.
pub const DEPTH: usize = 1_000;

/// The most text that a file's aliases may add, counted as JSON.
pub const ALIAS_BYTES: usize = 16 << 20;

/// The stack that work on a value [`DEPTH`] levels deep needs.
pub const STACK_BYTES: usize = 64 << 20;

/// The most text that one file's findings may take, paths included. The rest are only counted.
pub const FINDING_BYTES: usize = 16 << 20;
