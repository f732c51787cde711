//! The kinds of change that `diff` reports.

use crate::finding::{Level, Rule};

/// A rule, and the help that its findings carry.
pub struct ChangeRule {
    pub rule: Rule,
    pub help: &'static str,
}

/// Declares each kind from its name, level, summary, account of the harm, and help. The last two are its explanation.
macro_rules! kinds {
    ($($constant:ident = $name:literal, $level:ident, $summary:literal, $harm:literal, $help:literal;)*) => {
        $(pub static $constant: ChangeRule = ChangeRule {
            rule: Rule {
                name: $name,
                profiles: &[],
                level: Level::$level,
                summary: $summary,
                explanation: concat!("Reported by `diff` and `--baseline`. ", $harm, "\n\nWhat to do: ", $help, "."),
            },
            help: $help,
        };)*

        /// The rules that [`diff`](super::diff) can report.
        pub static RULES: &[&Rule] = &[$(&$constant.rule,)*];
    };
}

kinds! {
    CRD_REMOVED = "crd-removed", Error, "A CRD is gone",
        "New clusters lack the kind, and a tool that prunes deletes the CRD together with all its resources. A new \
         group or plural makes a new CRD, so it is reported like this too.",
        "keep the CRD and mark its versions `deprecated` until its users have moved";
    INCOMPARABLE = "incomparable-crd", Error, "The old CRD is in a format that cannot be compared",
        "`apiextensions.k8s.io/v1beta1` keeps its schema elsewhere and prunes nothing by default, so no change from it \
         can be shown safe.",
        "compare with what a cluster makes of it: `kubectl get crd NAME -o yaml | cargo crdgen diff - NEW`";
    UPDATE_REFUSED = "update-refused", Error, "The server refuses the new CRD as an update of the old one",
        "The scope and kind of an installed CRD cannot change (`field is immutable`), and a version that objects were \
         stored in must stay listed (`status.storedVersions[0]: Invalid value`). The new CRD may also be invalid in \
         itself: a rule that did not change can stop compiling, or outgrow its cost budget, when its field does.",
        "undo the change; a new scope or kind needs a new CRD";
    NAME_REMOVED = "name-removed", Error, "A name that clients use is gone",
        "Scripts that give kubectl the old singular, short name or category fail, and typed clients cannot decode a \
         list that comes back under another `listKind`.",
        "keep the old name beside the new one";
    NAME_TAKEN = "name-taken", Error, "A new name is already in use on the clusters that are upgraded",
        "Within an API group, plurals, singulars and short names must all differ, and so must kinds and list kinds. The \
         server stores a CRD that asks for a name in use, and sets `NamesAccepted=False`. A new CRD is then never served, \
         and an existing one does not get the name. That holds for the CRD's own plural and singular, and for the names \
         of a CRD that the release leaves out, until someone deletes it.",
        "choose another name";
    VERSION_REMOVED = "version-removed", Error, "A version is no longer served",
        "Every manifest and client that names the version gets `404 Not Found`. Dropping a version that was already \
         unserved is a warning: the server refuses it only where `status.storedVersions` still lists that version.",
        "mark the version `deprecated` for a release first, and migrate stored objects before you drop it";
    CONVERSION_CHANGED = "conversion-changed", Error, "Objects are converted between versions in another way",
        "What a conversion webhook does cannot be seen in the CRD, so a change that sends existing requests through \
         another conversion cannot be shown safe.",
        "test that objects survive a round trip between the versions, then waive this";
    STORAGE_CHANGED = "storage-changed", Error, "Objects are stored through a schema that treats them differently",
        "Whichever version a request names, the object is pruned and defaulted by the storage version's schema. So a \
         change to that schema, even if it is not served, or a move to another, affects every version.",
        "give the storage version the same fields and defaults as the served ones, or convert with a webhook";
    SUBRESOURCE_CHANGED = "subresource-changed", Error, "A subresource is gone, moved, or changes existing requests",
        "Requests to a removed `/status` or `/scale` get `404 Not Found`. Adding `/status` makes the main endpoint \
         discard `status`, and adding `/scale` makes it refuse replica counts that are negative or beyond 32 bits.",
        "keep the subresources of a released version as they are, and change them in a new version";
    SELECTABLE_FIELD_REMOVED = "selectable-field-removed", Error, "A field can no longer be selected on",
        "Lists and watches with that field selector fail with `field label not supported`.",
        "keep the entry in `selectableFields`";
    FIELD_REMOVED = "field-removed", Error, "A field that could be stored is now pruned",
        "The server refuses the field under strict validation and drops it silently otherwise. Stored objects lose it \
         as soon as they are read. Renaming a field removes it.",
        "keep the field and describe it as deprecated, or remove it in a new version";
    TYPE_NARROWED = "type-narrowed", Error, "A field takes fewer types",
        "Manifests that give a value of the old type are refused. This includes declaring a field that was preserved \
         as unknown, since it could hold anything.",
        "add a field of the new type beside it, or change the type in a new version";
    FIELD_REQUIRED = "field-now-required", Error, "A field that could be left out is now required",
        "Manifests without the field are refused with `Required value`.",
        "make the field optional, and choose its value in the operator";
    ENUM_NARROWED = "enum-narrowed", Error, "A field takes fewer listed values",
        "Manifests with a value that is no longer listed are refused with `Unsupported value`.",
        "keep the value, and describe it as deprecated";
    BOUND_TIGHTENED = "bound-tightened", Error, "A limit on a number, length or count is tighter",
        "Manifests with a value between the old limit and the new one are refused.",
        "keep the old limit, and report such values from the operator instead";
    INTEGER_RANGE = "integer-range-enforced", Note, "A new bound only spells out the range of an integer's format",
        "`SafeCrd` states the range of `i32`, `u32` and their kin, where kube's derive gives only a `format`. The server \
         now refuses numbers outside it. The operator could never read such a number, so no working resource has one. A \
         bound inside the old format's range is `bound-tightened`.",
        "nothing";
    PATTERN_NARROWED = "pattern-narrowed", Error, "A pattern matches fewer strings",
        "Manifests with a string that only the old schema took are refused. The two patterns are compared by what they \
         match, not by their text, and the finding shows a shortest such string.",
        "widen the pattern to take what the old schema did";
    FORMAT_NARROWED = "format-narrowed", Error, "A format takes fewer values",
        "Manifests with a value that is not in the new format are refused. It is a warning when only servers later \
         than `--kube-version` check that format.",
        "keep the old format, and report such values from the operator instead";
    NULL_CHANGED = "null-handling-changed", Error, "An explicit null is treated differently",
        "The server stores a null in a nullable field, and otherwise drops it or puts the default in its place. Templates \
         and typed clients often send nulls, so a change in either direction changes what they store.",
        "keep `nullable` as it was";
    DEFAULT_CHANGED = "default-changed", Error, "The default of an existing field is new, different or gone",
        "The same manifest now stores another value. A new default also appears in stored objects as they are read. A \
         new field with a default is compatible, unless that default makes a rule or a junctor refuse a resource.",
        "leave the schema's default as it was, and choose the value in the operator";
    MERGE_CHANGED = "merge-changed", Error, "A list or map is merged or keyed differently",
        "`x-kubernetes-list-type`, `-list-map-keys` and `-map-type` decide what server-side apply does. After a change, \
         an apply that replaced a value adds to it, or two managers that shared it conflict. A set or keyed list also \
         refuses duplicates.",
        "keep the markers, or waive this if no manifest repeats an item and one manager writes the field";
    UNION_NARROWED = "union-narrowed", Error, "`oneOf`, `anyOf`, `allOf` or `not` takes fewer values",
        "A variant is gone or demands more, or a value that matched one variant of a `oneOf` now matches two. Adding a \
         variant to a Rust enum is safe.",
        "keep the old variants as they were, and add a new one";
    RULE_TIGHTENED = "rule-tightened", Error, "A CEL rule may refuse what was accepted",
        "A new or changed rule is safe if the old schema and rules imply it once the new defaults are filled in. That can \
         be shown for comparisons with constants, `has`, `size`, `in`, `matches`, `all`, `exists` and logic over them, for \
         a rule that only gains guards or alternatives, and for one that reads only new fields. Otherwise crdgen searches \
         for a resource that is now refused. If it finds none, the finding says that the rule cannot be shown safe.",
        "make the rule apply only when a new field is set, or waive this if it cannot refuse a valid resource";
    COMPATIBLE = "compatible-change", Note, "Something was added or loosened",
        "Every request that worked still does, and stores the same. `--format markdown` lists these for release notes.",
        "nothing";
}
