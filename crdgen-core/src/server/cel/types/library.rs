//! The functions, operators and type names that a rule may use.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use super::Type;
use crate::crd::KubeVersion;
use crate::server::Feature;

/// Signatures, apart by `;` or a new line. `A` and `B` are type parameters. Each `{x|y}` gives one signature for
/// each choice, and `$` repeats the first choice. A function's signatures are tried in the order they have here.
const SIGNATURES: &[(Option<Feature>, &str)] = &[
    (
        None,
        "_?_:_(bool, A, A) A; {_&&_|_||_}(bool, bool) bool; {!_|@not_strictly_false}(bool) bool; {_==_|_!=_}(A, A) bool
        _+_({bytes|double|duration}, $) $; _+_(duration, timestamp) timestamp; _+_(timestamp, duration) timestamp
        _+_({int|list<A>|string|uint}, $) $; -_({double|int}) $
        _-_({double|duration|int}, $) $; _-_(timestamp, duration) timestamp; _-_(timestamp, timestamp) duration
        _-_(uint, uint) uint; _*_({double|int|uint}, $) $; _/_({double|int|uint}, $) $; _%_({int|uint}, $) $
        {_<_|_<=_|_>_|_>=_}(bool, bool) bool; {_<_|_<=_|_>_|_>=_}({int|uint|double}, {int|uint|double}) bool
        {_<_|_<=_|_>_|_>=_}(string, string) bool; {_<_|_<=_|_>_|_>=_}(bytes, bytes) bool
        {_<_|_<=_|_>_|_>=_}(timestamp, timestamp) bool; {_<_|_<=_|_>_|_>=_}(duration, duration) bool
        _[_](list<A>, int) A; _[_](map<A,B>, A) B; @in(A, {list<A>|map<A,B>}) bool
        size({bytes|list<A>|map<A,B>|string}) int; {bytes|list<A>|map<A,B>|string}.size() int
        type(A) type<A>; dyn(A) dyn; bool({bool|string}) bool; bytes({bytes|string}) bytes
        double({double|int|string|uint}) double; int({int|double|duration|string|timestamp|uint}) int
        uint({uint|double|int|string}) uint; string({string|bool|bytes|double|duration|int|timestamp|uint}) string
        duration({duration|int|string}) duration; timestamp({timestamp|int|string}) timestamp
        string.{contains|startsWith|endsWith|matches}(string) bool; matches(string, string) bool
        timestamp.{getFullYear|getMonth|getDayOfYear|getDayOfMonth|getDate|getDayOfWeek}({|string}) int
        timestamp.{getHours|getMinutes|getSeconds|getMilliseconds}({|string}) int
        duration.{getHours|getMinutes|getSeconds|getMilliseconds}() int

        optional.{of|ofNonZeroValue}(A) optional<A>; optional.none() optional<A>
        optional<A>.value() A; optional<A>.hasValue() bool
        optional<A>.or(optional<A>) optional<A>; optional<A>.orValue(A) A
        _[?_]({list<A>|optional<list<A>>}, int) optional<A>; _[?_]({map<A,B>|optional<map<A,B>>}, A) optional<B>
        _[_](optional<list<A>>, int) optional<A>; _[_](optional<map<A,B>>, A) optional<B>

        list<{int|uint|double|bool|duration|timestamp|string|bytes}>.isSorted() bool
        list<{int|uint|double|bool|duration|timestamp|string|bytes}>.{min|max}() $
        list<{int|uint|double|duration}>.sum() $; list<A>.{indexOf|lastIndexOf}(A) int

        string.charAt(int) string; string.{indexOf|lastIndexOf}({string|string, int}) int
        string.{lowerAscii|upperAscii|trim}() string; string.replace(string, {string|string, int}) string
        string.split({string|string, int}) list<string>; string.substring({int|int, int}) string
        list<string>.join({|string}) string
        string.find(string) string; string.findAll({string|string, int}) list<string>

        url(string) URL; isURL(string) bool; URL.getQuery() map<string,list<string>>
        URL.{getScheme|getHost|getHostname|getPort|getEscapedPath}() string

        quantity(string) Quantity; isQuantity(string) bool; sign(Quantity) int
        Quantity.{isGreaterThan|isLessThan}(Quantity) bool; Quantity.compareTo(Quantity) int
        Quantity.asApproximateFloat() double; Quantity.asInteger() int; Quantity.isInteger() bool
        Quantity.{add|sub}({Quantity|int}) Quantity

        Authorizer.path(string) PathCheck; Authorizer.group(string) GroupCheck
        Authorizer.serviceAccount(string, string) Authorizer; GroupCheck.resource(string) ResourceCheck
        ResourceCheck.{subresource|namespace|name}(string) ResourceCheck
        {PathCheck|ResourceCheck}.check(string) Decision
        Decision.{allowed|errored}() bool; Decision.{reason|error}() string",
    ),
    (Some(Feature::CelSets), "sets.{contains|equivalent|intersects}(list<A>, list<A>) bool"),
    (Some(Feature::CelStringFormat), "string.format(list<dyn>) string; strings.quote(string) string"),
    (
        Some(Feature::CelNetwork),
        "ip(string) IP; cidr(string) CIDR; {isIP|isCIDR|ip.isCanonical}(string) bool; string({IP|CIDR}) string
        IP.family() int; IP.{isUnspecified|isLoopback|isLinkLocalMulticast|isLinkLocalUnicast|isGlobalUnicast}() bool
        CIDR.containsIP({string|IP}) bool; CIDR.containsCIDR({string|CIDR}) bool
        CIDR.ip() IP; CIDR.prefixLength() int; CIDR.masked() CIDR",
    ),
    (
        Some(Feature::CelNamedFormats),
        "format.named(string) optional<Format>; Format.validate(string) optional<list<string>>
        format.{dns1123Label|dns1123Subdomain|dns1035Label}{|Prefix}() Format
        format.{qualifiedName|labelValue|uri|uuid|byte|date|datetime}() Format",
    ),
    (Some(Feature::CelTwoVariables), "cel.@mapInsert(map<A,B>, {A, B|map<A,B>}) map<A,B>"),
    (
        Some(Feature::CelFirstAndLast),
        "list<A>.{first|last}() optional<A>
        optional.unwrap(list<optional<A>>) list<A>; list<optional<A>>.unwrapOpt() list<A>",
    ),
    (
        Some(Feature::CelSemver),
        "semver({string|string, bool}) Semver; isSemver({string|string, bool}) bool; Semver.{major|minor|patch}() int
        Semver.{isGreaterThan|isLessThan}(Semver) bool; Semver.compareTo(Semver) int",
    ),
    (
        Some(Feature::CelListExtensions),
        "list<A>.slice(int, int) list<A>; list<A>.{reverse|distinct}() list<A>; lists.range(int) list<int>
        list<list<A>>.flatten() list<A>; list<dyn>.flatten(int) list<dyn>
        list<{int|uint|double|bool|duration|timestamp|string|bytes}>.sort() list<$>
        list<A>.@sortByAssociatedKeys(list<{int|uint|double|bool|duration|timestamp|string|bytes}>) list<A>",
    ),
];

