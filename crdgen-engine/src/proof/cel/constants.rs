//! Parts of a rule that read nothing but the defaults of new fields.
//!
//! No request that was valid sets a new field, so such a part has one value. The model of the server works that out,
//! whatever functions the part calls.

use cel::common::ast::operators as op;
use crdgen_core::crd::{Schema, VALIDATIONS};
use crdgen_core::server::Validator;
use crdgen_core::server::cel::syntax::{ExprKind, Id};
use serde_json::{Map, Value, json};

use super::{Purpose, RuleReader};

/// The fields of an object that stands in for `self`, with their schemas and their values.
#[derive(Default)]
struct StandIn {
    schemas: Map<String, Value>,
    values: Map<String, Value>,
}

impl RuleReader<'_, '_, '_> {
    /// The value of the condition `id` wherever its fields are there, if that is always the same.
    pub(super) fn constant_truth(&mut self, id: Id) -> Option<bool> {
        if self.purpose != Purpose::AfterUpgrade {
            return None;
        }
        let mut stand_in = StandIn::default();
        let text = self.respell(id, &mut stand_in)?;
        let value = Value::Object(stand_in.values);
        let passes = |rule: &str| {
            let schema = json!({"type": "object", "properties": stand_in.schemas, VALIDATIONS: [{"rule": rule}]});
            Validator::new(Schema::new(&schema), self.question.prover.version).admit(&value).is_stored()
        };
        if passes(&text) { Some(true) } else { passes(&format!("!{text}")).then_some(false) }
    }

    /// `id` as an expression about `stand_in`. `None` if it reads anything else, or may pass over a field.
    fn respell(&mut self, id: Id, stand_in: &mut StandIn) -> Option<String> {
        if let Some(place) = self.any_place(id) {
            let name = format!("field{place}");
            stand_in.values.insert(name.clone(), self.question.fixed_value(place)?.clone());
            stand_in.schemas.insert(name.clone(), self.question.declared(place)?.schema.value.clone());
            return Some(format!("self.{name}"));
        }
        let ExprKind::Call { name, member, args } = &self.tree[id].kind else {
            return self.literal(id).map(|literal| literal.to_string());
        };
        let args: Vec<String> = args.iter().map(|arg| self.respell(*arg, stand_in)).collect::<Option<_>>()?;
        let is_function = name.starts_with(char::is_alphabetic);
        match (&**name, &args[..]) {
            (op::LOGICAL_AND | op::LOGICAL_OR | op::INDEX | op::OPT_INDEX | op::OPT_SELECT | op::IN, _) => None,
            ("or" | "orValue", _) => None,
            (_, [receiver, rest @ ..]) if is_function && *member => {
                Some(format!("{receiver}.{name}({})", rest.join(", ")))
            }
            _ if is_function => Some(format!("{name}({})", args.join(", "))),
            (operator, [a, b]) => Some(format!("({a} {} {b})", operator.trim_matches('_'))),
            _ => None,
        }
    }
}
