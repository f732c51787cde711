use crdgen_core::crd::{Crd, JsonType, SchemaPath};
use crdgen_core::server::{Admission, Cause, Violation};
use serde_json::Value;

use super::{PlacedRule, each_rule};
use crate::finding::{Example, Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crate::markdown::joined;
use crate::proof::{
    Access, Endpoint, ExampleSearch, FieldUse, Formula, JsonKinds, PlaceId, Premises, Question, Route, Sketch,
};

pub const RULE: Rule = Rule {
    name: "always-true-has",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "A default makes `has()` always true, so a CEL rule refuses what it was meant to allow",
    explanation: "\
The server fills in defaults before it runs a rule, so `has()` is true of a field with a default whether or not the
manifest sets it. If `a` has a default, `has(self.a) != has(self.b)` means that `b` can never be set. `#[serde(default)]`
puts a default in the schema.

Remove the default and choose the value in the operator, or compare the field's value instead of testing that it is there.

A `has()` that only guards a read does no harm, and is not reported. The finding names a field that can never be set or
left out, or a value that it can never have. Its example is refused, and is accepted once the default is gone.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

/// The most defaulted fields and the most wishes that are looked into for one rule, and the most resources for each.
const MAX_DEFAULTED: usize = 8;
const MAX_WISHES: usize = 64;
const TRIES: usize = 20;

/// Something that a manifest may want, and that the schema itself allows.
struct ManifestWish {
    place: PlaceId,
    formula: Formula,
    /// Words to follow "can never".
    words: String,
}

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    if crd.schemas.with("default").next().is_none() {
        return;
    }
    each_rule(crd, |placed, search| {
        let route = Route::to(placed.node);
        let mut question = crd.prover.ask(&route);
        let uses = question.mentions(question.subject(), placed.rule);
        let defaulted = defaulted(&question, &uses);
        if defaulted.is_empty() {
            return;
        }
        let passes = question.rule(question.subject(), placed.rule);
        // A null is the one way to unset a field with a default, and `kubectl apply` drops it.
        let no_nulls = Formula::all(defaulted.iter().map(|field| !Formula::is(field.place, JsonKinds::NULL)));
        for wish in wishes(&question, &uses, &defaulted).into_iter().take(MAX_WISHES) {
            let granted = wish.formula.clone() & passes.clone();
            if question.find(granted.clone() & no_nulls.clone(), Premises::Structure).is_some() {
                continue;
            }
            for culprits in groups(&defaulted) {
                let paths = Vec::from_iter(culprits.iter().map(|it| question.schema_path(it.place, &placed.node.path)));
                let sketch = without_defaults(&mut question, &granted, &culprits);
                let Some(example) = sketch.and_then(|sketch| example(crd, placed, search, &sketch, &paths)) else {
                    continue;
                };

                let fields = joined(paths.iter().map(|path| format!("`{}`", path.field())), "and");
                let victim = question.schema_path(wish.place, &placed.node.path).field();
                let victim = if victim.is_root() { "a resource".to_owned() } else { format!("`{victim}`") };
                let message = format!(
                    "a default makes `{}` always true, so {victim} can never {}",
                    culprits[0].guard, wish.words
                );
                report
                    .add(&placed.path(), message)
                    .within(culprits[0].span.clone())
                    .example(example)
                    .help(format!("remove the default of {fields}, or test its value instead"))
                    .help_in_rust(format!(
                        "make {fields} an `Option` with no `#[serde(default)]`, or give it \
                         `#[schemars(transform = field::no_default)]`"
                    ));
                return;
            }
        }
    });
}

/// One test of each field that has a default.
fn defaulted<'u>(question: &Question<'_, '_>, uses: &'u [FieldUse]) -> Vec<&'u FieldUse> {
    let mut defaulted: Vec<&FieldUse> = Vec::new();
    for test in uses.iter().filter(|it| matches!(it.access, Access::Tested)) {
        let has_default = question.slot(test.place).is_some_and(|slot| slot.schema.default().is_some());
        let is_filled =
            has_default && question.is_sure(test.place) && question.is_within(test.place, question.subject());
        if is_filled && defaulted.len() < MAX_DEFAULTED && defaulted.iter().all(|known| known.place != test.place) {
            defaulted.push(test);
        }
    }
    defaulted
}

