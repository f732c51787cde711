//! What the solver found, as demands on a resource.

use crdgen_core::crd::{Child, FieldPath, FieldStep, ListType, Slot};
use serde_json::Value;

use super::domain::{Domain, Specimen};
use super::question::Link;
use super::route::example_field;
use super::{JsonKinds, Question};
use crate::sample::{Demand, candidates, keys, nth_value};

/// The longest string or list of equal items that an example holds, and the most items or members that must differ.
const MAX_LENGTH: usize = 300_000;
const MAX_DISTINCT: usize = 260;

/// The fields that matter in a resource, and what each may be.
pub struct Sketch<'a> {
    /// Parents come first.
    pub(super) fields: Vec<SketchedField<'a>>,
    /// The position among them of the field that the question was about.
    pub(super) subject: usize,
    /// Where the first of them is.
    top: FieldPath,
    /// What the request must give for the subject, whatever is stored there.
    given: Option<Choice>,
    /// Values that are worth trying in any field, such as the literals of a rule.
    pub(super) hints: Vec<Value>,
}

pub(super) struct SketchedField<'a> {
    /// The position of its parent, and how it hangs from that.
    from: Option<(usize, Link)>,
    pub slot: Slot<'a>,
    domain: Domain,
    /// Whether it is a field of the resource before an update.
    pub is_before: bool,
    /// Whether the question mentions it, and not only the schema around it.
    pub is_asked: bool,
    /// Whether its parent always has it.
    pub is_sure: bool,
}

/// What a request gives for a field, in place of what the solver found.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Choice {
    Absent,
    Present,
    Value(Value),
}

impl<'a> Sketch<'a> {
    /// The first `asked` places of `question` are those that it mentioned itself.
    pub(super) fn new(question: &Question<'a, '_>, asked: usize, domains: Vec<Domain>) -> Self {
        let subject = question.subject();
        let mut positions: Vec<Option<usize>> = Vec::new();
        let mut fields = Vec::new();
        for ((id, place), domain) in question.places.iter().enumerate().zip(domains) {
            let from = match &place.from {
                Some((now, Link::Before)) if *now != subject => None,
                Some((parent, link)) => positions[*parent].map(|parent| (parent, link.clone())),
                None => None,
            };
            let slot = place.slot.filter(|_| from.is_some() || id == 0);
            positions.push(slot.map(|_| fields.len()));
            let is_asked = (subject..asked).contains(&id);
            let (is_before, is_sure) = (place.is_before, question.is_sure(id));
            fields.extend(slot.map(|slot| SketchedField { from, slot, domain, is_before, is_asked, is_sure }));
        }
        // A field that the schema prunes is left out, and its parent stands in for it.
        let subject = (0..=subject).rev().find_map(|id| positions[id]).unwrap_or_default();
        Self { fields, subject, top: question.route.field_at(question.first_stop), given: None, hints: Vec::new() }
    }

    /// The same, for a request that leaves the subject out.
    pub fn leaving_out(self) -> Self {
        Self { given: Some(Choice::Absent), ..self }
    }

    /// The same, for a request that gives `value` for the subject.
    pub fn giving(self, value: Value) -> Self {
        Self { given: Some(Choice::Value(value)), ..self }
    }

    /// The same, for a request that creates the resource.
    pub fn created(mut self) -> Self {
        for field in self.fields.iter_mut().filter(|field| field.is_before) {
            field.domain = Domain::default();
            field.is_asked = false;
        }
        self
    }

    /// The same, with values that are worth trying in its fields.
    pub fn with_hints(self, hints: Vec<Value>) -> Self {
        Self { hints, ..self }
    }

    /// Where each of its fields is in an example.
    pub(super) fn paths(&self) -> Vec<FieldPath> {
        let mut paths: Vec<FieldPath> = Vec::new();
        for field in &self.fields {
            paths.push(match &field.from {
                None => self.top.clone(),
                Some((parent, Link::Item(index))) => paths[*parent].index(*index),
                Some((parent, link)) => match link.child() {
                    Some(child) => example_field(&paths[*parent], Some(self.fields[*parent].slot), child),
                    None => paths[*parent].clone(),
                },
            });
        }
        paths
    }

    /// What the solver found for each field, as near to the resource `like` as that allows.
    pub(super) fn choices(&self, paths: &[FieldPath], like: &Value) -> Vec<Choice> {
        let mut choices: Vec<Choice> =
            self.fields.iter().zip(paths).map(|(field, path)| field.choice(path.find(like))).collect();
        if let Some(given) = &self.given {
            choices[self.subject] = given.clone();
        }
        choices
    }

