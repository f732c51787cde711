//! The structural schema before it is written: one [`TreeNode`] for each place in a resource.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde_json::Value;

use super::algebra::{field, list_hull, rest};
use super::rule::Step;
use super::shape::{JsonKind, List, ListMerge, Object, TypeShape};
use crate::crd::{StringFormat, cel_names};

/// One schema of the tree. The passes change how it is spelled; the writer works out the checks from its shape.
#[derive(Clone, Debug, PartialEq)]
pub struct TreeNode {
    pub shape: TypeShape,
    pub spelling: Spelling,
    pub properties: BTreeMap<String, TreeNode>,
    pub items: Option<Box<TreeNode>>,
    /// `additionalProperties`.
    pub values: Option<Box<TreeNode>>,
    /// Whether it keeps members that it does not declare.
    pub open: bool,
    /// The list that all its lists fit.
    pub list: Option<List>,
    /// What becomes of the default that its shape has.
    pub default: DefaultUse,
    /// What rules check that its keywords cannot.
    pub covered: RuleCoverage,
}

/// How a node says what kinds it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// With `type`.
    Typed,
    /// With `x-kubernetes-int-or-string`.
    IntOrString,
    /// With checks alone. CEL sees nothing in or under such a node, and Terraform passes its value through as it is.
    Typeless,
}

/// What becomes of a field's default.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum DefaultUse {
    /// It has none, or only serde knows it.
    #[default]
    None,
    /// The server fills it in.
    Written(Value),
    /// The schema cannot have it, so the rules that read the field supply it themselves.
    Assumed(Value),
}

impl DefaultUse {
    /// The value of the keyword `default`.
    pub fn written(&self) -> Option<&Value> {
        match self {
            Self::Written(value) => Some(value),
            Self::None | Self::Assumed(_) => None,
        }
    }
}

/// What rules of our own have taken care of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleCoverage {
    pub positions: bool,
    pub keys: bool,
    pub catch_all: bool,
    pub null_items: bool,
    pub null_fields: bool,
}

/// How a node hangs from its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChildLink<'a> {
    Property(&'a str),
    Items,
    Values,
}

impl TreeNode {
    /// The tree for `shape`, in the plainest spelling.
    pub fn new(shape: TypeShape) -> Self {
        let is_typed = shape.kinds().len() < 2 && !shape.wants_typeless;
        let list = list_hull(&shape.lists);
        let items = match list.as_ref().map(|list| &list.items) {
            Some(Some(items)) if is_typed || !items.is_unconstrained() => Some((**items).clone()),
            Some(None) if is_typed => Some(TypeShape::any()),
            _ => None,
        };
        let object = shape.object.as_deref();
        let of_name = |(object, name): (&Object, &String)| (name.clone(), TreeNode::new(field(object, name)));
        let names = object.into_iter().flat_map(|object| object.names().into_iter().map(move |name| (object, name)));
        let properties: BTreeMap<String, TreeNode> = names.map(of_name).collect();
        // The server allows `properties` or `additionalProperties`, never both.
        let kept = object.and_then(rest);
        let is_map =
            |values: &TypeShape| properties.is_empty() && (!values.is_unconstrained() || !values.rules.is_empty());
        Self {
            spelling: if is_typed { Spelling::Typed } else { Spelling::Typeless },
            items: items.map(|items| Box::new(TreeNode::new(items))),
            open: kept.as_ref().is_some_and(|values| !is_map(values)),
            values: kept.filter(is_map).map(|values| Box::new(TreeNode::new(values))),
            properties,
            list,
            default: DefaultUse::None,
            covered: RuleCoverage::default(),
            shape,
        }
    }

