//! Works out what a shape asks of a value beyond what its node's structure does.
//!
//! A node's `properties`, `items` and `additionalProperties` must suit every variant, so they are wider than any one.
//! The difference goes into checks, and what a check cannot say goes into notes.

use crate::schema::check::{self, Check};
use crate::schema::shape::{JsonKind, Junction, Keys, Limits, List, Object, OtherMembers, TypeShape, agreed, distinct};
use crate::schema::tree::{Spelling, TreeNode};

/// Keywords that pass every value but of their own kind, and so can stand outside the branch for it.
const OF_ONE_KIND: &str = "exclusiveMaximum exclusiveMinimum maxItems maxLength maxProperties maximum minItems \
                           minLength minProperties minimum multipleOf pattern required";

const NO_NULL_ITEM: &str = "that no item of a list is null";

/// Writes the checks of one node.
#[derive(Default)]
pub struct Checker {
    /// What could not be checked.
    pub loose: Vec<String>,
    /// What the author declared, and cannot take effect.
    pub unmet: Vec<String>,
}

/// The node that a check stands on or speaks of.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub node: &'a TreeNode,
    /// Whether the node's own keywords are being written, so that none of them can be counted on.
    pub is_own: bool,
    /// Whether the server leaves undeclared members in it.
    pub unpruned: bool,
}

impl<'a> Target<'a> {
    fn new(node: &'a TreeNode, is_own: bool, in_unpruned_list: bool) -> Self {
        let keeps_all = node.open || node.values.is_some() || node.spelling == Spelling::Typeless;
        Self { node, is_own, unpruned: in_unpruned_list || keeps_all }
    }

    fn known(&self, kind: JsonKind) -> Limits {
        self.node.shape.hull(kind)
    }
}

impl Checker {
    /// The validating keywords of `node` itself.
    pub fn own(&mut self, node: &TreeNode, in_unpruned_list: bool) -> Check {
        let (shape, target) = (&node.shape, Target::new(node, true, in_unpruned_list));
        // A tuple has a note for its positions, which covers this.
        let is_tuple = node.list.as_ref().is_some_and(|list| !list.positions.is_empty());
        self.report(node.admits_stray_null() && !is_tuple, NO_NULL_ITEM);
        let mut outer = Check::new();
        let mut branches = Vec::new();
        for kind in shape.kinds() {
            let mut hull = shape.hull(kind);
            hull.whole &= node.spelling == Spelling::Typeless;
            let mut branch = check::all([check::of_limits(kind, &hull), self.of_kind(kind, shape, target)]);
            for name in OF_ONE_KIND.split_whitespace() {
                outer.extend(branch.remove_entry(name));
            }
            branches.push((kind, branch));
        }
        let tells_kinds =
            node.spelling != Spelling::Typeless && !branches.is_empty() || branches.len() == JsonKind::ALL.len();
        check::all([outer, by_kind(branches, tells_kinds)])
    }

    /// What `shape` asks of a value that has passed `target`, null aside.
    fn beyond(&mut self, shape: &TypeShape, target: Target<'_>) -> Check {
        let of_kind = |kind: JsonKind| {
            let hull = check::of_limits(kind, &shape.hull(kind).beyond(&target.known(kind)));
            (kind, check::all([hull, self.of_kind(kind, shape, target)]))
        };
        let branches: Vec<(JsonKind, Check)> = shape.kinds().into_iter().map(of_kind).collect();
        let mut check = by_kind(branches, shape.kinds() == target.node.shape.kinds());
        if shape.null {
            check::admit_null(&mut check);
        }
        check
    }

    /// What `shape` asks of a value of `kind` beyond its own hull.
    fn of_kind(&mut self, kind: JsonKind, shape: &TypeShape, target: Target<'_>) -> Check {
        let (own, hull) = (&target.node.shape, shape.hull(kind));
        let alternative = |limits: &Limits| check::of_limits(kind, &limits.beyond(&hull));
        match kind {
            JsonKind::Object => shape.object.as_ref().map(|object| self.object(object, target)).unwrap_or_default(),
            JsonKind::List if !target.is_own && shape.lists == own.lists => Check::new(),
            JsonKind::List => {
                let of_list = |list: &List| check::all([alternative(&list.limits), self.list(list, target)]);
                check::any(shape.lists.iter().map(of_list).collect::<Vec<_>>())
            }
            _ if !target.is_own && shape.limits(kind) == own.limits(kind) => Check::new(),
            _ => check::any(shape.limits(kind).into_iter().map(alternative)),
        }
    }

