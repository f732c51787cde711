//! The committed CRDs of the examples, and their sample objects, work with both clients.

use std::path::PathBuf;

use crdgen_tests::{Cluster, Terraform, repository};

const EXAMPLES: [(&str, &str); 2] = [("simple-operator", "greetings"), ("database-operator", "databases")];

fn crd(example: &str, plural: &str) -> PathBuf {
    repository().join(format!("examples/{example}/crds/{plural}.example.com.yaml"))
}

fn sample(example: &str) -> PathBuf {
    repository().join(format!("examples/{example}/sample.yaml"))
}

fn wait_for_crds(cluster: &Cluster) {
    cluster.kubectl(&["wait", "--for=condition=Established", "--timeout=3m", "crd", "--all"]).run().ok();
}

#[test]
fn kubectl_applies_them_and_then_sees_no_change() {
    let cluster = Cluster::start();
    for (example, plural) in EXAMPLES {
        for file in [crd(example, plural), sample(example)] {
            for outcome in ["created", "unchanged"] {
                let run = cluster.kubectl(&["apply", "-f"]).arg(&file).run().ok();
                assert!(
                    run.stdout.trim_end().ends_with(outcome) && run.stderr.is_empty(),
                    "{}{}",
                    run.stdout,
                    run.stderr
                );
            }
            wait_for_crds(&cluster);
        }
    }
}

#[test]
fn terraform_applies_them_and_then_plans_nothing() {
    let cluster = Cluster::start();
    let terraform = Terraform::new(&cluster);
    for (example, plural) in EXAMPLES {
        terraform.manifest(plural, std::fs::read(crd(example, plural)).unwrap());
    }
    terraform.apply().ok();
    wait_for_crds(&cluster);
    for (example, _) in EXAMPLES {
        terraform.manifest(example, std::fs::read(sample(example)).unwrap());
    }
    terraform.converges();
}
