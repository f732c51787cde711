//! The values of a CRD that do not come back from the server as they were sent.
//!
//! A client that compares its file with the stored object sees each one as a difference that never goes away. The
//! derive leaves them out, `lint` reports them and `fix` removes them, all from this one definition.

use std::collections::HashSet;

use serde_json::Value;

use super::{Crd, Edge, JsonType, Located, Schema, SchemaNode, SchemaNodes, SchemaPath, Step, metadata};

/// Keywords whose numbers the server keeps as doubles.
const BOUNDS: [&str; 3] = ["minimum", "maximum", "multipleOf"];

/// Keywords that hold a resource's values, not schemas.
pub const DATA_KEYWORDS: [&str; 3] = ["default", "enum", "example"];

/// One value that does not survive.
#[derive(Clone, Debug, PartialEq)]
pub struct Dropped {
    /// Where it is.
    pub path: SchemaPath,
    /// Why it does not survive.
    pub cause: Cause,
    /// Which clients it upsets.
    pub harm: Harm,
    /// How to be rid of it, if that can be done without changing what the CRD takes or stores.
    pub remedy: Option<Remedy>,
}

/// Why a value does not survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The CRD's own `status`.
    Status,
    /// Metadata that the server sets, such as `creationTimestamp`.
    ServerMetadata,
    /// `metadata.namespace`: a CRD has none.
    Namespace,
    /// A null, or the empty value of a field that the server omits when it is empty.
    Empty,
    /// A null inside `default`, `enum` or `example`, which clients strip.
    NullInData,
    /// A bound that a double, or a client's 64-bit integer, cannot hold.
    InexactBound,
}

/// Which clients a value upsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harm {
    /// Terraform fails or never converges, and kubectl reports a change on every apply.
    Both,
    /// Only Terraform.
    Terraform,
    /// Only kubectl.
    Kubectl,
}

/// A change that keeps a CRD's meaning.
#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// Remove what is at this path: the value, or a branch that the value makes useless.
    Remove(SchemaPath),
    /// Write this instead, which is what the server stores.
    Replace(Value),
}

impl Dropped {
    fn removable(path: SchemaPath, cause: Cause, harm: Harm) -> Self {
        Self { remedy: Some(Remedy::Remove(path.clone())), path, cause, harm }
    }
}

/// Every value of `crd` that does not survive.
pub fn find(crd: &Value) -> Vec<Dropped> {
    let root = Located::root(crd);
    let schemas = SchemaNodes::new(Crd::new(crd).root_schemas());
    [outside_schemas(&root), in_keywords(&schemas), in_data(&schemas), in_bounds(&schemas)].concat()
}

/// Leaves out all that can go: [`apply_remedies`], and the [`optional_nulls_in_defaults`] too.
///
/// ```
/// use serde_json::json;
///
/// let mut crd = json!({"spec": {"names": {"kind": "Backup", "categories": []}}, "status": {}});
/// crdgen_core::crd::dropped::remove(&mut crd);
/// assert_eq!(crd, json!({"spec": {"names": {"kind": "Backup"}}}));
/// ```
pub fn remove(crd: &mut Value) {
    let nulls = optional_nulls_in_defaults(crd);
    remove_all(crd, nulls);
    apply_remedies(crd);
}

/// The nulls in defaults that stand for an optional field with no default of its own.
///
/// serde reads such a null as it reads an absent field. But the server stores it, so removing one is no [`Remedy`].
pub fn optional_nulls_in_defaults(crd: &Value) -> Vec<SchemaPath> {
    let mut found = Vec::new();
    for schema in SchemaNodes::new(Crd::new(crd).root_schemas()).with("default") {
        if let Some(default) = schema.get("default").filter(|default| holds_null(default.value)) {
            optional_nulls(&default, schema.schema, &mut found);
        }
    }
    found
}

/// Applies every remedy that [`find`] offers.
pub fn apply_remedies(crd: &mut Value) {
    let mut removals = Vec::new();
    for dropped in find(crd) {
        match (dropped.remedy, dropped.path.find_mut(crd)) {
            (Some(Remedy::Remove(path)), _) => removals.push(path),
            (Some(Remedy::Replace(stored)), Some(value)) => *value = stored,
            _ => {}
        }
    }
    remove_all(crd, removals);
}