pub(super) const SIMPLE_TYPES: [(&str, Type<'static>); 10] = [
    ("dyn", Type::Dyn),
    ("null_type", Type::Null),
    ("bool", Type::Bool),
    ("int", Type::Int),
    ("uint", Type::Uint),
    ("double", Type::Double),
    ("string", Type::String),
    ("bytes", Type::Bytes),
    ("duration", Type::Duration),
    ("timestamp", Type::Timestamp),
];

/// The names that stand for a type in a rule.
const TYPE_NAMES: [(&str, &str, Option<Feature>); 15] = [
    ("bool", "bool", None),
    ("bytes", "bytes", None),
    ("double", "double", None),
    ("int", "int", None),
    ("uint", "uint", None),
    ("string", "string", None),
    ("null_type", "null_type", None),
    ("list", "list<dyn>", None),
    ("map", "map<dyn,dyn>", None),
    ("type", "type<dyn>", None),
    ("google.protobuf.Duration", "duration", None),
    ("google.protobuf.Timestamp", "timestamp", None),
    ("optional_type", "optional<dyn>", Some(Feature::CelLibraryTypeNames)),
    ("net.IP", "IP", Some(Feature::CelLibraryTypeNames)),
    ("net.CIDR", "CIDR", Some(Feature::CelLibraryTypeNames)),
];

/// The parser's name for each operator, and how it is written.
const OPERATORS: [(&str, &str); 20] = [
    ("_&&_", "&&"),
    ("_||_", "||"),
    ("_==_", "=="),
    ("_!=_", "!="),
    ("!_", "!"),
    ("-_", "-"),
    ("_<_", "<"),
    ("_<=_", "<="),
    ("_>_", ">"),
    ("_>=_", ">="),
    ("_+_", "+"),
    ("_-_", "-"),
    ("_*_", "*"),
    ("_/_", "/"),
    ("_%_", "%"),
    ("@in", "in"),
    ("_?_:_", "?:"),
    ("_[_]", "[]"),
    ("_[?_]", "[?]"),
    ("_?._", ".?"),
];

/// One signature of a function.
#[derive(Debug)]
pub(in crate::server::cel) struct Overload {
    /// Whether the first parameter is the receiver.
    pub member: bool,
    pub parameters: Vec<Type<'static>>,
    pub result: Type<'static>,
    pub(super) is_generic: bool,
    /// As a person would write it.
    pub(super) text: &'static str,
    feature: Option<Feature>,
}

static EXPANDED: LazyLock<Vec<(Option<Feature>, String)>> = LazyLock::new(|| {
    let mut expanded = Vec::new();
    for (feature, signatures) in SIGNATURES {
        for pattern in signatures.split([';', '\n']).map(str::trim).filter(|pattern| !pattern.is_empty()) {
            expanded.extend(expand(pattern).into_iter().map(|signature| (*feature, signature)));
        }
    }
    expanded
});

static FUNCTIONS: LazyLock<HashMap<&str, Vec<Overload>>> = LazyLock::new(|| {
    let mut functions = HashMap::<_, Vec<_>>::new();
    for (feature, text) in EXPANDED.iter() {
        let (callee, rest) = text.split_once('(').expect("a signature has parameters");
        let (parameters, result) = rest.split_once(") ").expect("a signature has a result");
        let method = callee.split_once('.').filter(|(receiver, _)| !NAMESPACES.contains(receiver));
        let receiver = method.map(|(receiver, _)| receiver);
        let parameters = receiver.into_iter().chain(parameters.split(", ").filter(|name| !name.is_empty()));
        let (parameters, result): (Vec<_>, _) = (parameters.map(read_type).collect(), read_type(result));
        let is_generic = parameters.iter().chain([&result]).any(has_variable);
        let overload = Overload { member: method.is_some(), parameters, result, is_generic, text, feature: *feature };
        functions.entry(method.map_or(callee, |(_, name)| name)).or_default().push(overload);
    }
    functions
});

const NAMESPACES: [&str; 7] = ["optional", "sets", "strings", "ip", "format", "lists", "cel"];

fn expand(pattern: &str) -> Vec<String> {
    let Some((before, (choices, after))) = pattern.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
    else {
        return vec![pattern.to_owned()];
    };
    // The bars of `_||_` separate nothing.
    let choices = choices.replace("_||_", "\0");
    let choices = choices.split('|').map(|choice| choice.replace('\0', "_||_"));
    choices.flat_map(|choice| expand(&format!("{before}{choice}{}", after.replace('$', &choice)))).collect()
}

fn read_type(text: &'static str) -> Type<'static> {
    match text.strip_suffix('>').and_then(|open| open.split_once('<')) {
        Some(("list", element)) => Type::list(read_type(element)),
        Some(("optional", value)) => Type::optional(read_type(value)),
        Some(("type", inner)) => Type::Meta(Arc::new(read_type(inner))),
        Some((_, pair)) => {
            let (key, value) = pair.split_once(',').expect("a map has two parameters");
            Type::map(read_type(key), read_type(value))
        }
        None if text == "A" => Type::Variable(0),
        None if text == "B" => Type::Variable(1),
        None => {
            SIMPLE_TYPES.into_iter().find(|(name, _)| *name == text).map_or(Type::Named(text), |(_, simple)| simple)
        }
    }
}

fn has_variable(within: &Type) -> bool {
    matches!(within, Type::Variable(_)) || within.parameters().any(has_variable)
}

fn is_available(feature: Option<Feature>, version: KubeVersion) -> bool {
    feature.is_none_or(|feature| feature.is_in(version))
}

/// The signatures of `function` on a server of that version.
pub(super) fn overloads(function: &str, version: KubeVersion) -> impl Iterator<Item = &'static Overload> {
    FUNCTIONS.get(function).into_iter().flatten().filter(move |overload| is_available(overload.feature, version))
}

/// The functions that a rule can call by name, in order.
pub(super) fn functions(version: KubeVersion) -> Vec<&'static str> {
    let is_callable = |name: &&str| !name.contains(['@', '_']) && overloads(name, version).next().is_some();
    let mut names: Vec<_> = FUNCTIONS.keys().copied().filter(is_callable).collect();
    names.sort_unstable();
    names
}

