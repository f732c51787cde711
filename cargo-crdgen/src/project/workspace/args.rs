//! The flags that are Cargo's own.

/// Which packages to build, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args)]
#[command(next_help_heading = "Cargo")]
pub struct CargoArgs {
    /// Only this package [default: the current package, or all at a workspace's root]
    #[arg(short, long, value_name = "NAME")]
    pub package: Vec<String>,
    /// Every package of the workspace
    #[arg(long)]
    pub workspace: bool,
    /// Leave this package out
    #[arg(long, value_name = "NAME")]
    pub exclude: Vec<String>,
    /// Look for types in the library only
    #[arg(long)]
    pub lib: bool,
    /// Look for types in this binary only
    #[arg(long, value_name = "NAME")]
    pub bin: Vec<String>,
    /// Look for types in the binaries only
    #[arg(long)]
    pub bins: bool,
    /// Features to turn on, separated by commas or spaces
    #[arg(short = 'F', long)]
    pub features: Vec<String>,
    /// Turn on every feature
    #[arg(long)]
    pub all_features: bool,
    /// Do not turn on the default features
    #[arg(long)]
    pub no_default_features: bool,
    /// Build for this platform, and run the result with its runner
    #[arg(long, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// The build profile [default: test]
    #[arg(long, value_name = "NAME")]
    pub cargo_profile: Option<String>,
    /// Where Cargo builds
    #[arg(long, value_name = "DIR")]
    pub target_dir: Option<String>,
    /// Fail if Cargo.lock would change
    #[arg(long)]
    pub locked: bool,
    /// Do not use the network
    #[arg(long)]
    pub offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    pub frozen: bool,
}

impl CargoArgs {
    /// `-p`, `--workspace` and `--exclude`, as they were given.
    pub fn selection_flags(&self) -> Vec<String> {
        let all = switches(&[("--workspace", self.workspace)]);
        [options("-p", &self.package), all, options("--exclude", &self.exclude)].concat()
    }

    /// `--lib`, `--bin` and `--bins`, as they were given.
    pub fn target_flags(&self) -> Vec<String> {
        [switches(&[("--lib", self.lib), ("--bins", self.bins)]), options("--bin", &self.bin)].concat()
    }

    /// `--target`.
    pub fn platform_flags(&self) -> Vec<String> {
        options("--target", &self.target)
    }

    /// `--features` and its kin.
    pub fn feature_flags(&self) -> Vec<String> {
        let all =
            switches(&[("--all-features", self.all_features), ("--no-default-features", self.no_default_features)]);
        [options("--features", &self.features), all].concat()
    }

    /// The flags that every Cargo command takes.
    pub fn lock_flags(&self) -> Vec<String> {
        switches(&[("--locked", self.locked), ("--offline", self.offline), ("--frozen", self.frozen)])
    }

    /// The flags that only a build takes.
    pub fn build_flags(&self) -> Vec<String> {
        [options("--profile", &self.cargo_profile), options("--target-dir", &self.target_dir)].concat()
    }
}

/// `flag` before each of `values`.
pub fn options<'a>(flag: &str, values: impl IntoIterator<Item = &'a String>) -> Vec<String> {
    values.into_iter().flat_map(|value| [flag.to_owned(), value.clone()]).collect()
}

fn switches(all: &[(&str, bool)]) -> Vec<String> {
    all.iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| (*flag).to_owned()).collect()
}
