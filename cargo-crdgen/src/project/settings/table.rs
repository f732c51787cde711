//! The settings as a `Cargo.toml` spells them.

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;

use crdgen_core::crd::KubeVersion;
use crdgen_engine::diff;
use crdgen_engine::finding::Profile;
use crdgen_engine::render::is_unprintable;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{Allowance, FileNameTemplate};
use crate::project::packages::Order;

/// The parts of a `Cargo.toml` that hold settings.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Manifest {
    pub package: Section,
    pub workspace: Section,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Section {
    pub metadata: Metadata,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub crdgen: Table,
}

/// One `crdgen` table.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Table {
    pub profile: Option<Vec<Profile>>,
    #[serde(deserialize_with = "parsed")]
    pub kube_version: Option<KubeVersion>,
    pub deny_warnings: Option<bool>,
    pub out_dir: Option<PathBuf>,
    #[serde(deserialize_with = "parsed")]
    pub file_name: Option<FileNameTemplate>,
    #[serde(deserialize_with = "comments")]
    pub header: Option<String>,
    pub features: Option<Vec<String>>,
    #[serde(deserialize_with = "allowances")]
    pub allow: Vec<Allowance>,
    #[serde(deserialize_with = "one_or_many")]
    pub exclude: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub samples: Vec<String>,
    pub packages: Vec<Order>,
}

fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(deserializer: D) -> Result<Option<T>, D::Error> {
    String::deserialize(deserializer)?.parse().map(Some).map_err(D::Error::custom)
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string, or a list of strings")]
    enum Texts {
        One(String),
        Many(Vec<String>),
    }

    Ok(match Texts::deserialize(deserializer)? {
        Texts::One(text) => vec![text],
        Texts::Many(texts) => texts,
    })
}

/// Each line as a YAML comment. One that is a comment already stays as it is.
fn comments<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let mut comments = String::new();
    for line in one_or_many(deserializer)?.join("\n").lines().map(str::trim_end) {
        // YAML ends a comment at several of these, and what followed would be part of the CRD.
        if let Some(character) = line.chars().find(|c| *c != '\t' && (is_unprintable(*c) || is_no_character(*c))) {
            return Err(D::Error::custom(format!("a comment cannot hold `{}`", character.escape_default())));
        }
        let mark = match line.chars().next() {
            None => "#",
            Some('#') => "",
            Some(_) => "# ",
        };
        comments.extend([mark, line, "\n"]);
    }
    Ok(Some(comments))
}

/// Whether YAML refuses `character` in the middle of a file.
fn is_no_character(character: char) -> bool {
    matches!(character, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whoever reads the release notes is owed a reason for each break that was accepted.
fn allowances<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Allowance>, D::Error> {
    let allowances = Vec::<Allowance>::deserialize(deserializer)?;
    let has_reason = |allowance: &Allowance| allowance.reason.as_ref().is_some_and(|reason| !reason.trim().is_empty());
    match allowances.iter().find(|allowance| diff::RULES.contains(&allowance.rule) && !has_reason(allowance)) {
        Some(Allowance { rule, .. }) => Err(D::Error::custom(format!(
            "a waiver needs a reason: write {{ rule = \"{}\", reason = \"…\" }}",
            rule.name
        ))),
        None => Ok(allowances),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn header(value: &str) -> Result<Option<String>, toml::de::Error> {
        toml::from_str::<Table>(&format!("header = {value}")).map(|table| table.header)
    }

    #[test]
    fn every_line_of_a_header_is_a_comment() {
        let expected = Some("# a: 1\n#\n# ---\n## b\n".to_owned());
        assert_eq!(header(r###""a: 1\r\n\n---\n## b\n""###).unwrap(), expected);
        assert_eq!(header(r###"["a: 1", "", "---", "## b"]"###).unwrap(), expected);
        for breaks in [r#""a\rb: 1""#, r#""a\u2028b: 1""#, r#""a\u0085b: 1""#] {
            assert!(header(breaks).unwrap_err().to_string().contains("a comment cannot hold"), "{breaks}");
        }
    }
}
