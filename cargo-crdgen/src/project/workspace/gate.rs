//! The `cfg` conditions that a piece of source is behind, and whether they hold in a build.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use cargo_platform::{Cfg, CfgExpr};

/// Conditions that must all hold.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Gate {
    conditions: BTreeSet<CfgExpr>,
    /// Whether a macro may add conditions that the source does not show.
    pub is_untraced: bool,
}

/// What `cfg` can ask about one build of one crate. The platform is left open.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Configuration {
    pub features: BTreeSet<String>,
    pub is_test: bool,
    pub debug_assertions: bool,
}

impl Gate {
    /// The gate of what stands inside `cfg(...)`.
    pub fn of(condition: &str) -> Self {
        condition.parse().unwrap_or_else(|_| Self::default().untraced())
    }

    pub fn of_feature(feature: &str) -> Self {
        Self::of(&format!("feature = \"{feature}\""))
    }

    /// Both gates.
    pub fn and(mut self, other: &Gate) -> Self {
        self.conditions.extend(other.conditions.iter().cloned());
        self.is_untraced |= other.is_untraced;
        self
    }

    /// The conditions that it has and `other` lacks.
    pub fn beyond(&self, other: &Gate) -> Self {
        Self { conditions: &self.conditions - &other.conditions, is_untraced: self.is_untraced }
    }

    /// The gate that holds where this one does not.
    pub fn negated(&self) -> Self {
        let condition = match self.as_one() {
            CfgExpr::Not(inner) => *inner,
            other => CfgExpr::Not(Box::new(other)),
        };
        Self { conditions: [condition].into(), is_untraced: self.is_untraced }
    }

    /// Makes each of `gates` hold only where none before it does.
    pub fn take_turns<'a>(gates: impl Iterator<Item = &'a mut Gate>) {
        let mut otherwise = Gate::default();
        for gate in gates {
            let next = otherwise.clone().and(&gate.negated());
            *gate = std::mem::replace(&mut otherwise, next).and(gate);
        }
    }

    /// This gate, and whatever a macro adds.
    pub fn untraced(self) -> Self {
        Self { is_untraced: true, ..self }
    }

    pub fn has_conditions(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// Whether it holds in `build`. `None` if that depends on something else, such as the platform.
    pub fn holds(&self, build: &Configuration) -> Option<bool> {
        self.judge(&|cfg| build.answer(cfg))
    }

    /// Whether `build` has what is behind it, for all that is known.
    pub fn may_hold(&self, build: &Configuration) -> bool {
        self.holds(build) != Some(false)
    }

    /// Whether it could hold in `build` with some choice of the features in `optional`.
    pub fn may_hold_with(&self, build: &Configuration, optional: &BTreeSet<String>) -> bool {
        let is_optional = |cfg: &Cfg| feature_of(cfg).is_some_and(|feature| optional.contains(feature));
        self.judge(&|cfg| if is_optional(cfg) { None } else { build.answer(cfg) }) != Some(false)
    }

    /// The features that it mentions.
    pub fn features(&self) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        let mut pending: Vec<&CfgExpr> = self.conditions.iter().collect();
        while let Some(condition) = pending.pop() {
            match condition {
                CfgExpr::Not(inner) => pending.push(inner),
                CfgExpr::All(parts) | CfgExpr::Any(parts) => pending.extend(parts),
                CfgExpr::Value(cfg) => found.extend(feature_of(cfg).map(str::to_owned)),
                CfgExpr::True | CfgExpr::False => {}
            }
        }
        found
    }

    fn judge(&self, answer: Answer<'_>) -> Option<bool> {
        settle(self.conditions.iter(), false, answer)
    }

    fn as_one(&self) -> CfgExpr {
        match self.conditions.first() {
            Some(only) if self.conditions.len() == 1 => only.clone(),
            _ => CfgExpr::All(self.conditions.iter().cloned().collect()),
        }
    }
}

impl Configuration {
    fn answer(&self, cfg: &Cfg) -> Option<bool> {
        match cfg {
            Cfg::Name(name) if name.name == "test" => Some(self.is_test),
            Cfg::Name(name) if name.name == "debug_assertions" => Some(self.debug_assertions),
            _ => feature_of(cfg).map(|feature| self.features.contains(feature)),
        }
    }
}

/// Says whether a `cfg` is set, if that is known.
type Answer<'a> = &'a dyn Fn(&Cfg) -> Option<bool>;

fn feature_of(cfg: &Cfg) -> Option<&str> {
    match cfg {
        Cfg::KeyPair(key, feature) if key.name == "feature" => Some(feature),
        _ => None,
    }
}

fn evaluate(condition: &CfgExpr, answer: Answer<'_>) -> Option<bool> {
    match condition {
        CfgExpr::True => Some(true),
        CfgExpr::False => Some(false),
        CfgExpr::Not(inner) => evaluate(inner, answer).map(|holds| !holds),
        CfgExpr::All(parts) => settle(parts.iter(), false, answer),
        CfgExpr::Any(parts) => settle(parts.iter(), true, answer),
        CfgExpr::Value(cfg) => answer(cfg),
    }
}

/// One part with the value `decisive` gives the whole that value: false for `all`, true for `any`.
fn settle<'a>(parts: impl Iterator<Item = &'a CfgExpr>, decisive: bool, answer: Answer<'_>) -> Option<bool> {
    let values: Vec<Option<bool>> = parts.map(|part| evaluate(part, answer)).collect();
    if values.contains(&Some(decisive)) {
        Some(decisive)
    } else if values.contains(&None) {
        None
    } else {
        Some(!decisive)
    }
}

/// One condition, as it would stand inside `cfg(...)`.
impl fmt::Display for Gate {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_one().fmt(out)
    }
}

impl FromStr for Gate {
    type Err = cargo_platform::ParseError;

    fn from_str(condition: &str) -> Result<Self, Self::Err> {
        Ok(Self { conditions: [condition.parse()?].into(), is_untraced: false })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_judged_by_what_is_known_of_a_build() {
        let release = Configuration { features: ["a".to_owned()].into(), ..Configuration::default() };
        for (condition, holds, may_hold_with_b) in [
            ("test", Some(false), false),
            ("debug_assertions", Some(false), false),
            ("all(test, unix)", Some(false), false),
            ("any(test, feature = \"a\")", Some(true), true),
            ("any(test, feature = \"b\")", Some(false), true),
            ("feature = \"deleted\"", Some(false), false),
            ("not(feature = \"b\")", Some(true), true),
            ("any(test, unix)", None, true),
        ] {
            let gate = Gate::of(condition);
            assert_eq!(gate.holds(&release), holds, "{condition}");
            assert_eq!(gate.negated().holds(&release), holds.map(|holds| !holds), "{condition}");
            assert_eq!(gate.may_hold_with(&release, &["b".to_owned()].into()), may_hold_with_b, "{condition}");
        }
    }
}
