//! A Terraform module.
//!
//! The CRDs stay in YAML files, which `file()` reads without interpolation, so users' text never meets HCL.
//! They are instances of one resource because `prevent_destroy` only works while its block is in the
//! configuration: with a block for each CRD, dropping a CRD from the module would drop its guard too.

use crdgen_core::crd::{Crd, SchemaPath, dropped};
use serde_json::Value;

use super::input::Crds;
use super::manifests::one_file_each;
use super::{File, Marker};
use crate::finding::{Finding, Level, Rule};

pub(super) static CHANGED_DEFAULT: Rule = Rule {
    name: "null-left-out",
    profiles: &[],
    level: Level::Warning,
    summary: "The Terraform module leaves a null out of a default",
    explanation: "\
Reported by `package --as terraform`. The provider cannot install a CRD whose `default` holds a null (see
`null-in-value`), so the module leaves out the null of each optional field:

```yaml
default: {kind: mains, battery: null}   # the module has {kind: mains}
```

A resource that takes this default is then stored without the field, where the other kinds of package store a null. A
Rust `Option` reads the two alike, and CEL's `has()` may not. Remove the null from the default, so that every kind of
package installs the same CRD.",
};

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

pub(super) fn module(crds: &Crds, marker: Marker<'_>) -> Vec<File> {
    let names: String = crds.keys().map(|name| format!("    \"{name}\",\n")).collect();
    let mut files = one_file_each("crds/", crds, marker);
    files.push(marker.commented("main.tf", &MODULE.replace("NAMES", &names)));
    files
}

/// A finding for each null that the module leaves out of a default of `crd`.
pub(super) fn changed_defaults(crd: &Value) -> Vec<Finding> {
    let finding = |path: SchemaPath| Finding {
        crd: Some(Crd::new(crd).name().to_owned()),
        path: Some(path),
        help: Some("remove the null from the default, so that every package installs the same CRD".to_owned()),
        ..Finding::new(&CHANGED_DEFAULT, "Terraform cannot install the null in this default, so the module drops it")
    };
    dropped::optional_nulls_in_defaults(crd).into_iter().map(finding).collect()
}
