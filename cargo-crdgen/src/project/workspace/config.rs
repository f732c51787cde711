//! What Cargo's configuration says of running tests.
//!
//! Cargo has no stable command that prints it. Only the keys that are needed are looked at, so that no other can fail a run.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use cargo_platform::{Cfg, CfgExpr};
use serde_json::Value;

use crate::project::manifests::read_manifest;

/// How the tests of one platform are run.
pub struct RunConfig {
    /// The program that runs them and its arguments, or nothing.
    pub runner: Vec<OsString>,
    /// The entries of `[env]`.
    pub variables: BTreeMap<String, Variable>,
    /// Where the standard library is, for a binary that links to it dynamically.
    pub standard_library: PathBuf,
}

pub struct Variable {
    pub value: OsString,
    /// Whether it wins over the shell's.
    pub force: bool,
}

/// One `config.toml`.
struct ConfigFile {
    table: Value,
    /// Where its relative paths start.
    base: PathBuf,
}

/// What the compiler says of the platform that is built for.
struct Platform {
    name: String,
    standard_library: PathBuf,
    cfgs: Vec<Cfg>,
}

impl RunConfig {
    /// That of the current folder. `target` is the flag of that name.
    pub fn read(target: Option<&str>) -> Result<Self> {
        let here = env::current_dir().context("cannot read the current folder")?;
        let files = ConfigFile::all(&here)?;
        let platform = Platform::ask(target, &files)?;
        // A later entry replaces an earlier one.
        let variables = files.iter().rev().flat_map(ConfigFile::variables).collect();
        Ok(Self { runner: runner(&platform, &files, &here), variables, standard_library: platform.standard_library })
    }
}

impl ConfigFile {
    /// The files that apply in the folder `here`. An earlier one wins over a later one.
    fn all(here: &Path) -> Result<Vec<Self>> {
        let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
        let mut files = Vec::new();
        for folder in here.ancestors().map(|folder| folder.join(".cargo")).chain(home) {
            if let Some(path) = ["config", "config.toml"].map(|name| folder.join(name)).iter().find(|it| it.is_file()) {
                Self::add(path, &mut files)?;
            }
        }
        Ok(files)
    }

    /// Adds the file at `path`, and those that it includes. Cargo has already refused a circle of them.
    fn add(path: &Path, files: &mut Vec<Self>) -> Result<()> {
        let table: Value = read_manifest(path)?;
        let includes = table["include"].as_array().into_iter().flatten().rev();
        let included: Vec<PathBuf> = includes
            .filter_map(|include| include.as_str().or(include["path"].as_str()))
            .map(|name| path.with_file_name("").join(name))
            .collect();
        files.push(Self { table, base: path.ancestors().nth(2).unwrap_or(path).to_owned() });
        included.iter().filter(|path| path.is_file()).try_for_each(|path| Self::add(path, files))
    }

    fn variables(&self) -> impl Iterator<Item = (String, Variable)> {
        self.table["env"].as_object().into_iter().flatten().filter_map(|(name, entry)| {
            let text = entry.as_str().or(entry["value"].as_str())?;
            let value = if entry["relative"] == true { self.base.join(text).into() } else { text.into() };
            Some((name.clone(), Variable { value, force: entry["force"] == true }))
        })
    }

    /// The runner of the first `[target.KEY]` whose key `applies`.
    fn runner(&self, applies: impl Fn(&str) -> bool) -> Option<Vec<OsString>> {
        let mut tables = self.table["target"].as_object()?.iter().filter(|(key, _)| applies(key));
        tables.find_map(|(_, table)| table.get("runner")).map(|runner| command_line(runner, &self.base))
    }
}

impl Platform {
    fn ask(target: Option<&str>, files: &[ConfigFile]) -> Result<Self> {
        let configured = files.iter().find_map(|file| words(&file.table["build"]["target"]).first().copied());
        let target =
            target.map(str::to_owned).or(env::var("CARGO_BUILD_TARGET").ok()).or(configured.map(str::to_owned));
        let target = target.filter(|target| target != "host-tuple");

        let configured = files.iter().find_map(|file| command_line(&file.table["build"]["rustc"], &file.base).pop());
        let mut rustc = Command::new(env::var_os("RUSTC").or(configured).unwrap_or_else(|| "rustc".into()));
        rustc.args(["--print=host-tuple", "--print=target-libdir", "--print=cfg"]);
        rustc.args(target.iter().map(|target| format!("--target={target}")));
        let output = rustc.stdin(Stdio::null()).output().context("cannot run rustc")?;
        ensure!(output.status.success(), "rustc says: {}", String::from_utf8_lossy(&output.stderr).trim());

        let printed = String::from_utf8_lossy(&output.stdout);
        let mut lines = printed.lines();
        let host = lines.next().unwrap_or_default();
        Ok(Self {
            name: target.unwrap_or_else(|| host.to_owned()),
            standard_library: lines.next().unwrap_or_default().into(),
            cfgs: lines.filter_map(|line| line.parse().ok()).collect(),
        })
    }
}

/// A variable wins over a table with the platform's name, and that over a table with a `cfg`.
fn runner(platform: &Platform, files: &[ConfigFile], here: &Path) -> Vec<OsString> {
    let variable = format!("CARGO_TARGET_{}_RUNNER", platform.name.to_uppercase().replace(['-', '.'], "_"));
    let by_variable = env::var(variable).ok().map(|line| command_line(&line.into(), here));
    by_variable
        .or_else(|| files.iter().find_map(|file| file.runner(|key| key == platform.name)))
        .or_else(|| files.iter().find_map(|file| file.runner(|key| CfgExpr::matches_key(key, &platform.cfgs))))
        .unwrap_or_default()
}

/// A program and its arguments. A program that is given with a folder is found from `base`.
fn command_line(value: &Value, base: &Path) -> Vec<OsString> {
    let mut line: Vec<OsString> = words(value).into_iter().map(OsString::from).collect();
    if let Some(program) = line.first_mut().filter(|program| Path::new(program).iter().count() > 1) {
        *program = base.join(&program).into();
    }
    line
}

/// Cargo takes a list, or one string with spaces between the entries.
fn words(value: &Value) -> Vec<&str> {
    match value {
        Value::String(line) => line.split_whitespace().collect(),
        list => list.as_array().into_iter().flatten().filter_map(Value::as_str).collect(),
    }
}