/// Removes what is at each of `paths`, which all name places in `root` as it is now.
pub fn remove_all(root: &mut Value, mut paths: Vec<SchemaPath>) {
    // From the end, so that no removal moves an item that is still to go.
    paths.sort_by_cached_key(|path| path.steps().into_iter().cloned().collect::<Vec<Step>>());
    paths.dedup();
    for path in paths.iter().rev() {
        match (path.parent().and_then(|parent| parent.find_mut(root)), path.last()) {
            (Some(Value::Object(members)), Some(Step::Field(name) | Step::Key(name))) => drop(members.remove(&**name)),
            (Some(Value::Array(items)), Some(Step::Index(index))) if *index < items.len() => drop(items.remove(*index)),
            _ => {}
        }
    }
}

/// The part of [`find`] that is outside the versions' schemas.
pub fn outside_schemas(crd: &Located<'_>) -> Vec<Dropped> {
    let mut found = Vec::new();
    if let Some(status) = crd.value.get("status") {
        let harm =
            if status.as_object().is_some_and(|fields| fields.is_empty()) { Harm::Terraform } else { Harm::Both };
        found.push(Dropped::removable(crd.path.child("status"), Cause::Status, harm));
    }
    for (name, field) in crd.get("metadata").iter().flat_map(Located::members) {
        let (cause, harm) = match name {
            "namespace" => (Cause::Namespace, Harm::Terraform),
            "generation" | "resourceVersion" => (Cause::ServerMetadata, Harm::Terraform),
            _ if metadata::SET_BY_SERVER.contains(&name) => (Cause::ServerMetadata, Harm::Both),
            "annotations" if field.value.is_null() => (Cause::Empty, Harm::Terraform),
            "labels" if field.value.as_object().is_some_and(|labels| labels.is_empty()) => {
                (Cause::Empty, Harm::Kubectl)
            }
            _ if is_omitted(name, field.value) => (Cause::Empty, Harm::Both),
            _ => continue,
        };
        found.push(Dropped::removable(field.path, cause, harm));
    }
    crd.get("spec").into_iter().for_each(|spec| in_fields(&spec, &mut found));
    found
}

/// The part of [`find`] that is empty keywords.
pub fn in_keywords(schemas: &SchemaNodes<'_>) -> Vec<Dropped> {
    let mut found = Vec::new();
    for schema in schemas.iter() {
        let start = found.len();
        for (keyword, value) in schema.value.as_object().into_iter().flatten() {
            if is_omitted(keyword, value) {
                found.push(Dropped::removable(schema.path.child(keyword), Cause::Empty, Harm::Both));
            } else if matches!(keyword.as_str(), "x-kubernetes-validations" | "externalDocs") {
                in_fields(&Located { value, path: schema.path.child(keyword) }, &mut found);
            }
        }
        found[start..].sort_by(|one, other| one.path.cmp(&other.path));
    }
    found
}

/// The part of [`find`] that is nulls inside [`DATA_KEYWORDS`].
pub fn in_data(schemas: &SchemaNodes<'_>) -> Vec<Dropped> {
    let mut found = Vec::new();
    for keyword in DATA_KEYWORDS {
        for schema in schemas.with(keyword).filter(|schema| holds_null(&schema.value[keyword])) {
            let Some(data) = schema.get(keyword) else { continue };
            let is_dead = allows_nothing(schema.schema);
            let dead_branch = (is_dead && has_live_sibling(schema)).then(|| schema.path.clone());
            nulls(&data, &mut |null| {
                let is_choice = keyword == "enum" && null.path.parent() == Some(&data.path);
                let is_member = null.path.last().and_then(Step::name).is_some();
                let removal = match is_choice {
                    true if is_dead => dead_branch.clone(),
                    true => Some(null.path.clone()),
                    false => (keyword == "example").then(|| null.path.clone()),
                };
                let harm = if is_member { Harm::Both } else { Harm::Terraform };
                let remedy = removal.map(Remedy::Remove);
                found.push(Dropped { path: null.path.clone(), cause: Cause::NullInData, harm, remedy });
            });
        }
    }
    found
}

