//! A Terraform module.
//!
//! The CRDs stay in YAML files, which `file()` reads without interpolation, so users' text never meets HCL.
//! They are instances of one resource because `prevent_destroy` only works while its block is in the
//! configuration: with a block for each CRD, dropping a CRD from the module would drop its guard too.

use super::input::Crds;
use super::manifests::one_file_each;
use super::{File, Kind};

const MODULE: &str = r#"
terraform {
  required_providers {
    kubernetes = {
      source  = "hashicorp/kubernetes"
      version = ">= 2.25"
    }
  }
}

variable "force_conflicts" {
  description = "Take over fields that another client set, as is needed after importing a CRD that kubectl or Helm installed."
  type        = bool
  default     = false
}

locals {
  crds = toset([
NAMES  ])
}

resource "kubernetes_manifest" "crd" {
  for_each = local.crds
  manifest = yamldecode(file("${path.module}/crds/${each.key}.yaml"))

  field_manager {
    force_conflicts = var.force_conflicts
  }

  # Deleting a CRD deletes all of its resources. To retire one on purpose, take it out
  # of the state with `terraform state rm`, then delete it with kubectl.
  lifecycle {
    prevent_destroy = true
  }
}

output "names" {
  description = "The names of the installed CRDs."
  value       = keys(kubernetes_manifest.crd)
}
"#;

pub(super) fn module(crds: &Crds) -> Vec<File> {
    let names: String = crds.keys().map(|name| format!("    \"{name}\",\n")).collect();
    let mut files = one_file_each(Kind::Terraform, "crds/", crds);
    files.push(Kind::Terraform.commented("main.tf", &MODULE.replace("NAMES", &names)));
    files
}
