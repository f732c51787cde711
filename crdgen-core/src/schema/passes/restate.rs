//! Restates the author's rules, which speak of the Rust type, for what the schema has.
//!
//! | Where `self.a` | It becomes |
//! |---|---|
//! | Has the alias `b` | `(has(self.b) ? self.b : self.a)` |
//! | Has a default, 1, that the schema cannot have | `(has(self.a) ? self.a : 1)` |
//! | Is an enum whose `X` has the alias `Y` | `(self.a == 'Y' ? 'X' : self.a)` |
//! | Has no type in CEL | `dyn(self).a` |

use std::ops::Range;

use serde_json::Value;

use crate::schema::rule::{Reference, RuleOrigin, Selection, Step, Usage, identifier, literal, quoted, references};
use crate::schema::shape::JsonKind;
use crate::schema::tree::{DefaultUse, Placement, Spelling, TreeNode, property_name};

pub fn restate_rules(node: &mut TreeNode, place: &Placement) {
    if place.under_typeless || node.spelling == Spelling::Typeless {
        return;
    }
    for index in 0..node.shape.rules.len() {
        let mut rule = node.shape.rules[index].clone();
        if rule.origin != RuleOrigin::Author {
            continue;
        }
        if references(&rule.text).iter().any(|reference| looks_into_typeless(reference, node)) {
            node.shape.about.unmet(format!(
                "the rule `{}` looks into a value that has no single JSON type, which CEL can only test with `has` or \
                 compare. Give the enum a `#[serde(tag = \"…\")]` and struct variants",
                rule.text
            ));
        }
        if let Some((alias, main)) = missed_key_alias(&rule.text, node) {
            let message =
                format!("the rule `{}` names the key `{main}`; have it name the alias `{alias}` too", rule.text);
            node.shape.about.unmet(message);
        }
        if rule.expressions().any(|text| restate(text, node) != text) {
            rule.rewrite(|text| restate(text, node));
        }
        rule.origin = RuleOrigin::Restated;
        node.shape.rules[index] = rule;
    }
}

fn looks_into_typeless(reference: &Reference, node: &TreeNode) -> bool {
    let parent = reference.path.split_last().and_then(|(_, path)| node.follow(path));
    parent.is_some_and(|parent| parent.spelling == Spelling::Typeless)
}

/// An alias of an enum key that the rule `text` names, by which a resource could get past the rule.
fn missed_key_alias(text: &str, node: &TreeNode) -> Option<(String, String)> {
    let references = references(text);
    let paths = references.iter().flat_map(|reference| (0..=reference.path.len()).map(|end| &reference.path[..end]));
    let maps = paths.filter_map(|path| node.follow(path)).filter(|node| node.is_typed(JsonKind::Object));
    let selects = |key: &str| references.iter().any(|one| one.path.last() == Some(&Step::Member(key.to_owned())));
    let names = |key: &str| selects(key) || is_quoted_in(text, key);
    let missed = maps.flat_map(|map| &map.shape.aliases.values).find(|(alias, main)| names(main) && !names(alias));
    missed.map(|(alias, main)| (alias.clone(), main.clone()))
}

fn is_quoted_in(text: &str, word: &str) -> bool {
    ['\'', '"'].iter().any(|quote| text.contains(&format!("{quote}{word}{quote}")))
}

fn restate(text: &str, node: &TreeNode) -> String {
    let references = references(text);
    Restatement { text, node, references: &references }.render(0..text.len(), references.len())
}

/// One expression of a rule on `node`.
struct Restatement<'a> {
    text: &'a str,
    node: &'a TreeNode,
    references: &'a [Reference],
}

/// A field that is not simply there under its name.
struct Field {
    /// Its aliases, and then its main name.
    names: Vec<String>,
    default: Option<String>,
    /// Whether it is reached through `dyn`.
    is_dynamic: bool,
}

