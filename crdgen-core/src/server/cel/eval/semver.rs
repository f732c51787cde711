//! Semantic versions, ordered by precedence.

use semver::{BuildMetadata, Version};

/// A version without its build metadata, which has no part in comparisons.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::server::cel) struct Semver(Version);

impl Semver {
    /// To `normalize` is to allow a `v` in front, leading zeros, and a missing minor or patch number.
    pub fn parse(text: &str, normalize: bool) -> Option<Self> {
        let version = if normalize { Version::parse(&normalized(text)) } else { Version::parse(text) };
        Some(Self(Version { build: BuildMetadata::EMPTY, ..version.ok()? }))
    }

    pub fn part(&self, name: &str) -> Option<u64> {
        match name {
            "major" => Some(self.0.major),
            "minor" => Some(self.0.minor),
            "patch" => Some(self.0.patch),
            _ => None,
        }
    }
}

fn normalized(text: &str) -> String {
    let parts = text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(|part| match part.trim_start_matches('0') {
        _ if part.len() <= 1 => part.to_owned(),
        trimmed if trimmed.starts_with(|c: char| c.is_ascii_digit()) => trimmed.to_owned(),
        trimmed => format!("0{trimmed}"),
    });
    parts.chain(std::iter::repeat("0".to_owned())).take(3).collect::<Vec<_>>().join(".")
}
