//! Objects that were stored under the CRDs of the last release.