    /// Whether a search may try other values for the field at `position`.
    pub(super) fn may_vary(&self, position: usize) -> bool {
        self.fields[position].is_asked && (position != self.subject || self.given.is_none())
    }

    /// Makes `choice` for the field at `position`, and gives the field its parents.
    pub(super) fn choose(&self, choices: &mut [Choice], position: usize, choice: Choice) {
        let mut child = position;
        while let Some((parent, link)) = &self.fields[child].from
            && *link != Link::Before
        {
            if choice != Choice::Absent && matches!(choices[*parent], Choice::Absent | Choice::Value(Value::Null)) {
                choices[*parent] = Choice::Present;
            }
            child = *parent;
        }
        choices[position] = choice;
    }

    /// The demands on the resource before an update, if there is an update, and on the resource that is written.
    pub(super) fn demands(&self, paths: &[FieldPath], choices: &[Choice]) -> (Option<Vec<Demand>>, Vec<Demand>) {
        let (mut around, mut before, mut now) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_there: Vec<bool> = Vec::new();
        for ((field, path), choice) in self.fields.iter().zip(paths).zip(choices) {
            let link = field.from.as_ref().map(|(_, link)| link);
            let has_parent = match &field.from {
                Some((parent, link)) if *link != Link::Before => is_there[*parent],
                _ => true,
            };
            is_there.push(has_parent && *choice == Choice::Present);
            let demands = match path.starts_with(&paths[self.subject]) {
                true if field.is_before => &mut before,
                true => &mut now,
                false => &mut around,
            };
            match choice {
                _ if !has_parent => {}
                // These stand for any item or entry, so their absence says nothing of the others.
                Choice::Absent if matches!(link, Some(Link::Other | Link::Item(1..) | Link::Before)) => {}
                Choice::Absent => demands.push(Demand::absent(path.clone())),
                Choice::Present => demands.extend(field.of_its_size(path)),
                Choice::Value(value) => demands.push(Demand::value(path.clone(), value.clone())),
            }
        }
        let before = if before.is_empty() { None } else { Some([around.clone(), before].concat()) };
        (before, [around, now].concat())
    }
}

impl SketchedField<'_> {
    /// `current` is what a valid resource has there.
    fn choice(&self, current: Option<&Value>) -> Choice {
        let domain = &self.domain;
        if domain.specimen == Specimen::Absent || domain.is_left_out() {
            return Choice::Absent;
        }
        if let Specimen::Sized(JsonKinds::OBJECT | JsonKinds::ARRAY, _) = domain.specimen {
            return Choice::Present;
        }
        let plain = current.cloned().unwrap_or_else(|| nth_value(self.slot, 0));
        let found = match &domain.specimen {
            Specimen::Value(value) => Some(value.clone()),
            Specimen::Sized(_, length) if *length <= MAX_LENGTH as i128 => Some("a".repeat(*length as usize).into()),
            _ => None,
        };
        // The solver knows nothing of what formats admit, so a string of its own may not do.
        let others = std::iter::once_with(|| candidates(self.slot.schema)).flatten();
        let admitted = [plain].into_iter().chain(found).chain(others).find(|value| domain.admits(value));
        admitted.map_or(Choice::Present, Choice::Value)
    }

    /// The demands that put it at `path`, with as many items or members as the solver found.
    fn of_its_size(&self, path: &FieldPath) -> Vec<Demand> {
        let schema = self.slot.schema;
        let mut demands = vec![Demand::present(path.clone())];
        let Specimen::Sized(kind, size @ 1..) = self.domain.specimen else { return demands };
        let size = usize::try_from(size).unwrap_or(usize::MAX);
        match kind {
            JsonKinds::ARRAY if size > 2 && schema.list_type() == ListType::Atomic => {
                let items = vec![nth_value(self.slot.item(), 0); size.min(MAX_LENGTH / 100)];
                demands.push(Demand::value(path.clone(), items.into()));
            }
            JsonKinds::ARRAY if size <= MAX_DISTINCT => demands.push(Demand::present(path.index(size - 1))),
            JsonKinds::OBJECT if size <= MAX_DISTINCT => {
                let named = schema.required().chain(schema.properties().map(|(name, _)| name));
                let mut members: Vec<FieldStep> = Vec::new();
                let is_open = self.slot.child(Child::Other).is_some();
                let entries = keys(schema).chain((0..).map(|number| format!("key{number}"))).take_while(|_| is_open);
                for name in named.map(str::to_owned).chain(entries) {
                    if members.len() == size {
                        break;
                    }
                    let member = FieldStep::Field(name.into());
                    if !members.contains(&member) {
                        members.push(member);
                    }
                }
                demands.extend(members.into_iter().map(|member| Demand::present(path.push(member))));
            }
            _ => {}
        }
        demands
    }
}