/// The part of [`find`] that is bounds.
pub fn in_bounds(schemas: &SchemaNodes<'_>) -> Vec<Dropped> {
    let bounds = BOUNDS.into_iter().flat_map(|keyword| schemas.with(keyword).map(move |schema| (schema, keyword)));
    bounds.filter_map(|(schema, keyword)| inexact_bound(schema, keyword)).collect()
}

/// Whether `number` is whole and outside the 64-bit integers, which Terraform cannot send.
pub fn is_beyond_int64(number: &Value) -> bool {
    !number.is_i64() && number.as_f64().is_some_and(|float| float.abs() >= -(i64::MIN as f64))
}

/// Whether the server omits the field `name` when it holds `value`. No two of a CRD's fields share a name and differ
/// in this, except required ones, which the server refuses when they are empty.
fn is_omitted(name: &str, value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(false) => matches!(
            name,
            "deprecated"
                | "exclusiveMaximum"
                | "exclusiveMinimum"
                | "nullable"
                | "preserveUnknownFields"
                | "uniqueItems"
                | "x-kubernetes-embedded-resource"
                | "x-kubernetes-int-or-string"
        ),
        Value::Number(number) => name == "priority" && number.as_f64() == Some(0.0),
        Value::String(text) if text.is_empty() => matches!(
            name,
            "$schema"
                | "caBundle"
                | "description"
                | "fieldPath"
                | "format"
                | "generateName"
                | "id"
                | "listKind"
                | "message"
                | "messageExpression"
                | "pattern"
                | "singular"
                | "title"
                | "type"
                | "url"
        ),
        Value::Array(items) if items.is_empty() => matches!(
            name,
            "additionalPrinterColumns"
                | "allOf"
                | "anyOf"
                | "categories"
                | "enum"
                | "finalizers"
                | "items"
                | "oneOf"
                | "ownerReferences"
                | "required"
                | "selectableFields"
                | "shortNames"
                | "x-kubernetes-list-map-keys"
                | "x-kubernetes-validations"
        ),
        Value::Object(members) if members.is_empty() => {
            matches!(name, "definitions" | "dependencies" | "patternProperties" | "properties")
        }
        _ => false,
    }
}

/// Finds omitted fields in a part of the CRD whose names are all Kubernetes' own.
fn in_fields(node: &Located<'_>, found: &mut Vec<Dropped>) {
    node.items().for_each(|item| in_fields(&item, found));
    for (name, field) in node.members() {
        if is_omitted(name, field.value) {
            let harm = if name == "webhook" { Harm::Kubectl } else { Harm::Both };
            found.push(Dropped::removable(field.path, Cause::Empty, harm));
        } else if name != "openAPIV3Schema" {
            in_fields(&field, found);
        }
    }
}

fn holds_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_null),
        Value::Object(members) => members.values().any(holds_null),
        other => other.is_null(),
    }
}

/// Calls `visit` on each null in `data`.
fn nulls(data: &Located<'_>, visit: &mut impl FnMut(&Located<'_>)) {
    if data.value.is_null() {
        visit(data);
    }
    for child in data.items().chain(data.members().map(|(_, member)| member)) {
        nulls(&child, visit);
    }
}

/// Finds each null inside `data` that `schema` makes an optional field with no default.
fn optional_nulls(data: &Located<'_>, schema: Schema<'_>, found: &mut Vec<SchemaPath>) {
    for item in data.items() {
        optional_nulls(&item, schema.items().unwrap_or(Schema::EMPTY), found);
    }
    if !data.value.is_object() {
        return;
    }
    let required: HashSet<&str> = schema.required().collect();
    for (name, member) in data.members() {
        if !member.value.is_null() {
            optional_nulls(&member, schema.member(name).unwrap_or(Schema::EMPTY), found);
        } else if !required.contains(name) && schema.property(name).is_some_and(|field| field.default().is_none()) {
            found.push(member.path);
        }
    }
}

/// The server matches nothing against a null in `enum`, not even a null. So it can go, unless that would leave an
/// empty `enum`, which allows everything.
fn allows_nothing(schema: Schema<'_>) -> bool {
    !schema.choices().is_empty() && schema.choices().iter().all(Value::is_null)
}

