//! The server's verdict on resources.
//!
//! The `catalog` finds the CRD of each object. A `Validation` puts the object to the model of the server and to its Rust
//! type, `wording` and `variants` turn each refusal into the author's terms, and `text` does all that for a file.

mod catalog;
mod identity;
mod markdown;
mod problem;
mod rules;
mod stored;
mod text;
mod variants;
mod wording;

use std::collections::HashMap;

use anyhow::Result;
use crdgen_core::crd::FieldPath;
use crdgen_core::server::{Admission, Verdict};
use serde_json::Value;

pub use self::catalog::Catalog;
pub use self::identity::Identity;
use self::problem::Problem;
pub use self::rules::{RULES, UNKNOWN_KIND};
pub use self::text::{Outcome, Syntax, Text};
use crate::examine::Reading;

/// What is asked about each resource.
pub enum Question {
    /// Would the server take it: as an update of its namesake in `old`, or else as a new resource?
    Write { old: HashMap<Identity, Value>, to_status: bool },
    /// What would these CRDs do to it, if a cluster held it already?
    Stored,
}

impl Question {
    /// Would the server take it as a new resource?
    pub fn create() -> Self {
        Self::Write { old: HashMap::new(), to_status: false }
    }
}

/// The Rust types behind the CRDs.
pub trait Types: Sync {
    /// What the type for this version of this CRD makes of each resource. It is empty if there is no such type.
    fn read(&self, crd: &str, version: &str, resources: &[Value]) -> Result<Vec<Reading>>;
}

/// Everything that resources are judged by.
pub struct Validation<'v, 'a> {
    pub catalog: &'v Catalog<'a>,
    pub question: Question,
    pub types: Option<&'v dyn Types>,
    /// How to print an accepted resource, if they are wanted.
    pub print: Option<fn(&Value) -> String>,
}

/// What the server does with one resource.
#[derive(Default)]
struct Judgement {
    problems: Vec<Problem>,
    /// The resource as a client would get it back.
    stored: Option<Value>,
}

impl Validation<'_, '_> {
    fn judge(&self, admission: &Admission<'_>, resource: &Value) -> Judgement {
        match &self.question {
            Question::Stored => stored::judge(admission, resource),
            Question::Write { old, to_status } => {
                let old = (!old.is_empty()).then(|| old.get(&Identity::of(resource, admission.crd())));
                judge_write(admission, old.flatten(), resource, *to_status)
            }
        }
    }
}

fn judge_write(admission: &Admission<'_>, old: Option<&Value>, resource: &Value, to_status: bool) -> Judgement {
    let crd = admission.crd();
    let response = match old {
        None => admission.create(resource),
        Some(old) if old["apiVersion"] != resource["apiVersion"] && crd.has_conversion_webhook() => {
            let message = "the old resource is of another version, which only the webhook can convert";
            let problem = Problem::new(&rules::UNDECIDED_RESOURCE, FieldPath::root().field("apiVersion"), message);
            let help = format!("give the old resource as {}", resource["apiVersion"]);
            return Judgement { problems: vec![problem.help(help)], stored: None };
        }
        Some(old) if to_status => admission.update_status(old, resource),
        Some(old) => admission.update(old, resource),
    };
    let mut problems = wording::of_verdict(&response.verdict, crd, resource);
    if let Verdict::Stored(_) = response.verdict {
        let warned = |warning: String| Problem::new(&rules::RESOURCE_WARNING, FieldPath::root(), warning);
        problems.extend(response.warnings.into_iter().map(|warning| warned(format!("the server warns: {warning}"))));
    }
    Judgement { problems, stored: response.verdict.into_stored() }
}