impl Restatement<'_> {
    /// The text in `span`, with those of the first `count` references that lie in it restated.
    fn render(&self, span: Range<usize>, count: usize) -> String {
        let mut pieces = Vec::new();
        let mut end = span.end;
        for (index, reference) in self.references[..count].iter().enumerate().rev() {
            let whole = reference.whole_span();
            if whole.start >= span.start && whole.end <= end {
                pieces.push(self.text[whole.end..end].to_owned());
                pieces.push(self.reference(index));
                end = whole.start;
            }
        }
        pieces.push(self.text[span.start..end].to_owned());
        pieces.into_iter().rev().collect()
    }

    fn reference(&self, index: usize) -> String {
        let reference = &self.references[index];
        let selected = reference.selection.as_ref().and_then(|selection| {
            Some((self.field(reference, selection)?, selection, self.render(selection.operand.clone(), index)))
        });
        if let Usage::Presence(whole) = &reference.usage {
            return selected.map_or_else(|| self.render(whole.clone(), index), |(field, _, of)| field.presence(&of));
        }
        let value = match selected {
            Some((field, selection, of)) if selection.is_optional => field.optional_value(&of),
            Some((field, _, of)) => field.value(&of),
            None => self.render(reference.span.clone(), index),
        };
        match &reference.usage {
            Usage::Searched(whole, wanted) => self.search(reference, whole, wanted, &value),
            _ => self.by_main_names(reference, value),
        }
    }

    /// The field that `reference` selects, if it needs restating.
    fn field(&self, reference: &Reference, selection: &Selection) -> Option<Field> {
        let (Step::Member(written), path) = reference.path.split_last()? else { return None };
        let parent = self.node.follow(path).filter(|parent| parent.is_typed(JsonKind::Object))?;
        let (name, node) = parent.properties.get_key_value(&property_name(written))?;
        let mut names: Vec<String> = parent.names_of(name)[1..].iter().filter_map(|alias| identifier(alias)).collect();
        // An author who mentions an alias has seen to it.
        let is_mentioned = |alias: &String| {
            let alias = [path, &[Step::Member(alias.clone())]].concat();
            self.references.iter().any(|other| other.path == alias)
        };
        if names.iter().any(is_mentioned) {
            names.clear();
        }
        let default = match &node.default {
            DefaultUse::Assumed(default) => default_expression(default, node),
            DefaultUse::None | DefaultUse::Written(_) => None,
        };
        let works_untyped =
            node.spelling == Spelling::Typed || matches!(reference.usage, Usage::Presence(_) | Usage::Compared);
        let is_unseen = !node.is_visible() && works_untyped && !selection.is_dynamic;
        if names.is_empty() && default.is_none() && !is_unseen {
            return None;
        }
        names.push(written.clone());
        // To CEL, each name of a struct has a type of its own, and a choice of lists has items of any size.
        let is_compound = node.is_typed(JsonKind::Object) || node.is_typed(JsonKind::List);
        let is_dynamic = !selection.is_dynamic && (is_unseen || is_compound);
        Some(Field { names, default, is_dynamic })
    }

    /// The other names of the values of `node` that the rule does not mention, each with its main name.
    fn value_aliases<'a>(&self, node: Option<&'a TreeNode>) -> Vec<(&'a String, &'a String)> {
        let node = node.filter(|node| node.is_visible() && !node.is_typed(JsonKind::Object));
        let aliases = node.into_iter().flat_map(|node| &node.shape.aliases.values);
        aliases.filter(|(alias, _)| !is_quoted_in(self.text, alias)).collect()
    }

    fn by_main_names(&self, reference: &Reference, value: String) -> String {
        let aliases = self.value_aliases(self.node.follow(&reference.path));
        if aliases.is_empty() || reference.selection.as_ref().is_some_and(|selection| selection.is_optional) {
            return value;
        }
        let case = |(alias, main): (&String, &String)| format!("{value} == {} ? {} : ", quoted(alias), quoted(main));
        format!("({}{value})", aliases.into_iter().map(case).collect::<String>())
    }

    /// `wanted in list`, under any name that `wanted` has.
    fn search(&self, reference: &Reference, whole: &Range<usize>, wanted: &str, list: &str) -> String {
        let (before, after) =
            (&self.text[whole.start..reference.span.start], &self.text[reference.span.end..whole.end]);
        let aliases = self.value_aliases(self.node.follow(&reference.path).and_then(|list| list.items.as_deref()));
        let others = aliases.into_iter().filter(|(_, main)| *main == wanted);
        let others = others.map(|(alias, _)| format!("{} in {list}", quoted(alias)));
        any_of(std::iter::once(format!("{before}{list}{after}")).chain(others).collect())
    }
}

