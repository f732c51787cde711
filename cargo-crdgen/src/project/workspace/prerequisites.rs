//! Says which dependencies are too old for the derive, before the compiler says it a hundred times over.

use anyhow::{Result, ensure};
use semver::{Comparator, Op, VersionReq};

use super::Package;
use super::select::CORE;

/// The oldest major release of each crate that the derive works with.
const OLDEST: [(&str, u64); 4] = [("kube", 2), ("kube-core", 2), ("kube-derive", 2), ("schemars", 1)];

/// Fails if `package` has types that cannot compile with its dependencies.
pub fn check(package: &Package) -> Result<()> {
    let mut upgrades = Vec::new();
    for (name, oldest) in OLDEST {
        // A package may keep an older release beside the one that its types use.
        let requirements: Vec<&VersionReq> =
            package.dependencies().filter(|it| it.name == name).map(|it| &it.req).collect();
        if let Some(first) = requirements.first()
            && requirements.iter().all(|requirement| stays_below(requirement, oldest))
        {
            upgrades
                .push(format!("{name} from {} to {oldest} or later", first.to_string().trim_start_matches(['^', '='])));
        }
    }
    let has_types =
        || package.dependencies().any(|it| it.name == CORE) && package.has_source(|it| it.contains("SafeCrd"));
    ensure!(
        upgrades.is_empty() || !has_types(),
        "to derive `SafeCrd` in {}, upgrade {}",
        package.name,
        upgrades.join(", and ")
    );
    Ok(())
}

/// Whether every version that meets `requirement` has a major number below `major`.
fn stays_below(requirement: &VersionReq, major: u64) -> bool {
    let is_ceiling = |bound: &Comparator| match bound.op {
        Op::Greater | Op::GreaterEq => false,
        Op::Less => (bound.major, bound.minor.unwrap_or(0), bound.patch.unwrap_or(0)) <= (major, 0, 0),
        _ => bound.major < major,
    };
    requirement.comparators.iter().any(is_ceiling)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_requirement_that_rules_the_release_out_is_too_old() {
        let is_too_old = |requirement: &str| stays_below(&requirement.parse().unwrap(), 2);
        assert!(["1", "0.99.0", "=1.1.0", "~1.1", "1.*", ">=0.90, <2"].into_iter().all(is_too_old));
        assert!(!["2", "5.3", "*", ">=0.90", ">=1, <2.1"].into_iter().any(is_too_old));
    }
}
