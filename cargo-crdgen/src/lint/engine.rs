//! Runs the rules over a file.

use std::cell::OnceCell;

use super::placer::Placer;
use super::rules::apiserver::unsupported_api_version;
use super::rules::{self, input};
use super::{Check, CrdUnderCheck, OpenApi, Repair, Report, Text};
use crate::document::{self, ReadError, ReadErrorKind, Source};
use crate::finding::{Finding, Profile, Rule};
use crdgen_core::crd::{Crd, KubeVersion, Located, SchemaNodes, SchemaPath};

/// What to check against.
#[derive(Clone, Debug)]
pub struct Options {
    /// The programs. The apiserver is checked whether it is listed or not.
    pub profiles: Vec<Profile>,
    /// The server's version.
    pub kube_version: KubeVersion,
}

impl Default for Options {
    fn default() -> Self {
        Self { profiles: Profile::DEFAULT.to_vec(), kube_version: KubeVersion::default() }
    }
}

impl Options {
    /// Whether this run checks against `profile`.
    pub fn checks(&self, profile: Profile) -> bool {
        profile == Profile::Apiserver || self.profiles.contains(&profile)
    }

    /// Whether this run includes `rule`.
    pub fn runs(&self, rule: &Rule) -> bool {
        rule.profiles.is_empty() || rule.profiles.iter().any(|profile| self.checks(*profile))
    }
}

/// What checking one file gave.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The findings: by document, then by rule.
    pub findings: Vec<Finding>,
    /// The repairs that rules offer for some of them.
    pub repairs: Vec<Repair>,
    /// The names of the CRDs that were checked.
    pub crds: Vec<String>,
    /// How many OpenAPI documents were checked.
    pub openapi_documents: usize,
    /// How many objects of other kinds were skipped.
    pub skipped: usize,
}

/// Reads a file and checks it. A file that cannot be read gives one finding.
pub fn lint_bytes(bytes: &[u8], options: &Options) -> Outcome {
    match Source::read(bytes) {
        Ok(source) => lint(&source, options),
        Err(error) => Outcome { findings: vec![unreadable(error)], ..Outcome::default() },
    }
}

/// The finding for a file that cannot be read.
pub fn unreadable(error: ReadError) -> Finding {
    let (rule, help) = match error.kind {
        ReadErrorKind::Syntax => (&input::invalid_syntax::RULE, None),
        ReadErrorKind::Template => (&input::helm_template::RULE, Some(input::helm_template::HELP.to_owned())),
        ReadErrorKind::Limit => (&input::input_limit::RULE, None),
    };
    Finding { position: error.position, help, ..Finding::new(rule, error.message) }
}

/// Checks a file.
pub fn lint(source: &Source, options: &Options) -> Outcome {
    let mut run = Run { outcome: Outcome::default(), placer: Placer::default() };
    for (index, document) in source.documents.iter().enumerate() {
        let text = Text { source, document, index, options };
        run.apply(text, &SchemaPath::root(), |check, report| {
            if let Check::Text(check) = check {
                check(&text, report);
            }
        });
        for object in document.objects() {
            run.object(text, object);
        }
    }
    run.outcome.findings.extend(run.placer.unlisted());
    run.outcome
}

struct Run<'a> {
    outcome: Outcome,
    placer: Placer<'a>,
}

impl<'a> Run<'a> {
    fn object(&mut self, text: Text<'a>, object: Located<'a>) {
        let root = Located::root(object.value);
        if document::is_crd(object.value) {
            self.outcome.crds.push(document::name_of(object.value).unwrap_or_default().to_owned());
            let crd = Crd::new(object.value);
            let schemas = SchemaNodes::new(crd.root_schemas());
            let crd = CrdUnderCheck {
                crd,
                root,
                schemas,
                text,
                base: object.path,
                options: text.options,
                cel: OnceCell::new(),
            };
            self.apply(text, &crd.base, |check, report| {
                if let Check::Crd(check) = check {
                    check(&crd, report);
                }
            });
        } else if root.has("swagger") {
            self.outcome.openapi_documents += 1;
            let openapi = OpenApi::new(root, text.options);
            self.apply(text, &object.path, |check, report| {
                if let Check::OpenApi(check) = check {
                    check(&openapi, report);
                }
            });
        } else if root.has("kind") {
            self.outcome.skipped += 1;
        }
    }

    /// Offers each check of each chosen rule to `run`, and records what it reports about the object at `base`.
    fn apply(&mut self, text: Text<'a>, base: &SchemaPath, run: impl Fn(Check, &mut Report)) {
        let is_v1beta1 = base.find(&text.document.value).is_some_and(unsupported_api_version::is_v1beta1);
        let applies = |rule: &Rule| !is_v1beta1 || rule.name == unsupported_api_version::RULE.name;
        for (rule, checks) in rules::all().filter(|(rule, _)| text.options.runs(rule) && applies(rule)) {
            let mut report = Report::default();
            checks.iter().for_each(|check| run(*check, &mut report));
            report.drafts.into_iter().for_each(|draft| self.placer.add(rule, draft, text, base, &mut self.outcome));
        }
    }
}
