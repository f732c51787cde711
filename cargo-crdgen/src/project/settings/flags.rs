//! The flags that win over the settings, or say where they are.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use crdgen_core::crd::KubeVersion;
use crdgen_engine::finding::{Profile, Rule};
use crdgen_engine::rules::rule_named;

/// The flags that say what to check. Every command takes them.
#[derive(Debug, clap::Args)]
pub struct CheckFlags {
    /// The programs to check against; the clients include apiserver [default: all but flux]
    #[arg(long, global = true, help_heading = "Checks", value_name = "PROFILES", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Profile::ALL.map(Profile::name)).try_map(|name| name.parse::<Profile>()))]
    pub profile: Vec<Profile>,
    /// The server's version, from 1.29 up [default: 1.34]
    #[arg(long, global = true, help_heading = "Checks", value_name = "VERSION")]
    pub kube_version: Option<KubeVersion>,
    /// Fail on warnings too
    #[arg(long, global = true, help_heading = "Checks")]
    pub deny_warnings: bool,
    /// Switch a rule off
    #[arg(long, global = true, help_heading = "Checks", value_name = "RULE", value_delimiter = ',')]
    #[arg(value_parser = rule_named)]
    pub allow: Vec<&'static Rule>,
    /// In folders, leave out the files and folders that match this glob
    #[arg(long, global = true, help_heading = "Checks", value_name = "GLOB")]
    pub exclude_path: Vec<String>,
    /// The Cargo.toml of the package or workspace [default: the nearest one]
    #[arg(long, global = true, help_heading = "Checks", value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
}
