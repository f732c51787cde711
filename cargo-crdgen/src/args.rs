//! The command line. Each command's own arguments are in its file under `commands/`.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::finding::{Profile, Rule};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Args, ColorChoice, CommandFactory, Parser, ValueEnum};
use crdgen_core::crd::KubeVersion;
use crdgen_core::server::suggest;

use crate::commands::{Command, generate};

const EXIT_STATUS: &str = "\
Exit status:
  0  Nothing failed
  1  An error-level finding, or a stale file
  2  The command could not run: usage, a missing path, no input, a compile error

Settings live in [package.metadata.crdgen] and [workspace.metadata.crdgen]. Flags win.";

/// Generate, check and package Kubernetes CRDs.
///
/// With no command, finds every type that derives SafeCrd, checks the CRDs, and writes
/// crds/<plural>.<group>.yaml beside each package's manifest.
#[derive(Debug, Parser)]
#[command(name = "cargo-crdgen", bin_name = "cargo crdgen", version, after_help = EXIT_STATUS, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub generate: generate::Args,
    #[command(flatten)]
    pub common: Common,
}

impl Cli {
    /// Parses the process's arguments, or exits with the usage. Cargo passes the subcommand's name first.
    pub fn from_command_line() -> Self {
        let mut arguments: Vec<OsString> = std::env::args_os().collect();
        if arguments.get(1).is_some_and(|first| first == "crdgen") {
            arguments.remove(1);
        }
        Self::parse_from(arguments)
    }

    /// Exits with a usage error.
    pub fn refuse(message: &str) -> ! {
        Self::command().error(ErrorKind::ArgumentConflict, message).exit()
    }
}

/// The flags that every command takes.
#[derive(Debug, Args)]
pub struct Common {
    /// The programs to check against; the clients include apiserver [default: all]
    #[arg(long, global = true, help_heading = "Checks", value_name = "PROFILES", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(["apiserver", "kubectl", "terraform"]).try_map(|name| name.parse::<Profile>()))]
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
    /// The Cargo.toml of the package or workspace [default: the nearest one]
    #[arg(long, global = true, help_heading = "Checks", value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,

    /// How to print findings
    #[arg(long, global = true, help_heading = "Output", value_enum, default_value_t)]
    pub format: Format,
    /// When to use colour
    #[arg(long, global = true, help_heading = "Output", value_name = "WHEN", env = "CARGO_TERM_COLOR")]
    #[arg(default_value_t, hide_env = true)]
    pub color: ColorChoice,
    /// Print findings only, without progress or a summary
    #[arg(short, long, global = true, help_heading = "Output", conflicts_with = "verbose")]
    pub quiet: bool,
    /// Show notes and every repeat of a finding; twice, make Cargo verbose too
    #[arg(short, long, global = true, help_heading = "Output", action = clap::ArgAction::Count)]
    pub verbose: u8,
}

impl Common {
    /// Whether the report lists each note, instead of counting them.
    pub fn lists_notes(&self) -> bool {
        self.verbose > 0 || !matches!(self.format, Format::Human | Format::Github)
    }
}

/// How findings are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// Like rustc, with repeats grouped
    #[default]
    Human,
    /// One JSON document with every finding
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// The changes that diff or --baseline found, for release notes
    Markdown,
}

/// The rule called `name`, or a message that suggests the nearest.
pub fn rule_named(name: &str) -> Result<&'static Rule, String> {
    let rules = crate::rules::all_rules();
    if let Some(rule) = rules.iter().find(|rule| rule.name == name) {
        return Ok(rule);
    }
    let hint = suggest::did_you_mean(name, rules.iter().map(|rule| rule.name), "`cargo crdgen explain` lists them");
    Err(format!("there is no rule `{name}`; {hint}"))
}
