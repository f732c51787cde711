//! Whether the values that were valid at one field still are. Each new check must follow from the old schema.

use std::collections::{BTreeSet, HashSet};

use crdgen_core::crd::{Child, FieldStep, JsonType, Schema};
use crdgen_core::server::{Cause, Feature, Violation};
use serde_json::Value;

use super::comparison::{Comparison, Doubt, is_from};
use super::fields::Pair;
use super::integers;
use super::rules::{self, ChangeRule};
use super::wording::{and_list, show};
use crate::finding::Level;
use crate::proof::{Formula, JsonKinds, Keyword, PlaceId, Prover, Question, Sketch, Values};

/// The longest pattern that a message quotes. The example of a refused string says more than a longer one would.
const QUOTED_BYTES: usize = 40;

/// Compares the types. False if they are so far apart that there is no point in comparing more.
pub fn types<'a>(comparison: &mut Comparison<'a, '_>, Pair { old, new, path, written_at, .. }: &Pair<'a>) -> bool {
    let (before, after) = (JsonKinds::typed(old.schema), JsonKinds::typed(new.schema));
    if before == after {
        return true;
    }
    let what = format!("was {} and is now {}", type_words(old.schema), type_words(new.schema));
    let Some(sketch) = comparison.refute(|_, place| Formula::is(place, after)) else {
        if old.is_described() {
            comparison.changes.compatible(&path.child("type"), what);
        }
        return true;
    };
    let is_its_refusal = &|violation: &Violation| violation.cause == Cause::WrongType && is_from(violation, written_at);
    if old.is_described() {
        comparison.report(&Doubt {
            rule: &rules::TYPE_NARROWED,
            path: path.child("type"),
            what,
            sketch,
            is_its_refusal,
        });
    } else {
        let effect = format!(
            "is now {} where undeclared values were kept, so manifests that already set it to anything else are refused",
            type_words(new.schema)
        );
        let example = comparison.now_refused(&sketch, is_its_refusal);
        let change = comparison.changes.add(&rules::TYPE_NARROWED, &path.child("type"), effect);
        change.help = Some("choose a name that no manifest uses, and waive this".to_owned());
        change.example = example;
    }
    false
}

fn type_words(schema: Schema<'_>) -> String {
    match schema.json_type() {
        _ if schema.is_int_or_string() => "an integer or string".to_owned(),
        Some(name @ (JsonType::Array | JsonType::Integer | JsonType::Object)) => format!("an {name}"),
        Some(name) => format!("a {name}"),
        None => "untyped".to_owned(),
    }
}

pub fn compare<'a>(comparison: &mut Comparison<'a, '_>, pair: &Pair<'a>) {
    let known = comparison.changes.list.len();
    required(comparison, pair);
    choices(comparison, pair);
    limits(comparison, pair);
    let has_failed = comparison.changes.list[known..].iter().any(|change| change.level == Level::Error);
    if let Some(what) = text_change(Keyword::Pattern, pair.old.schema.pattern(), pair.new.schema.pattern()) {
        keyword(comparison, pair, Keyword::Pattern, what);
    }
    format(comparison, pair, has_failed);
    junctors(comparison, pair);
    if pair.difference.fills_inside {
        unchanged_keywords(comparison, pair);
    }
}

/// The rule that reports a stricter `keyword`.
fn rule_of(keyword: Keyword) -> &'static ChangeRule {
    match keyword {
        Keyword::Enum => &rules::ENUM_NARROWED,
        Keyword::Pattern => &rules::PATTERN_NARROWED,
        Keyword::Format => &rules::FORMAT_NARROWED,
        Keyword::AllOf | Keyword::AnyOf | Keyword::OneOf | Keyword::Not => &rules::UNION_NARROWED,
        _ => &rules::BOUND_TIGHTENED,
    }
}

