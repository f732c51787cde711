//! Macros, expanded node for node as the server expands them, because it costs the expansion.

use cel::common::ast::LiteralValue;

use super::{Entry, Expr, ExprKind, Id, Loop, Tree};
use crate::crd::KubeVersion;
use crate::server::Feature;
use crate::server::cel::Error;

/// The variable in which a loop gathers its result. No rule can spell it.
pub(in crate::server::cel) const ACCUMULATOR: &str = "@result";

/// Every macro, for suggestions.
pub(in crate::server::cel) const NAMES: [&str; 13] = [
    "has",
    "all",
    "exists",
    "exists_one",
    "existsOne",
    "map",
    "filter",
    "optMap",
    "optFlatMap",
    "sortBy",
    "transformList",
    "transformMap",
    "transformMapEntry",
];

/// Whether a member call that the crate's parser left alone is a macro to the server.
pub(super) fn exists(name: &str, arguments: usize, version: KubeVersion) -> bool {
    match (name, arguments) {
        ("optMap" | "optFlatMap", 2) => true,
        ("sortBy", 2) => Feature::CelListExtensions.is_in(version),
        ("all" | "exists" | "exists_one" | "existsOne", 3)
        | ("transformList" | "transformMap" | "transformMapEntry", 3 | 4) => Feature::CelTwoVariables.is_in(version),
        _ => false,
    }
}

/// How many variables a macro that [`exists`] binds.
pub(super) fn variables(name: &str) -> usize {
    if repeats_receiver(name) || name == "sortBy" { 1 } else { 2 }
}

pub(super) fn repeats_receiver(name: &str) -> bool {
    matches!(name, "optMap" | "optFlatMap")
}

/// Adds the nodes of one expansion, all placed at the macro's name.
pub(super) struct Builder<'t> {
    pub tree: &'t mut Tree,
    pub at: usize,
}

