//! A Terraform or OpenTofu working directory, with the real Kubernetes provider.

use std::path::Path;

use crate::{Cluster, Folder, Program, Run, tool};

/// A folder of plugins among the tools, and the provider in it.
struct Provider {
    plugins: &'static str,
    path: &'static str,
}

const PROVIDER: Provider = Provider { plugins: "plugins", path: "hashicorp/kubernetes/3.1.0" };
const OLD_PROVIDER: Provider = Provider { plugins: "old-provider/plugins", path: "hashicorp/kubernetes/2.32.0" };

pub struct Terraform<'a> {
    cluster: &'a Cluster,
    program: &'static str,
    /// The configuration. Each `.tf` file written here is part of it.
    pub folder: Folder,
}

impl<'a> Terraform<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self::with_program(cluster, "bin/terraform", &PROVIDER)
    }

    /// With the last provider that replaces a resource when a preserved value in it changes.
    pub fn with_old_provider(cluster: &'a Cluster) -> Self {
        Self::with_program(cluster, "bin/terraform", &OLD_PROVIDER)
    }

    pub fn tofu(cluster: &'a Cluster) -> Self {
        Self::with_program(cluster, "bin/tofu", &PROVIDER)
    }

    fn with_program(cluster: &'a Cluster, program: &'static str, provider: &Provider) -> Self {
        let Provider { plugins, path } = provider;
        let terraform = Self { cluster, program, folder: Folder::new() };
        let providers = format!(
            "terraform {{\n  required_providers {{\n    kubernetes = {{ source = \"hashicorp/kubernetes\" }}\n  }}\n}}\n\
             provider \"kubernetes\" {{\n  config_path = {:?}\n}}\n",
            cluster.kubeconfig()
        );
        terraform.folder.write("providers.tf", providers);
        // OpenTofu looks for the provider under its own registry's name, and neither follows a link above the platform.
        for registry in ["registry.terraform.io", "registry.opentofu.org"] {
            let version = terraform.folder.join(&format!("plugins/{registry}/{path}"));
            std::fs::create_dir_all(&version).expect("a writable folder");
            for platform in
                tool(&format!("{plugins}/registry.terraform.io/{path}")).read_dir().expect("a folder").flatten()
            {
                link(&platform.path(), &version.join(platform.file_name()));
            }
        }
        terraform.init();
        terraform
    }

    /// Run again after adding a module.
    #[track_caller]
    pub fn init(&self) {
        self.command("init").arg("-plugin-dir=plugins").run().ok();
    }

    /// Adds or replaces `kubernetes_manifest.NAME`, which reads `yaml` from a file as users do.
    pub fn manifest(&self, name: &str, yaml: impl AsRef<[u8]>) -> &Self {
        self.folder.write(&format!("{name}.yaml"), yaml);
        let body = format!("manifest = yamldecode(file(\"{name}.yaml\"))");
        self.folder
            .write(&format!("{name}.tf"), format!("resource \"kubernetes_manifest\" \"{name}\" {{\n  {body}\n}}\n"));
        self
    }

    /// A subcommand, such as `destroy`, to add arguments to.
    pub fn command(&self, subcommand: &str) -> Program {
        let program = self.cluster.client(self.program).dir(&self.folder).env("CHECKPOINT_DISABLE", "1");
        program.env("TF_CLI_CONFIG_FILE", self.folder.write("empty.tfrc", "")).args([
            subcommand,
            "-no-color",
            "-input=false",
        ])
    }

    /// Exits 0 if there is nothing to do, 2 if there is, and 1 on an error.
    pub fn plan(&self) -> Run {
        self.command("plan").arg("-detailed-exitcode").run()
    }

    pub fn apply(&self) -> Run {
        self.command("apply").arg("-auto-approve").run()
    }

    /// Asserts that an apply succeeds and that the next plan is empty.
    #[track_caller]
    pub fn converges(&self) {
        self.apply().ok();
        self.plan().ok();
    }
}

fn link(target: &Path, name: &Path) {
    #[cfg(unix)]
    let linked = std::os::unix::fs::symlink(target, name);
    #[cfg(windows)]
    let linked = std::os::windows::fs::symlink_dir(target, name);
    linked.expect("a symbolic link");
}
