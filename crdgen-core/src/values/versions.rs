//! The one table of differences between server versions.
//!
//! Rows up to 1.34 were measured on real servers with their default feature gates; later ones follow the source.

use crate::crd::KubeVersion;

/// Declares [`Feature`] from rows of `Name = first minor`.
macro_rules! features {
    ($($(#[$doc:meta])* $name:ident = $minor:literal,)*) => {
        /// Something that servers do only from some version on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Feature {
            $($(#[$doc])* $name,)*
        }

        impl Feature {
            /// The first version that has it.
            pub const fn since(self) -> KubeVersion {
                match self {
                    $(Self::$name => KubeVersion($minor),)*
                }
            }
        }
    };
}

features! {
    // A server takes a CEL library in new rules one release after the one that added it, so that it can be rolled back.
    /// CEL has `sets.contains` and its kin.
    CelSets = 30,
    /// CEL has `format` and `strings.quote`.
    CelStringFormat = 30,
    /// A literal in the first place of CEL's `matches(text, pattern)` must be a valid pattern too.
    CelLiteralChecks = 30,
    /// `optionalOldSelf` is kept.
    CelOptionalOldSelf = 30,
    /// Parsing a quantity costs by its length.
    CelQuantityCost = 30,
    /// The result of a CEL macro has the size of its range.
    CelMacroSizes = 30,
    /// CEL has `ip` and `cidr`.
    CelNetwork = 31,
    /// The arguments of CEL's `format` are checked against its clauses.
    CelFormatChecks = 31,
    /// The types of CEL's libraries have names, such as `net.IP`.
    CelLibraryTypeNames = 31,
    /// CEL has `format.dns1123Label()` and its kin.
    CelNamedFormats = 32,
    /// A property named like a CEL keyword needs no escaping.
    CelKeywordFields = 32,
    /// Comparing quantities, addresses and URLs has a bounded cost.
    CelLibraryEquality = 32,
    /// `format` may be called on a string that is not a literal. That panics a server that has only the checks.
    CelComputedFormats = 32,
    /// `optMap` and `optFlatMap` may follow a macro or an empty literal.
    CelOptMapChains = 32,
    /// `indexOf` from past the end of a string gives -1, not an error.
    CelIndexPastEnd = 32,
    /// CEL's macros take two variables, and there are `transformList` and its kin.
    CelTwoVariables = 33,
    /// CEL has `first`, `last` and `optional.unwrap`.
    CelFirstAndLast = 33,
    /// The cost estimate follows sizes through literals, macros and `dyn`.
    CelEntrySizes = 33,
    /// CEL has `semver`.
    CelSemver = 34,
    /// `maxLength` bounds an int-or-string in the cost estimate.
    CelIntOrStringBound = 34,
    /// `lastIndexOf` in an empty string gives -1, not an error.
    CelLastIndexInEmpty = 34,
    /// An object with a null field is equal to itself in CEL.
    CelNullFieldEquality = 34,
    /// CEL has `sort`, `distinct`, `slice` and their kin.
    CelListExtensions = 35,
    /// The cost estimate knows that `metadata.name` and `metadata.generateName` are short.
    CelNameBound = 37,
    /// CEL compares and joins the lists of a resource by the values of their items, and not by their JSON.
    CelListValues = 37,

    /// An update may leave an invalid value as it is.
    Ratcheting = 30,
    /// So may an update of the status subresource.
    StatusRatcheting = 33,

    /// `selectableFields` is a known field, though it may still be discarded.
    SelectableFieldsDecoded = 30,
    /// `selectableFields` is checked and kept.
    SelectableFields = 31,
    /// `additionalProperties: false` may stand inside a junctor.
    ClosedObjectInJunctor = 31,
    /// Patterns may name a group as `(?<name>…)`, which came with Go 1.22.
    RegexShortGroupNames = 30,
    /// Patterns match the names in `\p{…}` loosely and know aliases, which came with Go 1.25.
    RegexLooseClassNames = 34,
    /// The server warns of an unknown `format` on a string.
    StringFormatWarnings = 34,
    /// Defaults are checked against `k8s-short-name` and `k8s-long-name`.
    NameFormatsInDefaults = 34,
    /// Custom resources are checked against `k8s-short-name` and `k8s-long-name`.
    NameFormats = 35,
    /// A CRD's status and its conditions have `observedGeneration`.
    ObservedGeneration = 35,
    /// Numbers and their bounds must fit `type` and `format`, and the server warns of an unknown `format` on any type.
    NumericFormats = 36,
    /// `example` and `externalDocs` count as part of a schema's structure.
    StructuralExamples = 36,
}

impl Feature {
    /// Whether a server of that version has it.
    pub fn is_in(self, version: KubeVersion) -> bool {
        version >= self.since()
    }
}
