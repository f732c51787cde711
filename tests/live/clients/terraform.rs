//! Terraform fails on each bad file and converges on its repair. Cases that fail at the same stage share a run.

use crdgen_tests::{Cluster, Run, Terraform};

use super::cases::{CASES, Case, Trial, read};

/// Adds the resource that `case` tries: its file, or a custom resource of the CRD in it.
fn add(terraform: &Terraform<'_>, case: &Case, file: Vec<u8>) {
    let (Trial::PlanResource(spec) | Trial::ApplyResource(spec)) = case.trial else {
        terraform.manifest(case.rule, file);
        return;
    };
    let crd = read(&file);
    Cluster::shared().install(&crd);
    let head = format!("apiVersion: {}/v1\nkind: Widget", crd["spec"]["group"].as_str().unwrap());
    terraform.manifest(case.rule, format!("{head}\nmetadata: {{name: one, namespace: default}}\nspec: {spec}\n"));
}

fn assert_each_fails(is_wanted: fn(Trial) -> bool, attempt: fn(&Terraform<'_>) -> Run) {
    let terraform = Terraform::new(Cluster::shared());
    let cases = || CASES.iter().filter(|case| is_wanted(case.trial));
    cases().for_each(|case| add(&terraform, case, case.bad()));
    let run = attempt(&terraform).exits(1);
    let output = run.stderr.split_whitespace().collect::<Vec<&str>>().join(" ");
    for case in cases() {
        let is_reported = output.split("Error: ").any(|error| error.contains(case.rule) && error.contains(case.error));
        assert!(is_reported, "expected {:?} for {} in:\n{}", case.error, case.rule, run.output());
    }
}

#[test]
fn bad_files_fail_to_plan() {
    assert_each_fails(|trial| trial == Trial::Plan, |terraform| terraform.plan());
}

#[test]
fn resources_of_bad_kinds_fail_to_plan() {
    assert_each_fails(|trial| matches!(trial, Trial::PlanResource(_)), |terraform| terraform.plan());
}

#[test]
fn bad_files_and_their_resources_fail_to_apply() {
    assert_each_fails(|trial| matches!(trial, Trial::Apply | Trial::ApplyResource(_)), |terraform| terraform.apply());
}

#[test]
fn repaired_files_and_their_resources_converge() {
    let terraform = Terraform::new(Cluster::shared());
    for case in CASES.iter().filter(|case| !matches!(case.trial, Trial::Kubectl(_) | Trial::Bystander(_))) {
        add(&terraform, case, case.repaired());
    }
    terraform.converges();
}
