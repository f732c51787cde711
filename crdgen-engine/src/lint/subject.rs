//! What a rule is given to check.

use std::cell::OnceCell;
use std::ops::Deref;

use crdgen_core::crd::{Crd, Located, SchemaNodes, SchemaPath, Version, size};
use crdgen_core::server::cel;
use crdgen_core::server::decode::{self, DecodeError};
use serde_json::Value;

use super::clients::leaves::{self, Leaf};
use super::{Options, Report};
use crate::document::{Document, Object, Source};
use crate::proof::Prover;

/// A rule's check, by what it looks at.
#[derive(Clone, Copy)]
pub enum Check {
    /// Each document as it is written, empty ones too. Paths start at the document's root.
    Text(fn(&Text<'_>, &mut Report)),
    /// Each CRD, inside a List or not. Paths start at the CRD.
    Crd(fn(&CrdUnderCheck<'_>, &mut Report)),
    /// Each CRD of a file, with its text. Paths start at the CRD.
    Written(fn(&WrittenCrd<'_>, &mut Report)),
    /// Each OpenAPI v2 document.
    OpenApi(fn(&OpenApi<'_>, &mut Report)),
}

/// One document of a file.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    /// The whole file.
    pub source: &'a Source,
    /// The document.
    pub document: &'a Document,
    /// Its index in the file.
    pub index: usize,
    /// What this run asked for.
    pub options: &'a Options,
}

/// One CRD, with what its rules share. It dereferences to its [`Crd`].
pub struct CrdUnderCheck<'a> {
    /// The CRD.
    pub crd: Crd<'a>,
    /// The same, as the root of paths.
    pub root: Located<'a>,
    /// Every schema of every version.
    pub schemas: SchemaNodes<'a>,
    /// What this run asked for.
    pub options: &'a Options,
    /// Whether each of its versions is served.
    pub(super) served: Vec<bool>,
    /// The work that is left for the CEL of its file.
    pub(super) cel_allowance: &'a cel::Allowance,
    /// What the rules that reason about its CEL and its patterns share.
    pub(super) prover: Prover,
    /// What compiling its CEL finds, which several rules share.
    pub(super) cel: OnceCell<Vec<cel::Problem>>,
    /// What the server finds wrong in decoding it.
    pub(super) decode_errors: Vec<DecodeError<'a>>,
    /// The few keys and strings that some client may trip over, as [`Leaf::is_odd`] has them.
    pub(super) odd_leaves: Vec<(SchemaPath, Leaf<'a>)>,
    apply_bytes: OnceCell<usize>,
}

impl<'a> Deref for CrdUnderCheck<'a> {
    type Target = Crd<'a>;

    fn deref(&self) -> &Crd<'a> {
        &self.crd
    }
}

impl<'a> CrdUnderCheck<'a> {
    pub(super) fn new(value: &'a Value, options: &'a Options, cel_allowance: &'a cel::Allowance) -> Self {
        let crd = Crd::new(value);
        Self {
            crd,
            root: crd.located(),
            schemas: SchemaNodes::new(crd.root_schemas()),
            options,
            served: crd.versions().map(Version::is_served).collect(),
            cel_allowance,
            prover: Prover::new(options.kube_version),
            cel: OnceCell::new(),
            decode_errors: decode::crd(&crd.located(), options.kube_version),
            odd_leaves: leaves::find(&crd.located(), Leaf::is_odd),
            apply_bytes: OnceCell::new(),
        }
    }

    /// Its [`size::apply_bytes`].
    pub(super) fn apply_bytes(&self) -> usize {
        *self.apply_bytes.get_or_init(|| size::apply_bytes(self.root.value))
    }

    /// Reports the problems of these kinds in its CEL.
    pub(super) fn report_cel(&self, faults: &[cel::Fault], report: &mut Report) {
        let problems =
            self.cel.get_or_init(|| cel::check_within(&self.schemas, self.options.kube_version, self.cel_allowance));
        problems.iter().filter(|problem| faults.contains(&problem.fault)).for_each(|problem| report.add_cel(problem));
    }
}

/// A CRD that was read from a file. It dereferences to its [`CrdUnderCheck`].
pub struct WrittenCrd<'a> {
    /// The CRD.
    pub crd: &'a CrdUnderCheck<'a>,
    /// Where it is written.
    pub object: &'a Object<'a>,
}

impl<'a> Deref for WrittenCrd<'a> {
    type Target = CrdUnderCheck<'a>;

    fn deref(&self) -> &CrdUnderCheck<'a> {
        self.crd
    }
}

/// What a server answers at `/openapi/v2`.
pub struct OpenApi<'a> {
    /// The document.
    pub root: Located<'a>,
    /// Every schema: the definitions, and those written inline for parameters and responses.
    pub schemas: SchemaNodes<'a>,
    /// What this run asked for.
    pub options: &'a Options,
}

impl<'a> OpenApi<'a> {
    /// Whether `object` is such a document.
    pub(super) fn is_one(object: &Value) -> bool {
        Located::root(object).has("swagger")
    }

    pub(super) fn new(root: Located<'a>, options: &'a Options) -> Self {
        Self { schemas: SchemaNodes::new(Self::roots(&root)), root, options }
    }

    /// Whatever stands where the document expects a whole schema, even if it is not an object.
    pub fn roots(root: &Located<'a>) -> Vec<Located<'a>> {
        let members = |node: &Located<'a>, name: &str| -> Vec<Located<'a>> {
            node.get(name).into_iter().flat_map(|map| map.members()).map(|(_, member)| member).collect()
        };
        let mut holders = [members(root, "parameters"), members(root, "responses")].concat();
        for path in members(root, "paths") {
            holders.extend(path.list("parameters"));
            for (_, operation) in path.members() {
                holders.extend(operation.list("parameters").chain(members(&operation, "responses")));
            }
        }
        members(root, "definitions")
            .into_iter()
            .chain(holders.iter().filter_map(|holder| holder.get("schema")))
            .collect()
    }
}
