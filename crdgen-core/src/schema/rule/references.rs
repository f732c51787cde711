//! Finds the values that a rule reads, and what it does with each.

use std::ops::Range;

use serde_json::Value;

use super::syntax::{Expression, Form, parse};

/// Functions whose result is their first argument, or a part of that list.
const PASSING_THROUGH: [&str; 9] = ["dyn", "value", "or", "orValue", "distinct", "reverse", "slice", "sort", "+"];

/// One mention of a value of the resource.
#[derive(Clone, Debug)]
pub struct Reference {
    /// The way to it from `self` or `oldSelf`.
    pub path: Vec<Step>,
    /// The text that stands for it.
    pub span: Range<usize>,
    /// How that text selects a field, if it does.
    pub selection: Option<Selection>,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    /// A field, by its name in CEL, or a map's key.
    Member(String),
    /// A list's item or a map's value.
    Element,
    /// What a comprehension's one variable has: a list's item, but a map's key.
    Variable,
    /// A list that the rule has made of such values.
    Collected,
}

/// `operand.field`, or `operand.?field`.
#[derive(Clone, Debug)]
pub struct Selection {
    pub operand: Range<usize>,
    pub is_optional: bool,
    /// Whether the operand is a call of `dyn`.
    pub is_dynamic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Usage {
    /// It is the argument of this `has`.
    Presence(Range<usize>),
    /// It is on the left of `==` or `!=`, or on the right with itself on the left.
    Compared,
    /// It is on the right of this `in`, with that string on the left.
    Searched(Range<usize>, String),
    /// It is iterated, indexed, measured or otherwise searched.
    Collection,
    Other,
}

impl Reference {
    /// Its text, with that of a `has` or an `in` around it.
    pub fn whole_span(&self) -> Range<usize> {
        match &self.usage {
            Usage::Presence(span) | Usage::Searched(span, _) => span.clone(),
            Usage::Compared | Usage::Collection | Usage::Other => self.span.clone(),
        }
    }
}

/// The references in `text`, each after those inside it. Text that is no expression has none.
pub fn references(text: &str) -> Vec<Reference> {
    let scope = ["self", "oldSelf"].map(|root| (root.to_owned(), Some(Vec::new())));
    let mut search = Search { scope: scope.into(), found: Vec::new() };
    if let Some(expression) = parse(text) {
        search.visit(&expression, Usage::Other);
    }
    search.found
}

struct Search {
    /// The variables, innermost last, each with its path if it holds a value of the resource.
    scope: Vec<(String, Option<Vec<Step>>)>,
    found: Vec<Reference>,
}

impl Search {
    /// Records the references in `expression`, and gives the path of its value.
    fn visit(&mut self, expression: &Expression, usage: Usage) -> Option<Vec<Step>> {
        let (path, selection) = match &expression.form {
            Form::Variable(name) => (self.scope.iter().rfind(|(variable, _)| variable == name)?.1.clone()?, None),
            Form::Select { operand, field, is_optional } => {
                let path = step(self.visit(operand, Usage::Other)?, Step::Member(field.clone()));
                let is_dynamic = matches!(&operand.form, Form::Call { function, .. } if function == "dyn");
                (path, Some(Selection { operand: operand.span.clone(), is_optional: *is_optional, is_dynamic }))
            }
            Form::Call { function, arguments } if function == "[]" || function == "[?]" => {
                let collection = self.visit(arguments.first()?, Usage::Collection);
                self.visit_all(&arguments[1..]);
                (step(collection?, Step::Element), None)
            }
            Form::Call { function, arguments } => return self.call(function, arguments, &expression.span),
            Form::Comprehension { function, range, variables, bodies } => {
                return self.comprehension(function, range, variables, bodies);
            }
            Form::List(inner) | Form::Other(inner) => {
                self.visit_all(inner);
                return None;
            }
            Form::Literal(_) => return None,
        };
        self.found.push(Reference { path: path.clone(), span: expression.span.clone(), selection, usage });
        Some(path)
    }

    fn visit_all(&mut self, expressions: &[Expression]) -> Vec<Option<Vec<Step>>> {
        expressions.iter().map(|expression| self.visit(expression, Usage::Other)).collect()
    }

    fn call(&mut self, function: &str, arguments: &[Expression], span: &Range<usize>) -> Option<Vec<Step>> {
        match (function, arguments) {
            ("has", [field]) => drop(self.visit(field, Usage::Presence(span.clone()))),
            ("size", [collection]) => drop(self.visit(collection, Usage::Collection)),
            ("==" | "!=", [left, right]) => {
                let left = self.visit(left, Usage::Compared);
                let is_same = left.is_some() && self.visit(right, Usage::Other) == left;
                if left.is_none() {
                    self.visit(right, Usage::Other);
                } else if let Some(last) = self.found.last_mut().filter(|last| is_same && last.span == right.span) {
                    last.usage = Usage::Compared;
                }
            }
            ("in", [wanted, collection]) => {
                self.visit(wanted, Usage::Other);
                let usage = match &wanted.form {
                    Form::Literal(Value::String(text)) => Usage::Searched(span.clone(), text.clone()),
                    _ => Usage::Collection,
                };
                self.visit(collection, usage);
            }
            _ => {
                let mut paths = self.visit_all(arguments).into_iter();
                return match function {
                    "?:" => paths.skip(1).flatten().next(),
                    "first" | "last" => Some(step(paths.next()??, Step::Element)),
                    _ if PASSING_THROUGH.contains(&function) => paths.next()?,
                    _ => None,
                };
            }
        }
        None
    }

    fn comprehension(
        &mut self,
        function: &str,
        range: &Expression,
        variables: &[String],
        bodies: &[Expression],
    ) -> Option<Vec<Step>> {
        let unwraps = matches!(function, "optMap" | "optFlatMap");
        let range = self.visit(range, if unwraps { Usage::Other } else { Usage::Collection });
        let outside = self.scope.len();
        match variables {
            [only] if unwraps => self.scope.push((only.clone(), range.clone())),
            [only] => self.scope.push((only.clone(), range.clone().map(|path| step(path, Step::Variable)))),
            [key, value] => {
                self.scope.push((key.clone(), None));
                self.scope.push((value.clone(), range.clone().map(|path| step(path, Step::Element))));
            }
            _ => {}
        }
        let result = self.visit_all(bodies).pop().flatten();
        self.scope.truncate(outside);
        match function {
            "filter" | "sortBy" => Some(step(step(range?, Step::Variable), Step::Collected)),
            "map" | "transformList" => Some(step(result?, Step::Collected)),
            _ if unwraps => result,
            _ => None,
        }
    }
}

fn step(mut path: Vec<Step>, next: Step) -> Vec<Step> {
    if path.last() == Some(&Step::Collected) && matches!(next, Step::Element | Step::Variable) {
        path.pop();
    } else {
        path.push(next);
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_variable_leads_back_to_its_list() {
        let text = "self.a.map(x, x.b).filter(x, true).all(self, has(self.c) && other.d)";
        let last = references(text).pop().unwrap();
        let member = |name: &str| Step::Member(name.to_owned());
        assert_eq!(last.path, [member("a"), Step::Variable, member("b"), member("c")]);
        assert_eq!(&text[last.whole_span()], "has(self.c)");
    }
}
