//! The files that `package` is given. Every CRD in them goes into the package, or the command stops.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use crdgen_engine::document;
use crdgen_engine::finding::Finding;
use crdgen_engine::lint::{self, Options};
use crdgen_engine::package::{PackageKind, crd_names_in, installable};
use crdgen_engine::parallel;
use crdgen_engine::render::counted;
use serde_json::Value;

use super::Order;
use crate::project::crd_files::{CrdFile, CrdFiles};
use crate::project::files::{self, Changes, Kustomizations, identity, shown};
use crate::project::input::{self, Input};
use crate::project::settings::Settings;
use crate::terminal::Terminal;

/// The input of one package.
pub struct Sources {
    inputs: Vec<Input>,
    read: CrdFiles,
}

impl Sources {
    /// Reads `paths`. What an earlier run of `order` wrote is no source, unless the user names it.
    pub fn read(paths: &[PathBuf], order: &Order, settings: &Settings, terminal: &Terminal) -> Result<Self> {
        let written = files::packaged_in(order.kind, &order.out_dir);
        let written: Vec<PathBuf> = written.iter().map(|path| identity(&order.out_dir.join(path))).collect();
        let is_earlier = |input: &Input| !paths.contains(&input.path) && written.contains(&identity(&input.path));
        let (earlier, inputs): (Vec<Input>, Vec<Input>) =
            input::find(paths, &settings.exclusions)?.into_iter().partition(is_earlier);
        let sources = Self { read: CrdFiles::read(&inputs)?, inputs };
        sources.refuse_patches()?;
        if paths.iter().any(|path| files::lies_in(&order.out_dir, path)) {
            let (folder, files) = (shown(&order.out_dir), counted(earlier.len(), "file"));
            terminal
                .warn(&format!("the output folder {folder} is a part of the input; left out {files} written there"));
        }
        let is_inside = |path: &&PathBuf| path.exists() && files::lies_in(path, &order.out_dir);
        if let Some(path) = paths.iter().find(is_inside) {
            sources.refuse_to_drop(&earlier)?;
            terminal.status("Note", &format!("the input {} is in the output folder", shown(path)));
        }
        ensure!(!sources.read.is_empty(), "found no CRD to package");
        Ok(sources)
    }

    /// A patch says how a CRD is meant to differ from its file, so neither of the two can be packaged.
    fn refuse_patches(&self) -> Result<()> {
        let listed = Kustomizations::around(self.inputs.iter().map(|input| input.path.as_path()));
        for file in &self.read.files {
            let is_listed = listed.has_patch(Path::new(&file.name));
            // Alone, a part of a CRD is only a broken CRD, and its findings say what it lacks.
            let has_base = || self.read.files.iter().flat_map(CrdFile::crds).any(|crd| !document::is_patch(crd));
            ensure!(
                !file.crds().any(|crd| is_listed || (document::is_patch(crd) && has_base())),
                "{} is a kustomize patch, which the package would lack\n\
                 help: package the result, with `kustomize build DIR | cargo crdgen package … -`",
                file.name
            );
        }
        Ok(())
    }

    /// The user has named the output folder as an input, so a CRD that is only in the `earlier` files may be meant.
    fn refuse_to_drop(&self, earlier: &[Input]) -> Result<()> {
        let kept = self.read.by_name()?;
        for input in earlier {
            if let Some(name) = crd_names_in(&input.read()?).iter().find(|name| !kept.contains_key(name.as_str())) {
                bail!(
                    "the CRD {name} is only in {}, which this run would replace or remove\n\
                     help: choose another folder with `--out-dir`, or delete that file if the CRD is meant to go",
                    input.name()
                );
            }
        }
        Ok(())
    }

    /// Keeps `changes` from touching any of them.
    pub fn protect(&self, changes: &mut Changes) {
        self.inputs.iter().filter(|input| !input.is_stdin()).for_each(|input| changes.protect(&input.path));
    }

    /// Their CRDs. One that is in several files comes several times.
    pub fn crds(&self) -> Vec<Value> {
        self.read.files.iter().flat_map(CrdFile::crds).cloned().collect()
    }

    /// Such as `3 CRDs, left out 1 other object`.
    pub fn describe(&self) -> Result<String> {
        let crds = counted(self.read.by_name()?.len(), "CRD");
        let objects = self.read.files.iter().flat_map(|file| file.source.objects());
        Ok(match objects.filter(|object| !document::is_crd(object.value)).count() {
            0 => crds,
            others => format!("{crds}, left out {}", counted(others, "other object")),
        })
    }

    /// The findings on the files that do not parse.
    pub fn unreadable(&self) -> Vec<Finding> {
        self.read.unreadable.clone()
    }

    /// The findings on the CRDs as a package will hold them, which is without the faults that packaging mends.
    pub fn check(&self, kind: PackageKind, options: &Options) -> Vec<Finding> {
        let check = |file: &CrdFile| {
            let mut findings: Vec<Finding> =
                file.crds().flat_map(|crd| lint::lint_crd(&installable(kind, crd), options)).collect();
            lint::place(&mut findings, &file.name, &file.source);
            // Writing a value out again would hide that it was misread, and not mend it.
            let misread = lint::misread(&file.source, options).into_iter();
            findings.extend(misread.map(|finding| Finding { file: Some(file.name.clone()), ..finding }));
            findings
        };
        let mut findings = parallel::map(&self.read.files, check).concat();
        let crds: Vec<&Value> = self.read.files.iter().flat_map(CrdFile::crds).collect();
        let mut clashes = lint::lint_set(&crds, options);
        self.read.files.iter().for_each(|file| lint::place(&mut clashes, &file.name, &file.source));
        findings.append(&mut clashes);
        findings
    }
}
