//! The Kubernetes objects in a file: what they are, and where their parts are written.

use crdgen_core::crd::{Crd, FieldPath, Located, SchemaPath, metadata};
use serde_json::Value;

use super::{Aim, Document, Position, Source};

/// One object of a file: a document, or an item of a List.
///
/// ```
/// use crdgen_engine::document::Source;
/// use crdgen_core::crd::FieldPath;
///
/// let source = Source::read(b"kind: List\nitems:\n- spec:\n    size: 3\n").unwrap();
/// let object = source.objects().next().unwrap();
/// assert_eq!(object.field_position(&FieldPath::root().field("spec").field("size")).line, 4);
/// ```
#[derive(Clone, Debug)]
pub struct Object<'a> {
    /// The file.
    pub source: &'a Source,
    /// The document that holds it.
    pub document: &'a Document,
    /// Where it is in that document.
    pub path: SchemaPath,
    /// The object.
    pub value: &'a Value,
}

impl Object<'_> {
    /// Where `path`, which starts at this object, is written. If nothing is, the nearest key above it is given.
    pub fn position(&self, path: &SchemaPath) -> Position {
        self.aimed_position(path, &Aim::Entry)
    }

    /// [`Object::position`] for a field of a resource.
    pub fn field_position(&self, field: &FieldPath) -> Position {
        self.position(&SchemaPath::root().inside(field))
    }

    /// [`Object::position`], with a choice of what is underlined.
    pub fn aimed_position(&self, path: &SchemaPath, aim: &Aim) -> Position {
        self.source.position(aim.span(self.document, &self.path.join(path), &self.source.text))
    }
}

impl Source {
    /// Every object, in the order of the text.
    pub fn objects(&self) -> impl Iterator<Item = Object<'_>> {
        self.documents.iter().flat_map(|document| self.objects_of(document))
    }

    /// The objects of one of its documents.
    pub fn objects_of<'a>(&'a self, document: &'a Document) -> impl Iterator<Item = Object<'a>> {
        document.objects().into_iter().map(move |Located { value, path }| Object {
            source: self,
            document,
            path,
            value,
        })
    }

    /// The objects that are meant to be CRDs.
    pub fn crds(&self) -> impl Iterator<Item = Object<'_>> {
        self.objects().filter(|object| is_crd(object.value))
    }
}

impl Document {
    /// The Kubernetes objects in this document, each with its path from the document's root: the document itself, or
    /// the items of a List. An empty document has none.
    pub fn objects(&self) -> Vec<Located<'_>> {
        fn unwrap<'a>(node: Located<'a>, found: &mut Vec<Located<'a>>) {
            match node.value {
                Value::Null => {}
                value if is_list(value) => node.list("items").for_each(|item| unwrap(item, found)),
                _ => found.push(node),
            }
        }
        let mut found = Vec::new();
        unwrap(Located::root(&self.value), &mut found);
        found
    }
}

/// Whether `object` is a `List` or `*List` wrapper. A resource such as an `AccessList` has no `items`, and is not.
pub fn is_list(object: &Value) -> bool {
    let named_so = object["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
    named_so && object.get("items").is_some_and(|items| items.is_array() || items.is_null())
}

/// Whether `object` is meant to be a CRD, even if its `kind` is misspelled or missing.
pub fn is_crd(object: &Value) -> bool {
    let in_group = object["apiVersion"].as_str().is_some_and(|version| version.starts_with("apiextensions.k8s.io/"));
    match object["kind"].as_str() {
        Some(kind) if kind.eq_ignore_ascii_case("CustomResourceDefinition") => true,
        Some("ConversionReview") => false,
        Some(kind) if !kind.is_empty() => in_group,
        _ => in_group || (object["spec"]["names"].is_object() && object["spec"]["group"].is_string()),
    }
}

/// Whether `object` names a CRD and gives only a part of it, as a kustomize patch or a test's assertion does.
///
/// A whole CRD has a group, names, a scope and versions. One that has two or more of them, or that has fields in the
/// wrong place, or nothing but its name, is a broken CRD and no patch. So is one that ends at `spec:` or at its group,
/// which no patch can change.
pub fn is_patch(object: &Value) -> bool {
    if !is_crd(object) {
        return false;
    }
    if has_directive(object) {
        return true;
    }
    let crd = Crd::new(object);
    let parts = [
        !crd.group().is_empty(),
        !crd.kind().is_empty() || !crd.plural().is_empty(),
        !object["spec"]["scope"].is_null(),
        !object["spec"]["versions"].is_null(),
    ];
    let says_something = !object["spec"].is_null()
        || !object["status"].is_null()
        || !has_only(&object["metadata"], |name| name == "name");
    parts.into_iter().filter(|is_given| *is_given).count() <= 1
        && says_something
        && (crd.group().is_empty() || !object["status"].is_null())
        && has_only(object, |name| matches!(name, "apiVersion" | "kind" | "metadata" | "spec" | "status"))
        && has_only(&object["metadata"], |name| metadata::schema().property(name).is_some())
        && object.get("spec").is_none_or(Value::is_object)
}

/// Whether `object` has a directive of a strategic merge patch.
pub fn has_directive(object: &Value) -> bool {
    object.get("$patch").is_some() || object["spec"].get("$patch").is_some()
}

/// Whether `value` is absent, or an object whose every member `is_known`.
fn has_only(value: &Value, is_known: impl Fn(&str) -> bool) -> bool {
    value.is_null() || value.as_object().is_some_and(|members| members.keys().all(|name| is_known(name)))
}

/// The `metadata.name` of `object`.
pub fn name_of(object: &Value) -> Option<&str> {
    object["metadata"]["name"].as_str()
}
