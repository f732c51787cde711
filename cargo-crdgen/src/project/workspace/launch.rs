//! Starts a test binary as `cargo test` would: with its runner, its library path and the variables of `[env]`.
//!
//! Going through Cargo for each start would take longer than the rest of a run.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_metadata::BuildScript;

use super::config::{RunConfig, Variable};
use super::{Package, build};
use crate::project::manifests;

/// Where the platform's loader looks for shared libraries.
const LIBRARY_PATH: &str = if cfg!(windows) {
    "PATH"
} else if cfg!(target_os = "macos") {
    "DYLD_FALLBACK_LIBRARY_PATH"
} else {
    "LD_LIBRARY_PATH"
};

/// The variables of the user's shell that a process may need in order to start. A default that reads any other would
/// carry its value into a committed file.
const INHERITED: [&str; 10] = [
    "ASAN_OPTIONS",
    "DYLD_LIBRARY_PATH",
    "LD_PRELOAD",
    "LLVM_PROFILE_FILE",
    "PATH",
    "RUST_BACKTRACE",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "TMPDIR",
];

/// The unit tests of one library or binary.
pub struct TestBinary {
    /// The runner, or else the binary itself.
    program: OsString,
    /// Those of the runner, which end with the binary.
    arguments: Vec<OsString>,
    folder: PathBuf,
    variables: BTreeMap<OsString, OsString>,
}

impl RunConfig {
    /// The tests of `package` at `executable`. `scripts` are the build scripts of the whole build.
    pub fn test_binary(&self, executable: &Path, package: &Package, scripts: &[BuildScript]) -> TestBinary {
        // There is no telling what a runner needs.
        let is_inherited =
            |name: &OsString| !self.runner.is_empty() || INHERITED.iter().any(|it| name.eq_ignore_ascii_case(it));
        let mut variables: BTreeMap<OsString, OsString> =
            env::vars_os().filter(|(name, _)| is_inherited(name)).collect();
        for (name, Variable { value, force }) in &self.variables {
            if *force || !variables.contains_key(&OsString::from(name)) {
                variables.insert(name.into(), value.clone());
            }
        }
        let mut set = |name: &str, value: OsString| variables.insert(name.into(), value);
        for (name, value) in build::variables(&package.manifest.id, &package.folder, scripts) {
            set(&name, value.into());
        }
        set("CARGO", manifests::cargo().get_program().into());
        set("CARGO_MANIFEST_PATH", package.manifest.manifest_path.clone().into());
        set("CARGO_PKG_NAME", package.name.clone().into());
        set("CARGO_PKG_VERSION", package.manifest.version.to_string().into());
        if let Ok(path) = env::join_paths(self.library_folders(executable, scripts)) {
            set(LIBRARY_PATH, path);
        }

        let mut line = self.runner.iter().cloned().chain([executable.into()]);
        let program = line.next().unwrap_or_default();
        TestBinary { program, arguments: line.collect(), folder: package.folder.clone(), variables }
    }

    /// The folders that build scripts made to link to, the build's own, the standard library's, and then the user's.
    fn library_folders(&self, executable: &Path, scripts: &[BuildScript]) -> Vec<PathBuf> {
        let own: Vec<&Path> = executable.ancestors().skip(1).take(2).collect();
        let linked = scripts.iter().flat_map(|script| &script.linked_paths).map(|path| {
            let kind_and_path = path.as_str().split_once('=').filter(|(kind, _)| kind.chars().all(char::is_alphabetic));
            PathBuf::from(kind_and_path.map_or(path.as_str(), |(_, path)| path))
        });
        let mut folders: Vec<PathBuf> = linked.filter(|path| own.iter().any(|own| path.starts_with(own))).collect();
        folders.extend(own.into_iter().map(Path::to_owned));
        folders.push(self.standard_library.clone());
        let configured = self.variables.get(LIBRARY_PATH).map(|variable| variable.value.clone());
        for given in configured.into_iter().chain(env::var_os(LIBRARY_PATH)) {
            folders.extend(env::split_paths(&given));
        }
        folders
    }
}

impl TestBinary {
    /// The command that runs it, with no arguments for the test harness yet.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(&self.folder).env_clear().envs(&self.variables);
        command
    }
}