    /// Its children, in the order in which they are written.
    pub fn children(&self) -> impl Iterator<Item = &TreeNode> {
        self.properties.values().chain(self.items.as_deref()).chain(self.values.as_deref())
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut TreeNode> {
        self.properties.values_mut().chain(self.items.as_deref_mut()).chain(self.values.as_deref_mut())
    }

    /// The node for the member `name`.
    pub fn member(&self, name: &str) -> Option<&TreeNode> {
        self.properties.get(name).or(self.values.as_deref())
    }

    /// The node that a rule on this one reaches by `path`.
    pub fn follow(&self, path: &[Step]) -> Option<&TreeNode> {
        path.iter().try_fold(self, |node, step| match step {
            Step::Member(field) => node.member(&property_name(field)),
            Step::Element => node.items.as_deref().or(node.values.as_deref()),
            Step::Variable => node.items.as_deref(),
            Step::Collected => None,
        })
    }

    /// See [`follow`](Self::follow).
    pub fn follow_mut(&mut self, path: &[Step]) -> Option<&mut TreeNode> {
        path.iter().try_fold(self, |node, step| match step {
            Step::Member(field) => node.properties.get_mut(&property_name(field)).or(node.values.as_deref_mut()),
            Step::Element => node.items.as_deref_mut().or(node.values.as_deref_mut()),
            Step::Variable => node.items.as_deref_mut(),
            Step::Collected => None,
        })
    }

    /// Whether `test` holds for it or for anything under it.
    pub fn contains(&self, test: &impl Fn(&TreeNode) -> bool) -> bool {
        test(self) || self.children().any(|child| child.contains(test))
    }

    /// Whether it is spelled `type: <kind>`.
    pub fn is_typed(&self, kind: JsonKind) -> bool {
        self.spelling == Spelling::Typed && self.shape.kind() == Some(kind)
    }

    /// Whether CEL has a type for it. A list or map of typeless values has none.
    pub fn is_visible(&self) -> bool {
        self.spelling != Spelling::Typeless && self.items.iter().chain(&self.values).all(|each| each.is_visible())
    }

    /// The type that CEL gives it because of its format, if it is a string that CEL does not take for one.
    pub fn string_type_in_cel(&self) -> Option<&'static str> {
        let format = self.shape.hull(JsonKind::String).format.filter(|_| self.is_typed(JsonKind::String))?;
        match StringFormat::named(&format)? {
            StringFormat::Byte => Some("bytes"),
            StringFormat::Date | StringFormat::DateTime => Some("timestamp"),
            StringFormat::Duration => Some("duration"),
            _ => None,
        }
    }

    /// The fields that a null would remove though they are needed. It is `type` that refuses a null, and server-side apply
    /// validates an object before the server drops the nulls from it.
    pub fn fields_that_null_removes(&self) -> Vec<&String> {
        let parts = self.shape.object.as_ref().map(|object| object.parts()).unwrap_or_default();
        let is_exposed = |(name, field): &(&String, &TreeNode)| {
            let is_needed =
                field.shape.aliases.has_several_names() || parts.iter().any(|part| part.required.contains(*name));
            is_needed && field.spelling == Spelling::Typeless && !field.shape.null
        };
        self.properties.iter().filter(is_exposed).map(|(name, _)| name).collect()
    }

    /// `name`, and the other names of that field.
    pub fn names_of<'a>(&'a self, name: &'a String) -> Vec<&'a String> {
        let aliases = self.properties.get(name).into_iter().flat_map(|field| &field.shape.aliases.names);
        std::iter::once(name).chain(aliases.filter(|alias| self.properties.contains_key(*alias))).collect()
    }

    /// Whether the server would take a null as an item, though the type has none.
    pub fn admits_stray_null(&self) -> bool {
        let is_exposed = |items: &TreeNode| items.spelling == Spelling::Typeless && !items.shape.null;
        self.items.as_deref().is_some_and(is_exposed) && !self.covered.null_items && !self.covered.positions
    }

    pub fn has_rules(&self) -> bool {
        !self.shape.rules.is_empty()
    }

    pub fn is_embedded(&self) -> bool {
        self.shape.kind() == Some(JsonKind::Object) && self.shared(|object| object.embedded.then_some(())).is_some()
    }

    pub fn list_merge(&self) -> Option<&ListMerge> {
        self.list.as_ref()?.merge.as_ref()
    }

    pub fn map_merge(&self) -> Option<String> {
        self.shared(|object| object.merge.clone())
    }

    /// See [`Object::shared`].
    pub fn shared<T: PartialEq>(&self, get: fn(&Object) -> Option<T>) -> Option<T> {
        self.shape.object.as_ref()?.shared(get)
    }

    /// Whether the field `name` is there in every variant, as the object's own.
    pub fn owns(&self, name: &str) -> bool {
        self.shape.object.as_ref().is_some_and(|object| object.fields.contains_key(name))
    }

