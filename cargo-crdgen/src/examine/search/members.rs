//! Finds a resource for each member and item of a field, and tries the members that its schema does not have.

use std::collections::BTreeSet;

use anyhow::Result;
use crdgen_core::crd::{Child, FieldPath, FieldStep};
use serde_json::Value;

use super::{Search, Site};
use crate::examine::compare;
use crate::examine::fault::Aspect;
use crate::examine::probes::{self, Probe};
use crate::examine::variants::{self, Reaction};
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
        let is_examined = |name: &&str| !(site.slot.is_resource() && edit::is_identity(&FieldPath::root().field(name)));
        let names: Vec<&'a str> = site.slot.schema.properties().map(|(name, _)| name).filter(is_examined).collect();
        let members: Vec<FieldPath> = names.iter().map(|name| site.field.field(name)).collect();
        let mut variants =
            vec![(site.specimen.clone(), Reaction::of_all(&mut self.bench, &site.specimen, &site.field, &members)?)];
        if variants::has_junctors(site.slot.schema) || variants[0].1.iter().any(Reaction::is_ignored) {
            for (variant, mark) in
                variants::of(&self.bench.sampler, &site.specimen.resource, &site.field, site.slot.schema)
            {
                let Some(specimen) = self.specimen(Some(variant), &mark)? else { continue };
                let reactions = Reaction::of_all(&mut self.bench, &specimen, &site.field, &members)?;
                variants.push((specimen, reactions));
            }
        }

        let (mut ignored, mut full) = (Vec::new(), site.specimen.resource.clone());
        for (position, (name, member)) in names.iter().zip(&members).enumerate() {
            let (mut reactions, mut resources): (Vec<&Reaction>, Vec<Value>) = (Vec::new(), Vec::new());
            // A variant that already has the member is the likeliest to read it.
            let (having, lacking): (Vec<_>, Vec<_>) =
                variants.iter().partition(|(it, _)| member.find(&it.resource).is_some());
            for (specimen, of_variant) in having.into_iter().chain(lacking) {
                let Some(reaction) = of_variant.get(position).filter(|it| !it.is_ignored() && !reactions.contains(it))
                else {
                    continue;
                };
                reactions.push(reaction);
                let like = &specimen.resource;
                let has_room = member.find(like).is_some() || resources.is_empty() || self.has_room(like, member);
                if has_room {
                    resources.extend(self.descend(site, Child::Field(name), member.clone(), like)?);
                }
            }
            if reactions.is_empty() {
                ignored.push(*name);
                resources.extend(self.descend(site, Child::Field(name), member.clone(), &site.specimen.resource)?);
            }
            let is_read_here = variants[0].1.get(position).is_some_and(|reaction| !reaction.is_ignored());
            if let [only] = &resources[..]
                && let Some(value) = member.find(only).filter(|_| is_read_here && member.find(&full).is_none())
            {
                let fuller = edit::with(&full, member, value.clone());
                full = if self.bench.sampler.store(&fuller).is_some() { fuller } else { full };
            }
        }
        if full != site.specimen.resource && !site.field.is_root() {
            let tried = self.try_probes(vec![Probe {
                resource: full,
                field: site.field.clone(),
                aspect: Aspect::Combination,
            }])?;
            self.report(&tried)?;
        }
        Ok(ignored)
    }

    /// Whether the server takes `resource` with `member` added and nothing taken away.
    fn has_room(&self, resource: &Value, member: &FieldPath) -> bool {
        let varied = self.bench.sampler.vary(resource, &[Demand::present(member.clone())]);
        varied.is_some_and(|varied| compare::missing(resource, &varied).is_empty())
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
        names.retain(|name| is_undeclared(name) && *name != made_up);
        tried.extend(self.try_probes(names.iter().take(MAX_UNDECLARED).flat_map(|name| probes_of(name)).collect())?);
        self.report(&tried)
    }
}