/// Whether `violation` may come from `keyword` of the new schema.
fn is_refusal_by(violation: &Violation, pair: &Pair<'_>, keyword: Keyword) -> bool {
    let is_its_cause = match keyword {
        Keyword::AllOf => return is_from(violation, &pair.written_at.child(keyword.name())),
        Keyword::Enum => violation.cause == Cause::NotInEnum,
        Keyword::Pattern => violation.cause == Cause::Pattern,
        Keyword::Format => matches!(violation.cause, Cause::Format | Cause::WrongType | Cause::Range),
        Keyword::Minimum | Keyword::Maximum | Keyword::MultipleOf => violation.cause == Cause::Range,
        Keyword::MinLength | Keyword::MinItems | Keyword::MinProperties => violation.cause == Cause::TooShort,
        Keyword::MaxLength | Keyword::MaxItems | Keyword::MaxProperties => violation.cause == Cause::TooLong,
        Keyword::AnyOf | Keyword::OneOf => {
            matches!(violation.cause, Cause::NoBranch { .. } | Cause::SeveralBranches { .. })
        }
        Keyword::Not => violation.cause == Cause::Negated,
    };
    is_its_cause && violation.schema_path.as_ref() == Some(&pair.written_at)
}

/// Holds the old values to one keyword of the new schema, which has changed as `what` says.
fn keyword<'a>(comparison: &mut Comparison<'a, '_>, pair: &Pair<'a>, keyword: Keyword, what: String) {
    match comparison.refute(|question, place| question.keyword(place, pair.new.schema, keyword)) {
        Some(sketch) => report(comparison, pair, keyword, what, sketch),
        None => comparison.changes.compatible(&pair.path.child(keyword.name()), what),
    }
}

fn report<'a>(
    comparison: &mut Comparison<'a, '_>,
    pair: &Pair<'a>,
    keyword: Keyword,
    what: String,
    sketch: Sketch<'a>,
) {
    let is_its_refusal = &|violation: &Violation| is_refusal_by(violation, pair, keyword);
    let path = pair.path.child(keyword.name());
    comparison.report(&Doubt { rule: rule_of(keyword), path, what, sketch, is_its_refusal });
}

fn required<'a>(comparison: &mut Comparison<'a, '_>, Pair { old, new, path, written_at, .. }: &Pair<'a>) {
    let [before, after] = [old, new].map(|slot| BTreeSet::from_iter(slot.schema.required()));
    for &name in after.difference(&before) {
        let Some(sketch) = comparison.refute(|question, place| question.requires(place, name)) else { continue };
        let example = comparison.now_refused(&sketch, |violation| {
            let field = violation.path.last().and_then(FieldStep::name);
            violation.cause == Cause::Required && field == Some(name) && is_from(violation, written_at)
        });
        let effect = "is now required, so manifests without it are refused";
        comparison.changes.add(&rules::FIELD_REQUIRED, &Child::Field(name).schema_path(path), effect).example = example;
    }
    for &name in before.difference(&after).filter(|name| new.schema.property(name).is_some()) {
        comparison.changes.compatible(&Child::Field(name).schema_path(path), "is no longer required");
    }
}

/// The values that `schema` lists. A nullable field has them in a junctor of one branch, where they do not refuse null.
fn listed(schema: Schema<'_>) -> &[Value] {
    let only_branch = schema.any_of().filter(|_| schema.any_of().len() == 1);
    let holders = std::iter::once(schema).chain(schema.all_of()).chain(only_branch);
    holders.map(Schema::choices).find(|values| !values.is_empty()).unwrap_or_default()
}

