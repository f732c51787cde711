//! Runs the rules over a file, a CRD or a set of CRDs.

use crdgen_core::crd::{Crd, KubeVersion, Located, SchemaPath};
use crdgen_core::server::cel::Allowance;
use serde_json::Value;

use super::placer::Placer;
use super::rules::apiserver::name_clash::{self, Clash};
use super::rules::apiserver::unsupported_api_version;
use super::rules::{self, input};
use super::{Check, CrdUnderCheck, Draft, OpenApi, Options, Repair, Report, Text, WrittenCrd};
use crate::document::{self, Object, ReadError, ReadErrorKind, Source};
use crate::finding::{Finding, Level, Profile, Rule};

/// What checking one file gave.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The findings: by document, then by rule.
    pub findings: Vec<Finding>,
    /// The repairs that rules offer for some of them.
    pub repairs: Vec<Repair>,
    /// The names of the CRDs that were checked.
    pub crds: Vec<String>,
    /// Each of them with nothing but its names, for [`clashes_between_files`].
    pub names: Vec<Value>,
    /// How many OpenAPI documents were checked.
    pub openapi_documents: usize,
    /// How many objects of other kinds were skipped.
    pub skipped: usize,
    /// How many templates, patches and snippets were skipped. Only [`lint_found`](super::lint_found) skips any.
    pub fragments: usize,
    /// The name of the CRD in each of those that looks like a patch, and could as well be a CRD that was cut short.
    pub patched: Vec<String>,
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
    lint_all_but(source, options, |_| false)
}

/// Checks a file, leaving out each document or item that `is_left_out`.
pub(super) fn lint_all_but(source: &Source, options: &Options, is_left_out: impl Fn(&Value) -> bool) -> Outcome {
    let mut placer = Placer::new(options);
    let mut crds = Vec::new();
    let allowance = Allowance::default();
    for (index, document) in source.documents.iter().enumerate() {
        let text = Text { source, document, index, options };
        let whole = Object { source, document, path: SchemaPath::root(), value: &document.value };
        let drafts = collect(rules_for(whole.value, options), |check, report| {
            if let Check::Text(check) = check {
                check(&text, report);
            }
        });
        placer.add_written(drafts, &whole, index);

        for object in source.objects_of(document).filter(|object| !is_left_out(object.value)) {
            if document::is_crd(object.value) {
                placer.outcome.crds.push(Crd::new(object.value).name().to_owned());
                let crd = CrdUnderCheck::new(object.value, options, &allowance);
                placer.outcome.names.push(name_clash::names_of(crd.crd));
                placer.add_written(run_on_crd(rules_for(object.value, options), &crd, Some(&object)), &object, index);
                crds.push((object, index));
            } else if OpenApi::is_one(object.value) {
                placer.outcome.openapi_documents += 1;
                placer.add_written(check_openapi(object.value, options), &object, index);
            } else if Located::root(object.value).has("kind") {
                placer.outcome.skipped += 1;
            }
        }
    }
    for Clash { second, draft, .. } in name_clash::among(crds.iter().map(|(object, _)| Crd::new(object.value))) {
        let (object, index) = &crds[second];
        placer.add_written([(&name_clash::RULE, draft)], object, *index);
    }
    placer.finish()
}

/// Checks a CRD that is in no file. Its findings have paths and no positions; [`place`](super::place) can add those.
/// Faults of spelling, which only a file can have, are not looked for.
pub fn lint_crd(crd: &Value, options: &Options) -> Vec<Finding> {
    let mut placer = Placer::new(options);
    let allowance = Allowance::default();
    let under_check = CrdUnderCheck::new(crd, options, &allowance);
    placer.add(run_on_crd(rules_for(crd, options), &under_check, None), under_check.crd);
    placer.finish().findings
}

/// The findings on text that is not read as its author meant, whatever the profiles. Writing a CRD's value out again
/// would hide these faults, not mend them.
pub fn misread(source: &Source, options: &Options) -> Vec<Finding> {
    let options = Options { profiles: vec![Profile::Kubectl, Profile::Terraform], ..options.clone() };
    let mut placer = Placer::new(&options);
    let allowance = Allowance::default();
    for object in source.crds() {
        let crd = CrdUnderCheck::new(object.value, &options, &allowance);
        let drafts = run_on_crd(rules::MISREADINGS.iter().copied(), &crd, Some(&object));
        // The repairs are dropped, so the document's number does not matter.
        placer.add_written(drafts, &object, 0);
    }
    placer.finish().findings
}