/// `namespace.name`, if that is a function rather than a call on a variable.
pub(in crate::server::cel) fn qualified(namespace: &str, name: &str, version: KubeVersion) -> Option<&'static str> {
    if !NAMESPACES.contains(&namespace) {
        return None;
    }
    let (qualified, _) = FUNCTIONS.get_key_value(&*format!("{namespace}.{name}"))?;
    overloads(qualified, version).next().map(|_| *qualified)
}

pub(super) fn is_namespace(name: &str) -> bool {
    NAMESPACES.contains(&name)
}

/// The parser's name for an operator and the way it is written; `None` for a function.
pub(in crate::server::cel) fn operator(name: &str) -> Option<(&'static str, &'static str)> {
    OPERATORS.into_iter().find(|(known, _)| *known == name)
}

/// Whether some type's dotted name starts with this word.
pub(in crate::server::cel) fn is_package(word: &str) -> bool {
    matches!(word, "google" | "net")
}

/// Whether `name` is a type's name on some server.
pub(in crate::server::cel) fn is_ident(name: &str) -> bool {
    TYPE_NAMES.iter().any(|(known, ..)| *known == name)
}

/// The type that `name` stands for.
pub(super) fn named_type(name: &str, version: KubeVersion) -> Option<Type<'static>> {
    let known = TYPE_NAMES.iter().find(|(known, _, feature)| *known == name && is_available(*feature, version));
    known.map(|(_, spelling, _)| read_type(spelling))
}
