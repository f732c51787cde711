//! Describes one field, or the names of a variant.

use syn::Field;

use super::attributes::Attributes;
use super::code::{Search, only_forwards};
use super::files::Scope;
use super::items::word;
use super::mentions::mentions;
use super::types::{Facts, Parent, Walk, set, type_text};
use super::{numbers, readers};

impl Walk<'_> {
    /// The names of a field or variant. `rename_all` is not applied: the core compares names without their case.
    pub fn names(&mut self, rust_name: &str, attributes: &Attributes, parent: &Parent<'_>) -> Facts {
        let mut facts = Facts::new();
        set(&mut facts, "name", attributes.new_name().as_deref().unwrap_or(rust_name));
        let is_skipped =
            |attribute| attributes.has(attribute, "skip") || attributes.has(attribute, "skip_deserializing");
        set(
            &mut facts,
            "mayBeAbsent",
            is_skipped("serde") || is_skipped("schemars") || attributes.has_attribute("cfg"),
        );
        let mut aliases = attributes.texts("serde", "alias");
        if !parent.attributes.has("derive", "Deserialize") {
            aliases.extend(readers::aliases_in_helpers(self.index, parent.item, rust_name));
        }
        set(&mut facts, "aliases", aliases);
        facts
    }

    pub fn field(&mut self, name: &str, field: &Field, attributes: &Attributes, parent: &Parent<'_>) -> Facts {
        let mut facts = self.names(name, attributes, parent);
        let alias_cases = parent.attributes.alias_cases();
        if !alias_cases.is_empty() || parent.attributes.may_have_macro() {
            set(&mut facts, "rustName", field.ident.as_ref().map(ToString::to_string));
            set(&mut facts, "aliasCases", alias_cases);
        }
        let options = self.index.held(&type_text(field), &parent.item.scope).options;
        let has_default = attributes.has("serde", "default") || parent.attributes.has("serde", "default");
        let has_reader = attributes.has_reader();
        let has_schema = attributes.has("schemars", "with") || attributes.has("schemars", "schema_with");
        let is_declared_required = ["schemars", "garde", "validate"].iter().any(|one| attributes.has(one, "required"));
        let is_read = !attributes.has("serde", "skip_deserializing");

        set(&mut facts, "isHiddenOption", options > 0 && has_schema && !is_declared_required);
        let may_look_optional = options > 0 || has_schema;
        let is_required = (has_reader || options == 0) && !has_default && !parent.is_optional && is_read;
        set(&mut facts, "isRequired", may_look_optional && is_required);
        set(&mut facts, "hasReader", has_reader && may_look_optional);

        let skips_none = attributes.text("serde", "skip_serializing_if").is_some_and(|test| test.ends_with("is_none"))
            || parent.attributes.has_attribute("skip_serializing_none")
                && !attributes.has_attribute("serialize_always")
                // That macro goes by the spelling of the type.
                && mentions(&type_text(field)).first().is_some_and(|first| first.path.ends_with(&["Option".into()]));
        let is_none_when_absent =
            attributes.text("serde", "default").is_none() && !parent.attributes.has("serde", "default");
        set(&mut facts, "skipsNull", options == 1 && skips_none && is_none_when_absent && !has_reader);

        facts.extend(self.lengths(attributes, &parent.item.scope));
        let types = self.index.types_in(&type_text(field), &parent.item.scope);
        let is_in_newtype = types.iter().any(|item| item.text.ends_with(';') && item.text.contains("DisplayFromStr"));
        set(&mut facts, "hasAmbientDefault", self.has_ambient_default(name, field, attributes, parent));
        let readers = readers::of_field(self.index, &type_text(field), attributes, &parent.item.scope);
        let is_forwarded = !readers.is_empty() && readers.iter().all(|reader| only_forwards(self.index, reader));
        set(&mut facts, "usesFromStr", attributes.mentions("DisplayFromStr") || is_in_newtype || is_forwarded);
        let mut panics = Search::for_panics(self.index);
        set(&mut facts, "mayPanic", readers.iter().any(|reader| panics.in_item(reader)));
        set(&mut facts, "isHandwritten", !readers.is_empty() && !is_forwarded);
        facts
    }

    /// The name of `field`, if its struct cannot be read without it.
    pub fn required_name(&mut self, field: &Field, parent: &Parent<'_>) -> Option<String> {
        let attributes = Attributes::of(&field.attrs);
        let is_excused =
            ["default", "flatten", "skip", "skip_deserializing"].iter().any(|it| attributes.has("serde", it))
                || parent.attributes.has("serde", "default")
                || self.index.held(&type_text(field), &parent.item.scope).options > 0;
        field.ident.as_ref().filter(|_| !is_excused).map(|ident| attributes.new_name().unwrap_or_else(|| word(ident)))
    }

    /// The lengths that a field declares for itself and for its items.
    pub fn lengths(&mut self, attributes: &Attributes, scope: &Scope) -> Facts {
        let mut facts = Facts::new();
        set(&mut facts, "length", numbers::length(self.index, attributes, scope));
        set(&mut facts, "innerLength", numbers::inner_length(self.index, attributes, scope));
        facts
    }

    /// Whether `field` declares a length for a map.
    pub fn bounds_map(&mut self, field: &Field, scope: &Scope) -> bool {
        let (lengths, text) = (self.lengths(&Attributes::of(&field.attrs), scope), type_text(field));
        lengths.contains_key("length") && self.index.held(&text, scope).name.ends_with("Map")
            || lengths.contains_key("innerLength") && text.contains("Map <")
    }

    fn has_ambient_default(&mut self, name: &str, field: &Field, attributes: &Attributes, parent: &Parent<'_>) -> bool {
        let (scope, owner) = (&parent.item.scope, Some(parent.item.name.as_str()));
        let field_type = type_text(field);
        let call = |attributes: &Attributes| {
            let path = attributes.text("schemars", "default").or_else(|| attributes.text("serde", "default"))?;
            Some(format!("{path}()"))
        };
        if Search::for_ambient(self.index).in_code(&attributes.code_for_macros(), scope, owner) {
            return true;
        }
        if let Some(call) = call(attributes) {
            return Search::for_ambient(self.index).in_code(&call, scope, owner);
        }
        if attributes.has("serde", "default") || attributes.has("schemars", "default") {
            return Search::for_ambient(self.index).in_default(&field_type, scope);
        }
        if let Some(call) = call(parent.attributes) {
            return Search::for_ambient(self.index).in_code(&call, scope, owner);
        }
        if !parent.attributes.has("serde", "default") {
            return false;
        }
        let makers = self.index.methods(parent.item, "default");
        let mut search = Search::for_ambient(self.index);
        match &makers[..] {
            [] => search.in_default(&field_type, scope),
            makers => {
                search.is_chosen_by_cfg(makers, parent.attributes.has("derive", "Default"), scope)
                    || makers.iter().any(|maker| search.in_field(maker, name, &field_type))
            }
        }
    }
}
