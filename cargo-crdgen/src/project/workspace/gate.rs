//! The `cfg` conditions that a type is behind.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use cargo_platform::{Cfg, CfgExpr};

/// Conditions that must all hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Gate(BTreeSet<CfgExpr>);

impl Gate {
    /// Adds the condition inside a `cfg(...)`. One that does not parse cannot be about tests or features alone.
    pub fn require(&mut self, condition: &str) {
        self.0.extend(condition.parse::<CfgExpr>().ok());
    }

    pub fn require_feature(&mut self, feature: &str) {
        self.require(&format!("feature = \"{feature}\""));
    }

    pub fn is_open(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it holds outside tests, with `features` on. `None` if that depends on something else, such as the platform.
    pub fn holds(&self, features: &BTreeSet<String>) -> Option<bool> {
        Build { features, is_test: false }.settle(self.0.iter(), false)
    }

    /// Whether the test build and the operator disagree on it.
    pub fn differs_in_tests(&self, features: &BTreeSet<String>) -> bool {
        self.holds(features) != Build { features, is_test: true }.settle(self.0.iter(), false)
    }

    /// The features that it mentions.
    pub fn features(&self) -> Vec<String> {
        let (mut found, mut pending): (Vec<String>, Vec<&CfgExpr>) = (Vec::new(), self.0.iter().collect());
        while let Some(condition) = pending.pop() {
            match condition {
                CfgExpr::Not(inner) => pending.push(inner),
                CfgExpr::All(parts) | CfgExpr::Any(parts) => pending.extend(parts),
                CfgExpr::Value(Cfg::KeyPair(key, feature)) if key.name == "feature" => found.push(feature.clone()),
                _ => {}
            }
        }
        found
    }
}

/// What is known about a build.
struct Build<'a> {
    features: &'a BTreeSet<String>,
    is_test: bool,
}

impl Build<'_> {
    fn evaluate(&self, condition: &CfgExpr) -> Option<bool> {
        match condition {
            CfgExpr::True => Some(true),
            CfgExpr::False => Some(false),
            CfgExpr::Not(inner) => self.evaluate(inner).map(|holds| !holds),
            CfgExpr::All(parts) => self.settle(parts.iter(), false),
            CfgExpr::Any(parts) => self.settle(parts.iter(), true),
            CfgExpr::Value(Cfg::Name(name)) if name.name == "test" => Some(self.is_test),
            CfgExpr::Value(Cfg::KeyPair(key, feature)) if key.name == "feature" => {
                Some(self.features.contains(feature))
            }
            CfgExpr::Value(_) => None,
        }
    }

    /// One part with the value `decisive` gives the whole that value: false for `all`, true for `any`.
    fn settle<'a>(&self, parts: impl Iterator<Item = &'a CfgExpr>, decisive: bool) -> Option<bool> {
        let values: Vec<Option<bool>> = parts.map(|part| self.evaluate(part)).collect();
        if values.contains(&Some(decisive)) { Some(decisive) } else { (!values.contains(&None)).then_some(!decisive) }
    }
}

/// One condition, as it would stand inside `cfg(...)`.
impl fmt::Display for Gate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.first() {
            Some(only) if self.0.len() == 1 => only.fmt(out),
            _ => CfgExpr::All(self.0.iter().cloned().collect()).fmt(out),
        }
    }
}

impl FromStr for Gate {
    type Err = cargo_platform::ParseError;

    fn from_str(condition: &str) -> Result<Self, Self::Err> {
        Ok(Self([condition.parse()?].into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_judged_as_outside_tests() {
        let features = BTreeSet::from(["a".to_owned()]);
        for (condition, expected) in [
            ("test", Some(false)),
            ("all(test, unix)", Some(false)),
            ("any(test, feature = \"a\")", Some(true)),
            ("any(test, feature = \"b\")", Some(false)),
            ("not(feature = \"b\")", Some(true)),
            ("any(test, unix)", None),
        ] {
            assert_eq!(condition.parse::<Gate>().unwrap().holds(&features), expected, "{condition}");
        }
    }
}