fn choices<'a>(comparison: &mut Comparison<'a, '_>, pair: &Pair<'a>) {
    let (before, after) = (listed(pair.old.schema), listed(pair.new.schema));
    if before == after {
        return;
    }
    let path = pair.path.child(Keyword::Enum.name());
    if after.is_empty() {
        return comparison.changes.compatible(&path, "is no longer limited to listed values");
    }
    let only_in = |these: &[Value], those: &[Value]| {
        let those = Values::new(those);
        and_list(Values::new(these).list().iter().filter(|one| !one.is_null() && !those.contains(one)).map(show))
    };
    let (lost, gained) = (only_in(before, after), only_in(after, before));
    let Some(sketch) = comparison.refute(|_, place| Formula::listed(place, after)) else {
        if !gained.is_empty() && !before.is_empty() {
            comparison.changes.compatible(&path, format!("also takes {gained}"));
        }
        return;
    };
    let effect = if before.is_empty() {
        format!("now takes only {gained}, so manifests with any other value are refused")
    } else {
        format!("no longer takes {lost}, so manifests with such a value are refused")
    };
    let example = comparison.now_refused(&sketch, |violation| {
        matches!(violation.cause, Cause::NotInEnum | Cause::NoBranch { .. }) && is_from(violation, &pair.written_at)
    });
    comparison.changes.add(&rules::ENUM_NARROWED, &path, effect).example = example;
}

fn limits<'a>(comparison: &mut Comparison<'a, '_>, pair: &Pair<'a>) {
    let (old, new) = (pair.old.schema, pair.new.schema);
    let mut spelled_out = None;
    for limit in Keyword::LIMITS {
        let Some(what) = change_of(limit, written_limit(old, limit), written_limit(new, limit)) else { continue };
        match integers::spelled_out(old, new, limit) {
            Some(format) => spelled_out = Some((format, limit)),
            None => keyword(comparison, pair, limit, what),
        }
    }
    if let Some((format, limit)) = spelled_out {
        let effect = format!("is now held to the range of its format, `{}`", format.name);
        comparison.changes.add(&rules::INTEGER_RANGE, &pair.path.child(limit.name()), effect);
    }
}

/// The argument of one of [`Keyword::LIMITS`], spelled in one way however it is written.
fn written_limit(schema: Schema<'_>, keyword: Keyword) -> Option<String> {
    let argument = keyword.argument(schema)?;
    let exclusive = if keyword.is_exclusive(schema) { " (exclusive)" } else { "" };
    Some(match argument.as_i64() {
        Some(whole) => format!("{whole}{exclusive}"),
        None => format!("{}{exclusive}", argument.as_f64()?),
    })
}

/// How a keyword changed, unless it did not.
fn change_of(keyword: Keyword, before: Option<String>, after: Option<String>) -> Option<String> {
    let keyword = keyword.name();
    match (before, after) {
        (Some(before), Some(after)) if before != after => {
            Some(format!("changes its `{keyword}` from {before} to {after}"))
        }
        (None, Some(after)) => Some(format!("gains a `{keyword}` of {after}")),
        (Some(_), None) => Some(format!("no longer has a `{keyword}`")),
        _ => None,
    }
}

/// The same, for a pattern or a format.
fn text_change(keyword: Keyword, before: Option<&str>, after: Option<&str>) -> Option<String> {
    let quoted = |text: &str| format!("`{text}`");
    match (before, after) {
        _ if before == after => None,
        (None, Some(text)) if text.len() > QUOTED_BYTES => Some(format!("gains a `{}`", keyword.name())),
        (Some(a), Some(b)) if a.len().max(b.len()) > QUOTED_BYTES => Some(format!("changes its `{}`", keyword.name())),
        _ => change_of(keyword, before.map(quoted), after.map(quoted)),
    }
}

/// `has_failed` says whether another keyword already refuses some of the field's values.
fn format<'a>(comparison: &mut Comparison<'a, '_>, pair: &Pair<'a>, has_failed: bool) {
    let (old, new) = (pair.old.schema, pair.new.schema);
    if old.integer_format().zip(new.integer_format()).is_some_and(|(before, after)| after.includes(before)) {
        return;
    }
    let what = match text_change(Keyword::Format, old.format(), new.format()) {
        Some(what) => what,
        // The same format can start to count when the type changes.
        None if new.format().is_some() && old.json_type() != new.json_type() => "keeps its `format`".to_owned(),
        None => return,
    };
    let check = |question: &mut Question<'a, '_>, place: PlaceId| {
        Formula::is(place, JsonKinds::BLANK) | question.keyword(place, new, Keyword::Format)
    };
    if let Some(sketch) = comparison.refute(check) {
        return report(comparison, pair, Keyword::Format, what, sketch);
    }
    let (version, checks_all) =
        (comparison.prover.version, Feature::NumericFormats.since().max(Feature::NameFormats.since()));
    if !has_failed && version < checks_all && Prover::new(checks_all).refute(&comparison.route, check).is_some() {
        let effect =
            format!("{what}, so manifests with other values are refused by later servers, though not by {version}");
        comparison.changes.add(&rules::FORMAT_NARROWED, &pair.path.child("format"), effect).level = Level::Warning;
    }
}