/// Checks CRDs that are installed together for what none shows alone: names that clash.
pub fn lint_set(crds: &[&Value], options: &Options) -> Vec<Finding> {
    let mut placer = Placer::new(options);
    for Clash { second, draft, .. } in name_clash::among(crds.iter().map(|crd| Crd::new(crd))) {
        placer.add([(&name_clash::RULE, draft)], Crd::new(crds[second]));
    }
    placer.finish().findings
}

/// The names that clash between files which are installed together, given the [`Outcome::names`] of each. A finding
/// comes with the number of its file. Clashes within one file are in its own outcome.
pub fn clashes_between_files(files: &[&[Value]], options: &Options) -> Vec<(usize, Finding)> {
    let crds: Vec<(usize, Crd<'_>)> =
        files.iter().enumerate().flat_map(|(file, crds)| crds.iter().map(move |crd| (file, Crd::new(crd)))).collect();
    let mut found = Vec::new();
    for Clash { first, second, draft } in name_clash::among(crds.iter().map(|(_, crd)| *crd)) {
        let (file, crd) = crds[second];
        if crds[first].0 != file {
            let mut placer = Placer::new(options);
            placer.add([(&name_clash::RULE, draft)], crd);
            found.extend(placer.finish().findings.into_iter().map(|finding| (file, finding)));
        }
    }
    found
}

/// The errors for which a server of that version refuses `crd`. Rules that only warn are not run.
pub fn refusals(crd: &Value, kube_version: KubeVersion) -> Vec<Finding> {
    let options = Options::for_server(kube_version);
    let allowance = Allowance::default();
    let under_check = CrdUnderCheck::new(crd, &options, &allowance);
    let rules = rules_for(crd, &options).filter(|(rule, _)| rule.level == Level::Error);
    let mut placer = Placer::new(&options);
    placer.add(run_on_crd(rules, &under_check, None), under_check.crd);
    let mut findings = placer.finish().findings;
    findings.retain(|finding| finding.level == Level::Error);
    findings
}

/// Runs `rules` on `crd`, and on its text if it is an `object` of a file.
fn run_on_crd(
    rules: impl IntoIterator<Item = rules::Registered>,
    crd: &CrdUnderCheck<'_>,
    object: Option<&Object<'_>>,
) -> Vec<(&'static Rule, Draft)> {
    collect(rules, |check, report| match (check, object) {
        (Check::Crd(check), _) => check(crd, report),
        (Check::Written(check), Some(object)) => check(&WrittenCrd { crd, object }, report),
        _ => {}
    })
}

fn check_openapi(value: &Value, options: &Options) -> Vec<(&'static Rule, Draft)> {
    let openapi = OpenApi::new(Located::root(value), options);
    collect(rules_for(value, options), |check, report| {
        if let Check::OpenApi(check) = check {
            check(&openapi, report);
        }
    })
}

/// The rules of this run that apply to `object`.
fn rules_for<'a>(object: &Value, options: &'a Options) -> Box<dyn Iterator<Item = rules::Registered> + 'a> {
    if unsupported_api_version::is_v1beta1(object) {
        return Box::new(std::iter::once((&unsupported_api_version::RULE, unsupported_api_version::CHECKS)));
    }
    Box::new(rules::all().filter(|(rule, _)| options.runs(rule)))
}

/// Offers `run` each check of each of `rules`, and collects what they report.
fn collect(
    rules: impl IntoIterator<Item = rules::Registered>,
    run: impl Fn(Check, &mut Report),
) -> Vec<(&'static Rule, Draft)> {
    let mut drafts = Vec::new();
    for (rule, checks) in rules {
        let mut report = Report::default();
        checks.iter().for_each(|check| run(*check, &mut report));
        drafts.extend(report.drafts.into_iter().map(|draft| (rule, draft)));
    }
    drafts
}