impl Builder<'_> {
    /// `receivers` has two copies if the macro [`repeats_receiver`]; `bodies` are the arguments after the variables.
    pub fn expand(
        &mut self,
        name: &str,
        receivers: &[Id],
        variables: Vec<(usize, String)>,
        bodies: &[Id],
    ) -> Result<Id, Error> {
        if let [(_, first), (at, second)] = variables.as_slice()
            && first == second
        {
            return Err(Error::syntax(*at, format!("both variables are named `{first}`")));
        }
        if let Some((at, _)) = variables.iter().find(|(_, variable)| variable == "__result__") {
            return Err(Error::syntax(*at, "the name `__result__` is reserved"));
        }
        let mut variables: Vec<_> = variables.into_iter().map(|(_, variable)| variable).collect();
        let (range, body) = (receivers[0], bodies[bodies.len() - 1]);
        let guard = (bodies.len() == 2).then(|| bodies[0]);
        Ok(match name {
            "all" | "exists" => self.quantifier(name == "all", range, variables, body),
            "exists_one" | "existsOne" => self.exactly_one(range, variables, body),
            "filter" => {
                let element = self.ident(variables[0].clone());
                self.gather_list(range, variables, Some(body), element)
            }
            "map" | "transformList" => self.gather_list(range, variables, guard, body),
            "transformMap" | "transformMapEntry" => {
                let mut args = vec![self.ident(ACCUMULATOR)];
                args.extend((name == "transformMap").then(|| self.ident(variables[0].clone())));
                args.push(body);
                let (step, init) = (self.call("cel.@mapInsert", args), self.add(ExprKind::Map(Vec::new())));
                self.gather(range, variables, guard, init, step)
            }
            "sortBy" => {
                const INPUT: &str = "@input";
                if let ExprKind::Literal(_) | ExprKind::Map(_) | ExprKind::Message { .. } = self.tree[range].kind {
                    return Err(Error::syntax(self.at, "`sortBy` applies to a list"));
                }
                let (list, keyed) = (self.ident(INPUT), self.ident(INPUT));
                let keys = self.gather_list(keyed, variables, None, body);
                let sorted = self.member("@sortByAssociatedKeys", vec![list, keys]);
                self.bind(INPUT.to_owned(), range, sorted)
            }
            _ => {
                let (present, value) = (self.member("hasValue", vec![range]), self.member("value", vec![receivers[1]]));
                let mut mapped = self.bind(variables.remove(0), value, body);
                if name == "optMap" {
                    mapped = self.call("optional.of", vec![mapped]);
                }
                let none = self.call("optional.none", Vec::new());
                self.call("_?_:_", vec![present, mapped, none])
            }
        })
    }

    fn quantifier(&mut self, all: bool, range: Id, variables: Vec<String>, body: Id) -> Id {
        let (init, mut undecided) = (self.bool(all), self.ident(ACCUMULATOR));
        if !all {
            undecided = self.call("!_", vec![undecided]);
        }
        let (condition, so_far) = (self.call("@not_strictly_false", vec![undecided]), self.ident(ACCUMULATOR));
        let step = self.call(if all { "_&&_" } else { "_||_" }, vec![so_far, body]);
        let result = self.ident(ACCUMULATOR);
        self.fold(Loop { range, variables, accumulator: ACCUMULATOR.into(), init, condition, step, result })
    }

    fn exactly_one(&mut self, range: Id, variables: Vec<String>, body: Id) -> Id {
        let (init, condition) = (self.int(0), self.bool(true));
        let [more, result] = ["_+_", "_==_"].map(|operator| {
            let args = vec![self.ident(ACCUMULATOR), self.int(1)];
            self.call(operator, args)
        });
        let step = self.guarded(Some(body), more);
        self.fold(Loop { range, variables, accumulator: ACCUMULATOR.into(), init, condition, step, result })
    }

    fn gather_list(&mut self, range: Id, variables: Vec<String>, guard: Option<Id>, value: Id) -> Id {
        let args = vec![self.ident(ACCUMULATOR), self.add(ExprKind::List(vec![Entry { value, optional: false }]))];
        let (step, init) = (self.call("_+_", args), self.add(ExprKind::List(Vec::new())));
        self.gather(range, variables, guard, init, step)
    }

    fn gather(&mut self, range: Id, variables: Vec<String>, guard: Option<Id>, init: Id, step: Id) -> Id {
        let (condition, step, result) = (self.bool(true), self.guarded(guard, step), self.ident(ACCUMULATOR));
        self.fold(Loop { range, variables, accumulator: ACCUMULATOR.into(), init, condition, step, result })
    }

    fn guarded(&mut self, guard: Option<Id>, step: Id) -> Id {
        let Some(guard) = guard else { return step };
        let unchanged = self.ident(ACCUMULATOR);
        self.call("_?_:_", vec![guard, step, unchanged])
    }

    /// `let name = init in result`, as a loop that never runs.
    fn bind(&mut self, name: String, init: Id, result: Id) -> Id {
        let (range, condition, step) =
            (self.add(ExprKind::List(Vec::new())), self.bool(false), self.ident(name.clone()));
        self.fold(Loop { range, variables: Vec::new(), accumulator: name.into(), init, condition, step, result })
    }

    fn fold(&mut self, fold: Loop) -> Id {
        self.add(ExprKind::Loop(Box::new(fold)))
    }

    fn call(&mut self, name: &'static str, args: Vec<Id>) -> Id {
        self.add(ExprKind::Call { name: name.into(), member: false, args })
    }

    fn member(&mut self, name: &'static str, args: Vec<Id>) -> Id {
        self.add(ExprKind::Call { name: name.into(), member: true, args })
    }

    fn ident(&mut self, name: impl Into<std::borrow::Cow<'static, str>>) -> Id {
        self.add(ExprKind::Ident(name.into()))
    }

    fn bool(&mut self, value: bool) -> Id {
        self.add(ExprKind::Literal(LiteralValue::Boolean(value.into())))
    }

    fn int(&mut self, value: i64) -> Id {
        self.add(ExprKind::Literal(LiteralValue::Int(value.into())))
    }

    fn add(&mut self, kind: ExprKind) -> Id {
        self.tree.nodes.push(Expr { kind, at: self.at, written: false });
        self.tree.root()
    }
}