impl Field {
    /// How to select it, under each of its names, from the object `of`.
    fn selections(&self, of: &str, dot: &str) -> Vec<String> {
        let object = if self.is_dynamic { format!("dyn({of})") } else { of.to_owned() };
        self.names.iter().map(|name| format!("{object}{dot}{name}")).collect()
    }

    fn presence(&self, of: &str) -> String {
        if self.default.is_some() {
            return "true".to_owned();
        }
        any_of(self.selections(of, ".").iter().map(|field| format!("has({field})")).collect())
    }

    fn value(&self, of: &str) -> String {
        let mut given = self.selections(of, ".");
        let otherwise = self.default.clone().or_else(|| given.pop()).unwrap_or_default();
        if given.is_empty() {
            return otherwise;
        }
        format!("({}{otherwise})", given.iter().map(|field| format!("has({field}) ? {field} : ")).collect::<String>())
    }

    fn optional_value(&self, of: &str) -> String {
        let default = self.default.iter().map(|default| format!("optional.of({default})"));
        let alternatives = self.selections(of, ".?").into_iter().chain(default);
        alternatives.reduce(|first, second| format!("{first}.or({second})")).unwrap_or_default()
    }
}

fn any_of(tests: Vec<String>) -> String {
    if tests.len() == 1 { tests.concat() } else { format!("({})", tests.join(" || ")) }
}

/// Older servers take a `dyn` list or map to be of any size, and refuse a rule that iterates it. A field of a `dyn` value
/// is charged as little as the fields that it stands in for.
fn default_expression(default: &Value, node: &TreeNode) -> Option<String> {
    let literal = cel_literal(default, node)?;
    Some(if default.is_array() || default.is_object() {
        format!("dyn({{'default': {literal}}}).default")
    } else {
        literal
    })
}

/// `value` as CEL would see it at `node`. A list or an object is `dyn`, so that it suits any type.
fn cel_literal(value: &Value, node: &TreeNode) -> Option<String> {
    // The server refuses a literal whose items differ in type.
    let child = |value, node: Option<&TreeNode>| Some(format!("dyn({})", cel_literal(value, node?)?));
    match value {
        Value::String(text) => match node.string_type_in_cel() {
            None => Some(quoted(text)),
            Some("timestamp") if text.contains(':') => Some(format!("timestamp({})", quoted(text))),
            Some("timestamp") => Some(format!("timestamp({})", quoted(&format!("{text}T00:00:00Z")))),
            Some("duration") => Some(format!("duration({})", quoted(text))),
            Some(_) => None,
        },
        Value::Number(number) if !node.shape.hull(JsonKind::Number).whole => Some(format!("{:?}", number.as_f64()?)),
        Value::Array(items) => {
            let items: Option<Vec<String>> = items.iter().map(|item| child(item, node.items.as_deref())).collect();
            Some(format!("dyn([{}])", items?.join(", ")))
        }
        Value::Object(members) => {
            let member = |(name, value): (&String, _)| {
                let key = if node.values.is_some() { name.clone() } else { identifier(name)? };
                Some(format!("{}: {}", quoted(&key), child(value, node.member(name))?))
            };
            let mut members: Vec<String> = members.iter().map(member).collect::<Option<_>>()?;
            members.sort();
            Some(format!("dyn({{{}}})", members.join(", ")))
        }
        scalar => Some(literal(scalar)),
    }
}
