//! Finds fields and variants that the test build, which CRDs come from, has and the operator lacks, or the reverse.

use std::collections::BTreeSet;
use std::fs;

use crate::finding::Finding;
use crate::lint::project::test_only_field;
use walkdir::WalkDir;

use super::source::{Piece, Sources};
use super::{Gate, Package, Type};
use crate::project::files::shown;

/// Looks at the types that the CRDs are made of, in the packages that have a CRD.
pub fn findings(sources: &mut Sources, types: &[Type], packages: &[Package]) -> Vec<Finding> {
    let origins = types.iter().flat_map(|it| &it.export.origins).filter(|origin| !origin.builtin);
    let names: BTreeSet<&str> =
        origins.map(|origin| &*origin.type_name).chain(types.iter().map(|it| &*it.export.type_name)).collect();
    let mut findings = Vec::new();
    for package in types.iter().map(|it| it.package).collect::<BTreeSet<usize>>().into_iter().map(|it| &packages[it]) {
        let features = package.built_with.clone().unwrap_or_default();
        for file in WalkDir::new(package.folder.join("src")).sort_by_file_name().into_iter().flatten() {
            let is_suspect = |text: String| text.contains("Schema") && text.lines().any(is_nested_test_condition);
            if file.path().extension().is_none_or(|it| it != "rs")
                || !fs::read_to_string(file.path()).is_ok_and(is_suspect)
            {
                continue;
            }
            let mut search = Search { names: &names, features: &features, found: Vec::new() };
            search.items(&sources.file(file.path()));
            findings.extend(search.found.into_iter().map(|(name, line)| {
                let file = shown(file.path());
                let message = format!("a part of `{name}` ({file}:{line}) depends on `cfg(test)`, so the CRD would differ from the operator");
                let help = Some("add `#[schemars(skip)]` to a part that only tests have, or remove the condition".to_owned());
                Finding { file: Some(file), help, ..Finding::new(&test_only_field::RULE, message) }
            }));
        }
    }
    findings
}

/// Saves reading as tokens the many files whose only such condition is on their test module.
fn is_nested_test_condition(line: &str) -> bool {
    !line.starts_with("#[cfg(test)]") && line.contains("#[cfg(") && line.contains("test")
}

struct Search<'a> {
    names: &'a BTreeSet<&'a str>,
    features: &'a BTreeSet<String>,
    /// Each type's name and the line of its part.
    found: Vec<(String, usize)>,
}

impl Search<'_> {
    fn gate(piece: &Piece) -> Gate {
        let mut gate = Gate::default();
        piece.add_conditions(&mut gate);
        gate
    }

    fn items(&mut self, pieces: &[Piece]) {
        for piece in pieces {
            match piece.declares("struct").or_else(|| piece.declares("enum")) {
                _ if Self::gate(piece).holds(self.features) == Some(false) => {}
                Some(name) if self.names.contains(&*name) => self.parts(&name, &piece.inside()),
                None if piece.declares("mod").is_some() => self.items(&piece.inside()),
                _ => {}
            }
        }
    }

    fn parts(&mut self, name: &str, parts: &[Piece]) {
        for part in parts {
            let mut words =
                part.attributes.iter().flat_map(|it| it.clone().into_iter().skip(1)).map(|it| it.to_string());
            if words.any(|list| list.split([',', '(', ')']).any(|option| option.trim() == "skip")) {
                continue;
            }
            match Self::gate(part).differs_in_tests(self.features) {
                true => self.found.push((name.to_owned(), part.start.line)),
                false => self.parts(name, &part.inside()),
            }
        }
    }
}
