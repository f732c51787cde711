//! Finds a resource for each member and item of a field, and tries the members that its schema does not have.

use std::collections::BTreeSet;

use anyhow::Result;
use crdgen_core::crd::{Child, FieldPath, FieldStep};
use serde_json::Value;

use super::{Search, Site};
use crate::examine::compare;
use crate::examine::fault::Aspect;
use crate::examine::probes::{self, Probe};
use crate::examine::variants::{self, Variant};
use crate::sample::{Demand, edit, texts};

/// The most items of a tuple that are examined one by one.
const MAX_POSITIONS: usize = 8;
/// The most names that are tried in one object, of those that its schema does not have.
const MAX_UNDECLARED: usize = 32;

impl<'a> Search<'a> {
    pub(super) fn try_contents(&mut self, site: &Site<'a>) -> Result<()> {
        let (schema, base) = (site.slot.schema, &site.specimen.resource);
        if let Some(items) = schema.items() {
            // Each position of a tuple has a type of its own.
            let is_tuple = schema.item_count().min.is_some() && schema.item_count().min == schema.item_count().max;
            let length = site.field.find(base).and_then(Value::as_array).map_or(1, Vec::len);
            let positions = if is_tuple || variants::has_junctors(items) { length.clamp(1, MAX_POSITIONS) } else { 1 };
            for index in 0..positions {
                self.descend(site, Child::Item, site.field.index(index), base)?;
            }
        }
        if schema.values().is_some() {
            self.descend(site, Child::Other, site.field.push(FieldStep::EveryValue), base)?;
        }
        let ignored = self.try_properties(site)?;
        if site.field.find(base).is_some_and(Value::is_object) && schema.values().is_none() {
            self.try_undeclared(site, &ignored)?;
        }
        Ok(())
    }

    /// Queues each property once for each type that the variants give it. Returns those that no variant reads.
    fn try_properties(&mut self, site: &Site<'a>) -> Result<Vec<&'a str>> {
        let mut names: Vec<&'a str> = site.slot.schema.properties().map(|(name, _)| name).collect();
        if site.slot.is_resource() {
            names.retain(|name| !edit::is_identity(&FieldPath::root().field(name)));
        }
        let variants = self.variants(site, &names)?;

        let (mut ignored, mut full) = (Vec::new(), site.specimen.resource.clone());
        for name in names {
            let member = site.field.field(name);
            let mut readers = variants::readers_of(&variants, name);
            if readers.is_empty() {
                ignored.push(name);
                readers.push(&variants[0]);
            }
            let mut queued = Vec::new();
            for variant in readers {
                let like = &variant.specimen.resource;
                if queued.is_empty() || self.has_room(like, &member) {
                    queued.extend(self.descend(site, Child::Field(name), member.clone(), like)?);
                }
            }
            if let [only] = &queued[..]
                && variants[0].reads(name)
            {
                full = self.with_member_of(full, &member, only);
            }
        }
        if full != site.specimen.resource && !site.field.is_root() {
            let together = Probe { resource: full, field: site.field.clone(), aspect: Aspect::Combination };
            let tried = self.try_probes(vec![together])?;
            self.report(&tried)?;
        }
        Ok(ignored)
    }

    /// The variants of the object at `site`, starting with the one that it has.
    fn variants(&mut self, site: &Site<'a>, names: &[&'a str]) -> Result<Vec<Variant<'a>>> {
        let first = Variant::new(&mut self.bench, site.specimen.clone(), &site.field, names)?;
        let may_have_more = variants::has_junctors(site.slot.schema) || !names.iter().all(|name| first.reads(name));
        let mut variants = vec![first];
        if may_have_more {
            let others = variants::others(&self.bench.sampler, &site.specimen.resource, &site.field, site.slot.schema);
            for (resource, mark) in others {
                if let Some(specimen) = self.specimen(Some(resource), &mark)? {
                    variants.push(Variant::new(&mut self.bench, specimen, &site.field, names)?);
                }
            }
        }
        Ok(variants)
    }

    /// Whether the server takes `resource` with `member` in it and nothing taken away.
    fn has_room(&self, resource: &Value, member: &FieldPath) -> bool {
        let varied = self.bench.sampler.vary(resource, &[Demand::present(member.clone())]);
        varied.is_some_and(|varied| compare::missing(resource, &varied).is_empty())
    }

    /// `resource` with the `member` that `other` has, if it lacks it and the server takes the result.
    fn with_member_of(&self, resource: Value, member: &FieldPath, other: &Value) -> Value {
        let value = member.find(other).filter(|_| member.find(&resource).is_none());
        let fuller = value.map(|value| edit::with(&resource, member, value.clone()));
        fuller.filter(|fuller| self.bench.sampler.store(fuller).is_some()).unwrap_or(resource)
    }

    /// Tries a made-up member, and those that the type gives away: by writing them, by listing them in a refusal, or by
    /// ignoring a property that is spelled nearly alike.
    fn try_undeclared(&mut self, site: &Site<'a>, ignored: &[&str]) -> Result<()> {
        let probes_of = |name: &str| {
            let member = site.field.field(name);
            let probe = |value: Value| Probe {
                resource: edit::with(&site.specimen.resource, &member, value),
                field: site.field.clone(),
                aspect: Aspect::UnknownMember,
            };
            probes::undescribed_values().map(probe)
        };
        let is_undeclared = |name: &String| site.slot.names().all(|declared| declared != name);
        let made_up = [texts::PLAIN, "unknown"].map(str::to_owned).into_iter().find(is_undeclared).unwrap_or_default();
        let count = if site.slot.preserves_unknown_fields() { usize::MAX } else { 2 };
        let mut tried = self.try_probes(probes_of(&made_up).into_iter().take(count).collect())?;

        let written = site.specimen.reading.written().and_then(|written| site.field.find(written)?.as_object());
        let mut names: BTreeSet<String> = written.into_iter().flat_map(|members| members.keys().cloned()).collect();
        let refusal = tried.first().and_then(|first| first.trial.meant.unreadable());
        names.extend(refusal.into_iter().flat_map(|refusal| probes::quoted(&refusal.message)).map(str::to_owned));
        names.extend(ignored.iter().flat_map(|name| probes::respellings(name)));
        if site.slot.preserves_unknown_fields() {
            names.extend(probes::USUAL_MEMBERS.map(str::to_owned));
        }
        names.retain(|name| is_undeclared(name) && *name != made_up);
        tried.extend(self.try_probes(names.iter().take(MAX_UNDECLARED).flat_map(|name| probes_of(name)).collect())?);
        self.report(&tried)
    }
}
