//! The flux profile against the real `flux`, through its commands that need no cluster.

use crdgen_engine::document::{Source, to_yaml};
use crdgen_engine::finding::{Level, Profile};
use crdgen_engine::lint::{Options, lint_crd};
use crdgen_tests::{Folder, Program, kites, tool};
use serde_json::{Value, json};

#[rustfmt::skip]
const TEXTS: &[&str] = &[
    "$HOME", "$(NAME)", "^a$|^b$", "$", r"\\ \/", "{a}$", "$$", "$$(NAME)", "$${UNSET}", "$$${UNSET}", "$$$", "${UNSET}", "${1}",
    "${é}", r"\${UNSET}", "${UNSET:=a}", "${UNSET:-a}", "${UNSET=a}", "${#UNSET}", "${UNSET/a/b}", "${UNSET%a}", "${UNSET^^}",
    "${UNSET:0:1}", "${UNSET:=${ALSO}}", "${}", "${", "${ UNSET}", "${UNSET", "${a.b}", "${a-b}", "${{ a }}", "^[a${}]+$", "${A[0]}",
    "${UNSET:NAME}", "${UNSET:}", "${UNSET,b}", "${UNSET/b}", "${UNSET:=${a.b}}", "${UNSET#}", "${#UNSET:=b}", "${UNSET:+b}",
];

fn crd(default: &str) -> Value {
    kites("example.com", json!({"type": "object", "properties": {"spec": {"type": "string", "default": default}}}))
}

fn predicted(crd: &Value) -> Option<Level> {
    let mut options = Options::default();
    options.name_profiles(vec![Profile::Flux]);
    lint_crd(crd, &options).first().map(|finding| finding.level)
}

fn flux(folder: &Folder) -> Program {
    Program::new(tool("bin/flux")).env("KUBECONFIG", folder.write("kubeconfig", "")).dir(folder)
}

#[test]
fn text_is_reported_exactly_when_flux_changes_it_or_fails() {
    let folder = Folder::new();
    for text in TEXTS {
        let run = flux(&folder).arg("envsubst").stdin(format!("{text}\n")).run();
        let seen = match run.succeeded() {
            false => Some(Level::Error),
            true => (run.stdout != format!("{text}\n")).then_some(Level::Warning),
        };
        assert_eq!(predicted(&crd(text)), seen, "{text}: {}", run.output());
    }
}

#[test]
fn the_annotation_that_the_help_gives_keeps_a_crd_whole() {
    let kustomization = json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
        "kind": "Kustomization",
        "metadata": {"name": "crds", "namespace": "flux-system"},
        "spec": {"path": "./crds", "postBuild": {"substitute": {"REGION": "north"}}},
    });
    let mut exempt = crd("${UNSET}/data");
    exempt["metadata"]["annotations"] = json!({"kustomize.toolkit.fluxcd.io/substitute": "disabled"});
    for (crd, is_kept) in [(crd("${UNSET}/data"), false), (exempt, true)] {
        let folder = Folder::new();
        folder.write("crds/kites.yaml", to_yaml(&crd));
        folder.write("sync.yaml", to_yaml(&kustomization));
        let arguments =
            ["build", "kustomization", "crds", "--dry-run", "--path=crds", "--kustomization-file=sync.yaml"];
        let built = Source::read(flux(&folder).args(arguments).run().ok().stdout.as_bytes()).unwrap();
        assert_eq!(built.documents[0].value["spec"] == crd["spec"], is_kept);
        assert_eq!(predicted(&crd).is_none(), is_kept);
    }
}