/// Whether `schema` is a branch of a union that has one which allows something, so that a dead branch can go.
fn has_live_sibling(schema: &SchemaNode<'_>) -> bool {
    let union = match schema.edge {
        Edge::AnyOf => "anyOf",
        Edge::OneOf => "oneOf",
        _ => return false,
    };
    schema.parent().is_some_and(|parent| parent.list(union).any(|branch| !allows_nothing(branch.schema())))
}

/// The server keeps a bound as a double and answers with that double's shortest decimal form.
fn inexact_bound(schema: &SchemaNode<'_>, keyword: &str) -> Option<Dropped> {
    let bound = &schema.value[keyword];
    let double = bound.as_f64()?;
    let stored = double.to_string().parse::<i64>().ok();
    let harm = match bound.as_i64() {
        Some(i64::MIN) => Harm::Kubectl,
        Some(written) if stored != Some(written) => Harm::Both,
        None if is_beyond_int64(bound) => Harm::Terraform,
        _ => return None,
    };
    let is_integer = schema.is(JsonType::Integer) || schema.is_int_or_string();
    let limits_nothing = matches!((keyword, double > 0.0), ("maximum", true) | ("minimum", false))
        && (is_integer || double.abs() == f64::MAX);
    let path = schema.path.child(keyword);
    let remedy = match stored {
        Some(stored) => Some(Remedy::Replace(stored.into())),
        None => limits_nothing.then(|| Remedy::Remove(path.clone())),
    };
    Some(Dropped { path, cause: Cause::InexactBound, harm, remedy })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn cleaned(schema: Value) -> Value {
        let mut crd = json!({"spec": {"versions": [{"schema": {"openAPIV3Schema": schema}}]}});
        remove(&mut crd);
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"].take()
    }

    #[test]
    fn empty_keywords_go_and_empty_data_stays() {
        let kept = json!({
            "properties": {"required": {"default": [], "minItems": 0}, "nullable": {"default": {"description": ""}}},
            "additionalProperties": false,
        });
        let mut noisy = kept.clone();
        noisy["required"] = json!([]);
        noisy["properties"]["nullable"]["nullable"] = json!(false);
        noisy["properties"]["required"]["description"] = json!(null);
        assert_eq!(cleaned(noisy), kept);
    }

    #[test]
    fn a_null_choice_goes_without_opening_the_enum() {
        assert_eq!(cleaned(json!({"enum": [null, "a", null]})), json!({"enum": ["a"]}));
        assert_eq!(cleaned(json!({"anyOf": [{"enum": [null]}, {"enum": [1]}]})), json!({"anyOf": [{"enum": [1]}]}));
        for unfixable in [json!({"enum": [null]}), json!({"oneOf": [{"enum": [null]}]})] {
            assert_eq!(cleaned(unfixable.clone()), unfixable);
        }
    }

    #[test]
    fn a_null_in_a_default_goes_only_where_it_is_like_an_absent_field() {
        let schema = json!({
            "properties": {"plain": {}, "needed": {}, "defaulted": {"default": 1}},
            "required": ["needed"],
            "default": {"plain": null, "needed": null, "defaulted": null, "unknown": null},
        });
        assert_eq!(cleaned(schema)["default"], json!({"needed": null, "defaulted": null, "unknown": null}));
    }

    #[test]
    fn no_remedy_changes_a_default() {
        let schema = json!({"properties": {"plain": {"nullable": true}}, "default": {"plain": null}});
        let crd = json!({"spec": {"versions": [{"schema": {"openAPIV3Schema": schema}}]}});
        assert_eq!(find(&crd).into_iter().map(|dropped| dropped.remedy).collect::<Vec<_>>(), [None]);
    }

    #[test]
    fn bounds_become_what_the_server_stores() {
        let maximum = |kind: &str, bound: Value| cleaned(json!({"type": kind, "maximum": bound}))["maximum"].take();
        assert_eq!(maximum("integer", json!(1_i64 << 62)), json!(4_611_686_018_427_388_000_i64));
        assert_eq!(maximum("integer", json!(1_000_000_000_000_000_000_i64)), json!(1_000_000_000_000_000_000_i64));
        assert_eq!(maximum("integer", json!(i64::MAX)), Value::Null);
        assert_eq!(maximum("integer", json!(u64::MAX)), Value::Null);
        assert_eq!(maximum("number", json!(3.4028235e38)), json!(3.4028235e38));
    }
}
