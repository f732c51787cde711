//! `cargo crdgen package`.

use std::path::PathBuf;

use crate::document::to_yaml;
use crate::finding::{Finding, Profile};
use crate::lint::{self, Options};
use crate::package::{Kind, installable};
use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rayon::prelude::*;
use serde_json::Value;

use super::Common;
use super::generate;
use crate::project::crd_files::{CrdFile, CrdFiles};
use crate::project::findings::Verdict;
use crate::project::generated::{Generated, OnDisk};
use crate::project::packages::{NO_VERSION, Order, cargo_version};
use crate::project::settings::Settings;
use crate::project::workspace::{CargoArgs, Package, Workspace};
use crate::project::{files, input};
use crate::report::Report;
use crate::terminal::{Stream, Terminal, counted};

/// Rules about text that is not read as its author meant. Writing the value out again would hide the fault, not mend it.
const MISREAD: [&str; 2] = ["retyped-scalar", "number-spelling"];

/// Check CRDs and write them as a release artifact
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The kind of artifact
    #[arg(long = "as", value_name = "KIND")]
    #[arg(value_parser = PossibleValuesParser::new(Kind::ALL.map(Kind::name)).try_map(|name| name.parse::<Kind>()))]
    kind: Kind,
    /// The folder to write it to. Files that crdgen did not write there are never replaced or removed
    #[arg(long, value_name = "DIR")]
    out_dir: PathBuf,
    /// Add a reproducible .tar.gz and SHA256SUMS
    #[arg(long)]
    archive: bool,
    /// The name of the chart and the archive [default: <Cargo package>-crds, or <API group>-crds]
    #[arg(long)]
    name: Option<String>,
    /// The version of the chart and the archive [default: the Cargo package's]
    #[arg(long, visible_alias = "version", value_name = "VERSION")]
    package_version: Option<String>,
    /// CRD files, folders of them, or - for standard input [default: the workspace's types]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    cargo: CargoArgs,
}

/// The CRDs to package, and what the checks say of them.
struct Checked {
    order: Order,
    crds: Vec<Value>,
    settings: Settings,
    report: Report,
}

pub fn run(args: &Args, common: &Common, terminal: &Terminal) -> Result<Verdict> {
    let (name, version) = (args.name.clone(), args.package_version.clone());
    let order = Order { kind: args.kind, out_dir: args.out_dir.clone(), name, version, archive: args.archive };
    let Checked { order, crds, settings, mut report } = if args.paths.is_empty() {
        from_types(order, args, common, terminal)?
    } else {
        from_files(order, args, common)?
    };

    if report.findings.passed() {
        let plan = order.plan(&crds)?;
        report.findings.add(plan.findings, &settings);
        if report.findings.passed() {
            if order.version.is_none() && order.is_versioned() {
                terminal.warn(&format!(
                    "Cargo gives no version here, so it is {NO_VERSION}; set it with `--package-version`"
                ));
            }
            files::apply(&plan.changes, terminal)?;
        }
    }
    if !report.findings.passed() {
        report.scope.push_str(" and wrote nothing");
    }
    report.print(common.format, terminal, Stream::Stdout)
}

/// The program that installs a kind of package, if it has faults of its own.
fn client(kind: Kind) -> Option<Profile> {
    match kind {
        Kind::Bundle | Kind::Kustomize => Some(Profile::Kubectl),
        Kind::Terraform => Some(Profile::Terraform),
        Kind::Helm | Kind::JsonSchema | Kind::Docs => None,
    }
}

fn from_types(order: Order, args: &Args, common: &Common, terminal: &Terminal) -> Result<Checked> {
    let mut workspace = Workspace::load(&args.cargo, &common.checks, terminal)?;
    if common.checks.profile.is_empty() {
        workspace.packages.iter_mut().for_each(|member| member.settings.options.profiles.extend(client(order.kind)));
    }
    let generated = Generated::new(&workspace, &OnDisk::read(&workspace, None)?, None, terminal)?;
    ensure!(
        generated.partial.is_empty(),
        "the package would lack {}\nhelp: pass the `--features` or `--workspace` that all of its versions need",
        generated.partial.join(", ")
    );
    let has_crds = |member: &&Package| generated.crds.iter().any(|crd| crd.package.name == member.name);
    let members: Vec<&Package> = workspace.packages.iter().filter(has_crds).collect();
    Ok(Checked {
        order: order.for_members(&members)?,
        crds: generated.crds.iter().map(|crd| crd.value.clone()).collect(),
        settings: members.first().map(|member| member.settings.clone()).unwrap_or_default(),
        report: generate::check(&workspace, &generated),
    })
}

fn from_files(mut order: Order, args: &Args, common: &Common) -> Result<Checked> {
    ensure!(args.cargo == CargoArgs::default(), "Cargo's flags choose types, so they do not go with a PATH");
    let mut settings = Settings::nearest(&common.checks)?;
    if common.checks.profile.is_empty() {
        settings.options.profiles = client(order.kind).into_iter().collect();
    }
    order.version = order.version.or_else(|| cargo_version(common.checks.manifest_path.as_deref()));

    // The folder may be inside an input, and what the last run wrote there is no source.
    let earlier: Vec<PathBuf> =
        order.written_earlier()?.iter().flat_map(|path| order.out_dir.join(path).canonicalize()).collect();
    let mut inputs = input::find(&args.paths, &settings.exclusions)?;
    inputs.retain(|input| !input.path.canonicalize().is_ok_and(|path| earlier.contains(&path)));
    let read = CrdFiles::read(&inputs)?;
    ensure!(!read.is_empty(), "found no CRD to package");
    let count = read.by_name()?.len();
    let crds: Vec<Value> = read.files.iter().flat_map(CrdFile::crds).cloned().collect();

    let findings: Vec<Finding> = read.files.par_iter().flat_map(|file| check(file, &settings.options)).collect();
    let objects: usize = read.files.iter().flat_map(|file| &file.source.documents).map(|it| it.objects().len()).sum();
    let skipped = match objects - crds.len() {
        0 => String::new(),
        others => format!(", left out {}", counted(others, "other object")),
    };
    let mut report = Report::new(format!("Checked {}{skipped}", counted(count, "CRD")));
    report.findings.add_unconditionally(read.unreadable);
    report.findings.add(findings, &settings);
    Ok(Checked { order, crds, settings, report })
}

/// The findings on the CRDs of `file` as a package will hold them, which is without the faults that packaging mends.
fn check(file: &CrdFile, options: &Options) -> Vec<Finding> {
    let packaged =
        file.crds().flat_map(|crd| lint::lint_bytes(to_yaml(&installable(crd)).as_bytes(), options).findings);
    let mut findings: Vec<Finding> = packaged.filter(|finding| !MISREAD.contains(&finding.rule.name)).collect();
    file.place(&mut findings);
    let as_written = lint::lint(&file.source, &Options { profiles: Profile::DEFAULT.to_vec(), ..*options }).findings;
    findings.extend(as_written.into_iter().filter(|finding| MISREAD.contains(&finding.rule.name)));
    findings.iter_mut().for_each(|finding| finding.file = Some(file.name.clone()));
    findings
}