/// What a new variant adds is told by its fields and its tag, so a junctor that refuses nothing new has no note.
fn junctors<'a>(comparison: &mut Comparison<'a, '_>, pair: &Pair<'a>) {
    let (old, new) = (pair.old.schema, pair.new.schema);
    let what = || "changes what its variants demand".to_owned();
    // A list of values on its own is for `choices` to judge.
    let is_judged = |part: Schema<'_>| {
        let has_one_keyword = part.value.as_object().is_some_and(|keywords| keywords.len() == 1);
        has_one_keyword && !part.choices().is_empty() && part.choices() == listed(new)
    };

    let known: HashSet<&Value> = old.all_of().map(|part| part.value).collect();
    for (index, part) in new.all_of().enumerate().filter(|(_, part)| !known.contains(part.value) && !is_judged(*part)) {
        let Some(sketch) = comparison.refute(|question, place| question.branch(place, part)) else { continue };
        let path = pair.path.child(Keyword::AllOf.name()).index(index);
        let written_at = pair.written_at.child(Keyword::AllOf.name()).index(index);
        let is_its_refusal = &|violation: &Violation| is_from(violation, &written_at);
        comparison.report(&Doubt { rule: &rules::UNION_NARROWED, path, what: what(), sketch, is_its_refusal });
    }
    for junctor in [Keyword::AnyOf, Keyword::OneOf, Keyword::Not] {
        let is_list_of_values = junctor == Keyword::AnyOf && new.any_of().len() == 1 && new.any_of().all(is_judged);
        if junctor.argument(old) != junctor.argument(new)
            && !is_list_of_values
            && let Some(sketch) = comparison.refute(|question, place| question.keyword(place, new, junctor))
        {
            report(comparison, pair, junctor, what(), sketch);
        }
    }
}

/// Holds the values to the checks that have not changed, now that other defaults are filled in inside them.
fn unchanged_keywords<'a>(comparison: &mut Comparison<'a, '_>, pair: &Pair<'a>) {
    let (old, new) = (pair.old.schema, pair.new.schema);
    let known: HashSet<&Value> = old.all_of().map(|part| part.value).collect();
    for keyword in [Keyword::Enum, Keyword::MaxProperties].into_iter().chain(Keyword::JUNCTORS) {
        let is_unchanged = keyword == Keyword::AllOf || keyword.argument(old) == keyword.argument(new);
        if keyword.argument(new).is_none() || !is_unchanged {
            continue;
        }
        let sketch = comparison.refute_again(|question, place| match keyword {
            Keyword::AllOf => {
                let kept = new.all_of().filter(|part| known.contains(part.value));
                Formula::all(kept.map(|part| question.branch(place, part)))
            }
            _ => question.keyword(place, new, keyword),
        });
        let Some(sketch) = sketch else { continue };
        let doubt = Doubt {
            rule: rule_of(keyword),
            path: pair.path.child(keyword.name()),
            what: format!("is checked by its `{}` with other defaults filled in", keyword.name()),
            sketch,
            is_its_refusal: &|violation| is_refusal_by(violation, pair, keyword),
        };
        // A changed default is reported as such, which covers what cannot be shown safe about it.
        if pair.difference.changes_default {
            comparison.report_if_shown(&doubt);
        } else {
            comparison.report(&doubt);
        }
    }
}