    fn list(&mut self, list: &List, target: Target<'_>) -> Check {
        let (Some(items), Some(node)) = (&list.items, &target.node.items) else {
            self.report(list.items.as_ref().is_some_and(|items| !items.is_unconstrained()), "the items of a list");
            return Check::new();
        };
        let inner = Target::new(node, false, target.unpruned);
        let each = if **items == node.shape { Check::new() } else { self.beyond(items, inner) };
        self.report(node.shape.null && !items.null && !each.contains_key("enum"), NO_NULL_ITEM);
        let mut checks = vec![if each.is_empty() { each } else { check::keyword("items", each) }];
        let is_ruled = target.is_own && target.node.covered.positions;
        if !list.positions.is_empty() && !is_ruled {
            self.report(true, "which item of the tuple is at which position");
            for position in distinct(&list.positions).into_iter().filter(|position| !position.null) {
                let wanted = self.beyond(position, inner);
                if !wanted.is_empty() {
                    checks.push(check::keyword("allOf", vec![check::some_item(wanted)]));
                }
            }
        }
        check::all(checks)
    }

    /// What `object` asks of a value, its own limits aside.
    pub(super) fn object(&mut self, object: &Object, target: Target<'_>) -> Check {
        let node = target.node;
        let own = node.shape.object.as_deref();
        let is_whole = own == Some(object);
        if is_whole && !target.is_own && object.choices.iter().all(|choice| choice.junction != Junction::Elsewhere) {
            return Check::new();
        }
        let is_wanted = |name: &&String| is_whole && target.is_own || !node.requires(name);
        let mut checks = vec![check::required(object.required.iter().filter(is_wanted))];
        checks.extend(object.fields.iter().map(|(name, field)| self.field(name, field, node)));
        checks.extend(object.choices.iter().map(|choice| self.choice(choice, target, is_whole && target.is_own)));
        checks.extend(object.exactly_one_of.iter().map(|fields| exactly_one(fields, node)));
        if is_whole && target.is_own && !node.covered.null_fields {
            let needed = node.fields_that_null_removes().into_iter().filter(|name| *name != "metadata");
            checks.extend(needed.map(|name| check::not_null(name)));
        }
        match &object.rest {
            OtherMembers::Denied if node.covered.keys => {}
            OtherMembers::Denied => checks.push(self.closed(object, target)),
            OtherMembers::Kept(Some(values)) => self.kept(values, node),
            OtherMembers::Kept(None) | OtherMembers::Ignored => {}
        }
        let has_keys = !matches!(object.keys, None | Some(Keys::Listed(_)));
        self.report(has_keys && !node.covered.keys, "the keys of a map");
        check::all(checks)
    }

    /// What a variant, or a struct that is spelled as a map, asks of its field `name`.
    pub(super) fn field(&mut self, name: &str, field: &TypeShape, parent: &TreeNode) -> Check {
        let Some(node) = parent.member(name) else {
            self.report(!field.is_unconstrained(), &format!("the field `{name}`"));
            return Check::new();
        };
        let value = self.beyond(field, Target::new(node, false, false));
        let refuses_null = node.shape.null && !field.null && !value.contains_key("enum");
        let set = refuses_null.then(|| check::not_null(name));
        let check = check::all(std::iter::once(check::member(name, value)).chain(set));
        // The server allows no check to name it.
        if name == "metadata" && !check.is_empty() {
            self.report(true, "what each variant asks of `metadata`");
            return Check::new();
        }
        check
    }

    fn kept(&mut self, values: &TypeShape, node: &TreeNode) {
        let is_checked = match &node.values {
            Some(all) if node.covered.catch_all => values.kinds().into_iter().all(|kind| {
                values.limits(kind).len() == 1
                    && check::of_limits(kind, &values.hull(kind).beyond(&all.shape.hull(kind))).is_empty()
            }),
            Some(all) => {
                self.beyond(values, Target::new(all, false, false)).is_empty() && (values.null || !all.shape.null)
            }
            None => values.is_unconstrained(),
        };
        self.report(!is_checked, "the values of members that no field names");
        if node.values.is_none() {
            for rule in &values.rules {
                let reason = "CEL sees only the fields of a struct, and not the map that is flattened into it";
                self.unmet.push(format!("the rule `{}` never runs: {reason}", rule.text));
            }
        }
    }

    pub(super) fn report(&mut self, is_loose: bool, what: &str) {
        if is_loose {
            self.loose.push(format!("a CRD cannot check {what} here"));
        }
    }
}

/// Passes objects in which exactly one of `fields` is set, under any of its names. serde writes a `None` as null, which
/// counts as not set.
fn exactly_one(fields: &[String], node: &TreeNode) -> Check {
    let is_set =
        |name: &String| check::all([check::required([name]), check::not(check::member(name, check::only_null()))]);
    let branches: Vec<Check> =
        fields.iter().map(|field| check::any(node.names_of(field).into_iter().map(is_set))).collect();
    check::keyword("allOf", vec![check::keyword("oneOf", branches)])
}

/// Joins a check for each kind. Unless the value is known to be of one of them, each must test its kind.
fn by_kind(branches: Vec<(JsonKind, Check)>, is_known: bool) -> Check {
    if let Some(same) = agreed(branches.iter().map(|(_, check)| check)).filter(|_| is_known) {
        return same.clone();
    }
    check::any(branches.into_iter().map(|(kind, branch)| match branch.contains_key("enum") {
        true => branch,
        false => check::all([check::is(kind), branch]),
    }))
}
