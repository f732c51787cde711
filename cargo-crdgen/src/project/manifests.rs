//! Finding and reading the `Cargo.toml` files of the project that a command is run in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;

use crate::project::files::shown;

/// The manifests of a package and of its workspace, which may be one file.
pub struct Manifests {
    pub package: PathBuf,
    pub workspace: PathBuf,
}

impl Manifests {
    /// Those of the package that `--manifest-path` names, or that the current folder is in, if there is one.
    pub fn locate(given: Option<&Path>) -> Result<Option<Self>> {
        let Some(package) = nearest_manifest(given)? else { return Ok(None) };
        // Starting Cargo takes longer than most checks, and a manifest that has this table is the root of its workspace.
        if read_manifest::<serde_json::Value>(&package)?.get("workspace").is_some() {
            return Ok(Some(Self { workspace: package.clone(), package }));
        }
        let mut command = cargo();
        command.args(["locate-project", "--workspace", "--message-format=plain", "--manifest-path"]).arg(&package);
        let cannot = || format!("cannot find the workspace of {}, which may hold settings", shown(&package));
        let output = command.stdin(Stdio::null()).output().context("cannot run Cargo").with_context(cannot)?;
        ensure!(output.status.success(), "{}\n{}", cannot(), String::from_utf8_lossy(&output.stderr).trim());
        let workspace = String::from_utf8(output.stdout)?.trim_end().into();
        Ok(Some(Self { package, workspace }))
    }
}

/// The Cargo that runs this command, or else the one on the `PATH`.
pub fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// The `Cargo.toml` that `--manifest-path` names, or else the nearest one at or above the current folder. With neither,
/// a command on files has no need of Cargo.
pub fn nearest_manifest(given: Option<&Path>) -> Result<Option<PathBuf>> {
    let here = std::env::current_dir().context("cannot read the current folder")?;
    let mut above = here.ancestors().map(|folder| folder.join("Cargo.toml"));
    Ok(given.map(|path| here.join(path)).or_else(|| above.find(|path| path.is_file())))
}

/// Parses the parts of the `Cargo.toml` at `path` that `T` names.
pub fn read_manifest<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", shown(path)))?;
    toml::from_str(&text).with_context(|| format!("cannot use {}", shown(path)))
}
