//! The server version that a verdict is for.

use std::fmt;
use std::str::FromStr;

/// A Kubernetes 1.x release, by its minor number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KubeVersion(pub u32);

impl KubeVersion {
    /// The oldest server that crdgen knows.
    pub const OLDEST: Self = Self(29);
    /// The newest server that crdgen knows. A later one is taken to behave like it.
    pub const NEWEST: Self = Self(37);
}

impl Default for KubeVersion {
    fn default() -> Self {
        Self(34)
    }
}

impl fmt::Display for KubeVersion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "1.{}", self.0)
    }
}

/// Takes `1.31`, and what `kubectl version` prints: `v1.31.4-eks-1`.
impl FromStr for KubeVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let minor = text.strip_prefix('v').unwrap_or(text).strip_prefix("1.").and_then(|rest| rest.split('.').next());
        match minor.and_then(|minor| minor.parse().ok()).map(Self) {
            Some(version) if version >= Self::OLDEST => Ok(version),
            _ => Err(format!("expected a Kubernetes version from {} up, such as {}", Self::OLDEST, Self::default())),
        }
    }
}
