//! Checks a file that was found in a folder, where much that is named like a manifest holds no whole CRD.

use std::sync::LazyLock;

use crdgen_core::crd::{Crd, Located};
use regex::bytes::Regex;
use serde_json::Value;

use super::engine::lint_all_but;
use super::rules::input::helm_template;
use super::{OpenApi, Options, Outcome, unreadable};
use crate::document::{self, ReadError, ReadErrorKind, Source};
use crate::finding::{Finding, Level};

/// The `kind` or `apiVersion` of a CRD: in YAML near the margin, as a document or a List's item has it, or in JSON.
static CRD_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let yaml = r#"(^|\r|\xEF\xBB\xBF)[ \t-]{0,4}(kind|apiVersion)[ \t]*:?[ \t]*["']?"#;
    let json = r#""(kind|apiVersion)"\s*:\s*""#;
    let pattern = format!(r"(?m-u)({yaml}|{json})(CustomResourceDefinition\b|apiextensions\.k8s\.io/)");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// [`lint_bytes`](super::lint_bytes) for a file that the user did not name. Templates, patches and snippets are counted
/// in [`Outcome::fragments`] and not checked. A broken CRD is still an error, and a template of a CRD is a warning.
/// What only looks like a patch is checked if the CRD of that name `must_be_whole` here.
pub fn lint_found(bytes: &[u8], options: &Options, must_be_whole: &dyn Fn(&str) -> bool) -> Outcome {
    let source = match Source::read(bytes) {
        Ok(source) => source,
        Err(error) => {
            let findings = Vec::from_iter(unreadable_found(bytes, error));
            return Outcome { fragments: usize::from(findings.is_empty()), findings, ..Outcome::default() };
        }
    };
    let is_fragment = |object: &Value| is_fragment(object) && !maybe_cut_short(object).is_some_and(must_be_whole);
    let patched = source.objects().filter_map(|object| maybe_cut_short(object.value)).map(str::to_owned).collect();
    let fragments = source.objects().filter(|object| is_fragment(object.value)).count();
    let is_checked = |object: &Value| !is_fragment(object) && (document::is_crd(object) || OpenApi::is_one(object));
    if !source.objects().any(|object| is_checked(object.value)) {
        return Outcome { skipped: source.objects().count() - fragments, fragments, patched, ..Outcome::default() };
    }
    let mut outcome = Outcome { fragments, patched, ..lint_all_but(&source, options, is_fragment) };
    // A template parses if all its actions are inside strings. What the actions stand for cannot be judged.
    for finding in outcome.findings.iter_mut().filter(|finding| is_on_action(finding)) {
        finding.level = Level::Warning;
    }
    outcome
}

/// The finding for a file that the user did not name and that cannot be read, unless it shows no sign of a whole CRD.
pub fn unreadable_found(bytes: &[u8], error: ReadError) -> Option<Finding> {
    // Without its NUL bytes, UTF-16 can be searched for ASCII too.
    let ascii: Vec<u8> = bytes.iter().copied().filter(|byte| *byte != 0).collect();
    let is_template = error.kind == ReadErrorKind::Template;
    let is_template_of_patch = is_template && !ascii.windows("plural".len()).any(|word| word == b"plural");
    if !CRD_HEADING.is_match(&ascii) || is_template_of_patch {
        return None;
    }
    let mut finding = unreadable(error);
    if is_template {
        finding.level = Level::Warning;
        finding.message = "this template holds a CRD, which cannot be checked until it is rendered".to_owned();
    }
    Some(finding)
}

/// Whether `object` is neither a whole Kubernetes object nor the OpenAPI document of a Kubernetes API.
fn is_fragment(object: &Value) -> bool {
    let root = Located::root(object);
    if OpenApi::is_one(object) {
        let mut definitions = root.get("definitions").into_iter().flat_map(|definitions| definitions.members());
        return !definitions.any(|(_, definition)| definition.has("x-kubernetes-group-version-kind"));
    }
    if document::is_crd(object) {
        let has_heading = root.has("apiVersion") || root.has("kind") || root.has("metadata");
        return document::is_patch(object) || !has_heading;
    }
    !root.has("kind")
}

/// The name of the CRD, if `object` looks like a patch of it and has nothing that only a patch or an assertion has.
fn maybe_cut_short(object: &Value) -> Option<&str> {
    let is_in_doubt =
        document::is_patch(object) && !document::has_directive(object) && !Located::root(object).has("status");
    is_in_doubt.then(|| Crd::new(object).name())
}

fn is_on_action(finding: &Finding) -> bool {
    let path = finding.path.clone().unwrap_or_default();
    finding.position.as_ref().is_some_and(|position| helm_template::is_cause(finding.level, &path, position))
}