/// That the value is valid at all, and then what each other field of the rule may be.
fn wishes(question: &Question<'_, '_>, uses: &[FieldUse], defaulted: &[&FieldUse]) -> Vec<ManifestWish> {
    let subject = question.subject();
    let is_there = !Formula::is(subject, JsonKinds::BLANK);
    let mut wishes = vec![ManifestWish { place: subject, formula: is_there, words: "be valid".to_owned() }];
    let mut places: Vec<PlaceId> = uses.iter().map(|it| it.place).collect();
    places.retain(|place| question.is_within(*place, subject) && defaulted.iter().all(|it| it.place != *place));
    places.sort_unstable();
    places.dedup();
    for place in places {
        let (Some(slot), Some(parent)) = (question.slot(place), question.parent(place)) else { continue };
        let mut wish = |formula: Formula, words: String| wishes.push(ManifestWish { place, formula, words });
        if !question.is_sure(place) {
            wish(question.is_set(place), "be set".to_owned());
            wish(Formula::is(parent, JsonKinds::OBJECT) & !question.is_set(place), "be left out".to_owned());
        }
        let booleans = [Value::Bool(true), Value::Bool(false)];
        let values = if slot.schema.is(JsonType::Boolean) { &booleans[..] } else { slot.schema.choices() };
        for value in values.iter().filter(|value| !value.is_null()) {
            wish(Formula::listed(place, std::slice::from_ref(value)), format!("be {value}"));
        }
    }
    wishes
}

/// The sets of defaults that may be to blame: each alone, all but one, and all.
fn groups<'u>(defaulted: &[&'u FieldUse]) -> Vec<Vec<&'u FieldUse>> {
    let mut groups: Vec<Vec<&FieldUse>> = defaulted.iter().map(|field| vec![*field]).collect();
    if defaulted.len() > 2 {
        groups.extend((0..defaulted.len()).map(|spared| [&defaulted[..spared], &defaulted[spared + 1..]].concat()));
    }
    if defaulted.len() > 1 {
        groups.push(defaulted.to_vec());
    }
    groups
}

/// A request that leaves these fields out, and of which `granted` would be true if they had no defaults.
fn without_defaults<'a>(
    question: &mut Question<'a, '_>,
    granted: &Formula,
    fields: &[&FieldUse],
) -> Option<Sketch<'a>> {
    let mut wanted = granted.clone();
    for field in fields {
        wanted = question.assuming(&wanted, field.place, None);
    }
    for field in fields {
        wanted = wanted & Formula::left_out(field.place, question.slot(field.place)?.schema.default()?);
    }
    question.find(wanted, Premises::Keywords)
}

/// A resource that the rule refuses, and that is stored if the schemas at `paths` have no defaults.
fn example(
    crd: &CrdUnderCheck<'_>,
    placed: &PlacedRule<'_, '_>,
    search: &ExampleSearch<'_>,
    sketch: &Sketch<'_>,
    paths: &[SchemaPath],
) -> Option<Example> {
    let mut mended = crd.crd.value.clone();
    for path in paths {
        path.find_mut(&mut mended)?.as_object_mut()?.remove("default");
    }
    let admission = Admission::new(Crd::new(&mended), crd.options.kube_version).searching(crd.cel_allowance);
    let mended = Endpoint::new(&admission, Crd::new(&mended).versions().nth(search.endpoint.version.index)?);

    let entry = placed.entry();
    let is_by_rule = |violation: &Violation| {
        matches!(violation.cause, Cause::RuleFailed { .. }) && violation.schema_path.as_ref() == Some(&entry)
    };
    search.find(sketch, TRIES, |example| {
        search.endpoint.judge(example).is_some_and(|verdict| verdict.violations().iter().any(is_by_rule))
            && mended.judge(example).is_some_and(|verdict| verdict.is_stored())
    })
}
