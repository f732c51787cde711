//! `cargo crdgen package`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use crdgen_engine::finding::Profile;
use crdgen_engine::package::PackageKind;
use crdgen_engine::render::counted;
use serde_json::Value;

use super::Common;
use crate::project::files::{Changes, shown};
use crate::project::findings::Verdict;
use crate::project::generated::Generated;
use crate::project::packages::{NO_VERSION, Order, Sources, cargo_version, is_projects_chart};
use crate::project::settings::Settings;
use crate::project::workspace::{CargoArgs, Package, Workspace};
use crate::report::Report;
use crate::terminal::{Stream, Terminal};

/// Check CRDs and write them as a release artifact
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The kind of artifact
    #[arg(long = "as", value_name = "KIND")]
    #[arg(value_parser = kinds())]
    kind: PackageKind,
    /// The folder to write it to. Files that crdgen did not write there are never replaced or removed
    #[arg(long, value_name = "DIR")]
    out_dir: PathBuf,
    /// Add a reproducible archive and SHA256SUMS
    #[arg(long)]
    archive: bool,
    /// With `--as helm`: write only the CRDs, into the chart of your own that is in the folder
    #[arg(long, conflicts_with_all = ["archive", "name", "package_version"])]
    into_chart: bool,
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

fn kinds() -> impl TypedValueParser<Value = PackageKind> {
    PossibleValuesParser::new(PackageKind::ALL.map(PackageKind::name)).try_map(|name| name.parse::<PackageKind>())
}

/// The CRDs to package, and what the checks say of them.
struct Checked {
    order: Order,
    crds: Vec<Value>,
    settings: Settings,
    report: Report,
}

pub fn run(args: &Args, common: &Common, terminal: &Terminal) -> Result<Verdict> {
    let mut changes = Changes::default();
    let Checked { order, crds, settings, mut report } = if args.paths.is_empty() {
        from_types(args, common, terminal)?
    } else {
        from_files(args, common, terminal, &mut changes)?
    };
    if report.findings.passed() {
        report.findings.add(order.plan(&crds, &settings.header, &mut changes)?, &settings);
    }
    if report.findings.passed() {
        changes.apply(terminal)?;
        if order.version.is_none() && order.is_versioned() {
            terminal
                .warn(&format!("Cargo gives no version here, so it is {NO_VERSION}; set it with `--package-version`"));
        }
    } else {
        report.scope.push_str(" and wrote nothing");
    }
    report.print(common.format, terminal, Stream::Stdout)
}

fn order(args: &Args) -> Result<Order> {
    let (is_helm, folder) = (args.kind == PackageKind::Helm, shown(&args.out_dir));
    ensure!(is_helm || !args.into_chart, "`--into-chart` goes with `--as helm`");
    if is_helm && is_projects_chart(&args.out_dir)? {
        ensure!(
            args.into_chart,
            "{folder} holds a chart that crdgen did not write, and this one would replace it\n\
             help: pass `--into-chart` to add the CRDs to that chart, or choose another folder"
        );
    } else {
        ensure!(!args.into_chart, "`--into-chart` needs a Chart.yaml of your own in {folder}");
    }
    Ok(Order {
        kind: args.kind,
        out_dir: args.out_dir.clone(),
        name: args.name.clone(),
        version: args.package_version.clone(),
        archive: args.archive,
        into_chart: args.into_chart,
    })
}

fn from_types(args: &Args, common: &Common, terminal: &Terminal) -> Result<Checked> {
    let order = order(args)?;
    let mut workspace = Workspace::load(&args.cargo, &common.checks, terminal)?;
    if let Some(client) = args.kind.client().filter(|_| common.checks.profile.is_empty()) {
        for options in workspace.packages.iter_mut().map(|member| &mut member.settings.options) {
            options.profiles.push(client);
            // Asking for a Terraform module is as good as naming that profile.
            options.profiles_are_named |= client == Profile::Terraform;
        }
    }
    let (crds, findings) = Generated::for_release(&workspace)?;
    let has_crds = |member: &&Package| crds.iter().any(|(package, _)| package.name == member.name);
    let members: Vec<&Package> = workspace.packages.iter().filter(has_crds).collect();
    Ok(Checked {
        order: order.for_members(&members)?,
        settings: members.first().map(|member| member.settings.clone()).unwrap_or_default(),
        report: Report { findings, ..Report::new(format!("Checked {}", counted(crds.len(), "CRD"))) },
        crds: crds.into_iter().map(|(_, crd)| crd).collect(),
    })
}

fn from_files(args: &Args, common: &Common, terminal: &Terminal, changes: &mut Changes) -> Result<Checked> {
    ensure!(args.cargo == CargoArgs::default(), "Cargo's flags choose types, so they do not go with a PATH");
    let mut order = order(args)?;
    if order.version.is_none() && order.is_versioned() {
        order.version = cargo_version(common.checks.manifest_path.as_deref());
    }
    let mut settings = Settings::nearest(&common.checks)?;
    if common.checks.profile.is_empty() {
        settings.options.name_profiles(Vec::from_iter(args.kind.client()));
    }
    let sources = Sources::read(&args.paths, &order, &settings, terminal)?;
    sources.protect(changes);

    let mut report = Report::new(format!("Checked {}", sources.describe()?));
    report.findings.add_unconditionally(sources.unreadable());
    report.findings.add(sources.check(args.kind, &settings.options), &settings);
    Ok(Checked { order, crds: sources.crds(), settings, report })
}