    /// Whether the object itself, and not a variant, requires the field `name`.
    pub fn requires(&self, name: &str) -> bool {
        self.shape.object.as_ref().is_some_and(|object| object.required.contains(name))
    }

    /// Calls `visit` on it, and then on everything that is under it afterwards.
    pub fn walk(&mut self, visit: &mut impl FnMut(&mut TreeNode, &Placement)) {
        self.walk_from(&Placement::default(), visit);
    }

    fn walk_from(&mut self, place: &Placement, visit: &mut impl FnMut(&mut TreeNode, &Placement)) {
        visit(self, place);
        let edges = self.properties.keys().map(|name| ChildLink::Property(name));
        let edges = edges
            .chain(self.items.as_ref().map(|_| ChildLink::Items))
            .chain(self.values.as_ref().map(|_| ChildLink::Values));
        let places: Vec<Placement> = edges.map(|edge| place.below(self, edge)).collect();
        self.children_mut().zip(places).for_each(|(child, place)| child.walk_from(&place, visit));
    }
}

/// The property that a rule calls `field`. Newer servers take a keyword as it is.
pub fn property_name(field: &str) -> String {
    cel_names::unescape(field).map_or_else(|| field.to_owned(), String::from)
}

/// A node's surroundings.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// The number of nodes above it.
    pub depth: usize,
    pub is_property: bool,
    /// Whether it is in or under the resource's `status`, which Terraform never writes.
    pub in_status: bool,
    /// Whether a node above is typeless.
    pub under_typeless: bool,
    /// Whether a rule further out may look at it.
    pub is_read_above: bool,
    /// Whether it is a variant's field.
    pub of_variant: bool,
    /// Whether it is in or under a variant's field, with no list between.
    pub in_variant: bool,
    /// The number of lists above it.
    pub lists: usize,
    /// The number of maps above it.
    pub maps: usize,
    /// Whether a list or map above it has no upper bound.
    pub unbounded: bool,
    /// The product of the bounds of the other lists and maps above it, less one.
    pub extra_copies: u64,
    /// The words of the rules that may look at it.
    words: Rc<Vec<String>>,
}

impl Placement {
    /// Whether a rule on `node`, or further out, may look at it.
    pub fn is_read(&self, node: &TreeNode) -> bool {
        self.is_read_above || node.has_rules()
    }

    /// The place of a child of `node`, which is here.
    pub fn below(&self, node: &TreeNode, edge: ChildLink<'_>) -> Placement {
        let mut below = Placement { depth: self.depth + 1, is_property: false, of_variant: false, ..self.clone() };
        below.under_typeless |= node.spelling == Spelling::Typeless;
        if !self.is_read_above {
            below.words = Rc::default();
        }
        if node.has_rules() {
            let own = node.shape.rules.iter().flat_map(|rule| rule.words().map(str::to_owned));
            below.words = Rc::new(below.words.iter().cloned().chain(own).collect());
        }
        below.is_read_above = self.is_read(node);
        let holder = match edge {
            ChildLink::Property(name) => {
                below.is_property = true;
                below.in_status |= self.depth == 0 && name == "status";
                let main_name = node.properties.get(name).and_then(|field| field.shape.aliases.main_name.as_deref());
                let is_mentioned = |name: &str| below.words.iter().any(|word| property_name(word) == name);
                below.is_read_above &= is_mentioned(name) || main_name.is_some_and(is_mentioned);
                below.of_variant = !node.owns(name);
                below.in_variant |= below.of_variant;
                return below;
            }
            ChildLink::Items => {
                (below.lists, below.in_variant) = (self.lists + 1, false);
                JsonKind::List
            }
            ChildLink::Values => {
                below.maps += 1;
                JsonKind::Object
            }
        };
        match node.shape.hull(holder).max.and_then(|max| max.value.as_u64()) {
            Some(max) => below.extra_copies = self.copies().unwrap_or(1).saturating_mul(max).saturating_sub(1),
            None => below.unbounded = true,
        }
        below
    }

    /// How many values a resource can have here, if that is bounded.
    pub fn copies(&self) -> Option<u64> {
        (!self.unbounded).then_some(self.extra_copies.saturating_add(1))
    }
}
