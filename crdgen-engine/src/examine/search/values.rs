//! Tries other values in a field, and none.

use anyhow::Result;
use crdgen_core::crd::{Declaration, FieldStep, JsonType, Schema};
use crdgen_core::server::{Cause, Violation};
use serde_json::Value;

use super::{Search, Site, Tried, is_not_in_enum};
use crate::examine::fault::Aspect;
use crate::examine::fields;
use crate::examine::probes::{self, Probe};
use crate::sample::{self, edit, texts};

impl Search<'_> {
    pub(super) fn try_values(&mut self, site: &Site<'_>) -> Result<()> {
        let (base, field) = (&site.specimen.resource, &site.field);
        let mut first = Probe::of_values(base, field, probes::first_values(site.slot));
        let null = Probe::new(base, field, Value::Null, Aspect::Null);
        if site.slot.declaration == Declaration::Property {
            let absent = Probe { resource: edit::without(base, field), field: field.clone(), aspect: Aspect::Absence };
            // Both may show one fault, and an example always has a `spec`.
            first.extend(if field.steps().len() == 1 { [null, absent] } else { [absent, null] });
        } else {
            first.push(null);
        }
        let mut tried = self.try_probes(first)?;

        let takes_any_text = takes_any(&tried, Value::is_string);
        let mut more = probes::scalars(site.slot);
        if takes_any_text {
            more.retain(|value| !value.is_string());
        }
        more.extend(expected_values(site.slot.schema, &tried));
        more.retain(|value| tried.iter().all(|known| known.value() != Some(value)));
        tried.extend(self.try_probes(Probe::of_values(base, field, more))?);

        self.sharpen(site, &mut tried)?;
        self.report(&tried)?;
        self.try_refused(site, &tried)?;
        match field.last() {
            Some(FieldStep::Field(_)) if site.slot.declaration == Declaration::Schema => self.try_keys(site),
            Some(FieldStep::Index(0)) => self.try_lists(site),
            _ => Ok(()),
        }
    }

    /// Follows up the values that the type reads and the server refuses, unless the schema narrows the type on purpose.
    fn try_refused(&mut self, site: &Site<'_>, tried: &[Tried]) -> Result<()> {
        let takes_any_json = takes_any(tried, |value| value.is_string() || value.is_boolean() || value.is_number());
        for one in tried.iter().filter(|one| one.trial.stored().is_none()) {
            let takes_any_alike = match one.value() {
                Some(Value::String(_)) => takes_any(tried, Value::is_string),
                _ => takes_any(tried, Value::is_i64),
            };
            let is_unmeant = |violation: &Violation| {
                fields::plain(&violation.path) == site.field
                    && match violation.cause {
                        Cause::Required | Cause::WrongType => one.aspect == Aspect::Absence || !takes_any_json,
                        Cause::Format => !takes_any_alike,
                        _ => is_not_in_enum(violation) && !takes_any_alike,
                    }
            };
            if one.trial.refusals().iter().any(is_unmeant) {
                self.try_written(one.trial.meant.written().cloned().into_iter().collect(), &is_unmeant)?;
            }
        }
        Ok(())
    }

    /// Says more exactly what the type cannot read, where a plain bound would keep it out.
    fn sharpen(&mut self, site: &Site<'_>, tried: &mut [Tried]) -> Result<()> {
        let is_stored_value = |one: &&mut Tried| one.aspect == Aspect::Value && one.trial.created.is_stored();
        let (mut unreadable, readable): (Vec<&mut Tried>, Vec<&mut Tried>) =
            tried.iter_mut().filter(is_stored_value).partition(|one| one.trial.unreadable().is_some());
        if let [only] = &mut unreadable[..]
            && only.value().is_some_and(|value| value == "")
        {
            only.aspect = Aspect::Emptiness;
        }

        let integers = |some: &[&mut Tried]| some.iter().filter_map(|one| one.value()?.as_i64()).collect::<Vec<i64>>();
        let (bad, good) = (integers(&unreadable), integers(&readable));
        let (Some(&least), Some(&most)) = (good.iter().min(), good.iter().max()) else { return Ok(()) };
        let is_range = bad.len() == unreadable.len() && bad.iter().all(|number| !(least..=most).contains(number));
        if is_range && site.slot.schema.is(JsonType::Integer) && site.slot.schema.choices().is_empty() {
            let below = bad.iter().copied().filter(|number| *number < least).max();
            let above = bad.iter().copied().filter(|number| *number > most).min();
            let min = below.map(|bad| self.last_readable(site, least, bad)).transpose()?;
            let max = above.map(|bad| self.last_readable(site, most, bad)).transpose()?;
            unreadable.iter_mut().for_each(|one| one.aspect = Aspect::Range(min, max));
        }
        Ok(())
    }

    /// The integer nearest to `bad` that the type reads, by bisection from `good`.
    fn last_readable(&mut self, site: &Site<'_>, mut good: i64, mut bad: i64) -> Result<i64> {
        while good.abs_diff(bad) > 1 {
            let middle = good.midpoint(bad);
            match self.bench.read_one(&edit::with(&site.specimen.resource, &site.field, middle.into()))? {
                Some(reading) if reading.unreadable().is_none() => good = middle,
                _ => bad = middle,
            }
        }
        Ok(good)
    }

    /// Puts the entry at `site` under other keys.
    fn try_keys(&mut self, site: &Site<'_>) -> Result<()> {
        let Some(map) = site.field.parent() else { return Ok(()) };
        let probe = |key: &str| {
            let resource = probes::rekeyed(&site.specimen.resource, &site.field, key)?;
            Some(Probe { resource, field: map.clone(), aspect: Aspect::Key })
        };
        let edges = probes::edge_texts();
        let first = [texts::PLAIN].into_iter().chain(edges.iter().filter_map(Value::as_str));
        let mut tried = self.try_probes(first.filter_map(probe).collect())?;
        if tried.iter().any(|one| one.trial.meant.unreadable().is_some())
            && let Some(slot) = self.bench.sampler.slot(map)
        {
            tried.extend(self.try_probes(sample::keys(slot.schema).filter_map(|key| probe(&key)).collect())?);
        }
        self.report(&tried)
    }

    /// Repeats the item at `site`, and reverses its list.
    fn try_lists(&mut self, site: &Site<'_>) -> Result<()> {
        let base = &site.specimen.resource;
        let Some((list, Value::Array(items))) = site.field.parent().and_then(|list| Some((list, list.find(base)?)))
        else {
            return Ok(());
        };
        let mut lists = probes::lists(items);
        // Only scalars are cheap enough to repeat many times.
        lists.retain(|list| list.get(4).is_none_or(|item| !item.is_object() && !item.is_array()));
        let tried = self.try_probes(lists.into_iter().map(|it| Probe::new(base, list, it, Aspect::Items)).collect())?;
        self.report(&tried)
    }
}

/// Whether the type gives back every value of some sort that was tried.
fn takes_any(tried: &[Tried], is_of_sort: impl Fn(&Value) -> bool) -> bool {
    tried.iter().filter(|one| one.value().is_some_and(&is_of_sort)).all(Tried::is_echoed)
}

/// The values that the type names when it refuses a made-up one of the right type.
fn expected_values(schema: Schema<'_>, tried: &[Tried]) -> Vec<Value> {
    let made_up = match schema.json_type() {
        Some(JsonType::Integer) => Value::from(probes::ODD_INTEGER),
        Some(JsonType::String) | None => Value::from(texts::PLAIN),
        Some(_) => return Vec::new(),
    };
    let refusal = tried.iter().find(|one| one.value() == Some(&made_up)).and_then(|one| one.trial.meant.unreadable());
    probes::words(refusal.map(|refusal| refusal.message.as_str()))
}
