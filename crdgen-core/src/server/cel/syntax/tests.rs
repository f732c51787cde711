//! What this module assumes of the `cel` crate's parser, which that crate does not promise. If one of these fails after
//! an upgrade, the code that its comment names has to follow.

use cel::IdedExpr;
use cel::common::ast::Expr as Parsed;

use super::*;

fn parsed(text: &str) -> IdedExpr {
    PrattParser::new().enable_optional_syntax(true).parse(text).unwrap()
}

fn refusal(text: &str) -> Error {
    parse(text, KubeVersion::default()).unwrap_err()
}

/// `lower::older_than` finds a macro's arguments by their numbers.
#[test]
fn the_nodes_of_an_expansion_are_numbered_after_the_arguments() {
    for (text, written) in [
        ("l.all(x, a)", "l a"),
        ("l.exists(x, a)", "l a"),
        ("l.exists_one(x, a)", "l a"),
        ("l.filter(x, a)", "l a"),
        ("l.map(x, a)", "l a"),
        ("l.map(x, a, b)", "l a b"),
    ] {
        assert!(matches!(parsed(text).expr, Parsed::Comprehension(_)), "{text}");
        let tree = parse(text, KubeVersion::default()).unwrap();
        let names = tree.nodes.iter().filter(|node| node.written).map(|node| match &node.kind {
            ExprKind::Ident(name) if text[node.at..].starts_with(&**name) => &**name,
            other => panic!("{text} has {other:?} at {}", node.at),
        });
        assert_eq!(names.collect::<Vec<_>>().join(" "), written, "{text}");
    }
}

/// `macros::exists` lists the macros that the crate leaves as calls.
#[test]
fn the_crate_expands_no_other_macro() {
    for text in ["o.optMap(x, x)", "o.optFlatMap(x, x)", "l.sortBy(x, x)", "l.all(i, x, x)", "l.transformList(i, x, x)"]
    {
        assert!(matches!(parsed(text).expr, Parsed::Call(_)), "{text}");
    }
}

/// `library::OPERATORS` has the crate's name for each operator.
#[test]
fn operators_have_the_names_that_the_library_knows() {
    let binary =
        ["&&", "||", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "in"].map(|sign| format!("a {sign} b"));
    for text in binary.iter().map(String::as_str).chain(["!a", "-a", "a ? b : c", "a[b]", "a[?b]", "a.?b"]) {
        let Parsed::Call(call) = parsed(text).expr else { panic!("{text} is no call") };
        assert!(crate::server::cel::types::library::operator(&call.func_name).is_some(), "{text}");
    }
}

/// `tokens::explain` turns a line and a column into an offset.
#[test]
fn positions_count_lines_and_bytes_from_one() {
    let text = "'é' == a &&\n  'éé' b";
    assert_eq!(refusal(text).at, text.len() - 1);
}

/// `tokens::explain` has nothing but the wording to tell these errors apart by.
#[test]
fn errors_are_worded_as_expected() {
    assert_eq!(refusal("a b").message, "unexpected `b`");
    assert_eq!(refusal("a + )").message, "unexpected `)`");
    for (text, help) in [(r"'\d'", "double each backslash"), ("has(a)", "`has` takes a field"), ("a.`b-c`", "__dash__")]
    {
        assert!(refusal(text).help.is_some_and(|given| given.contains(help)), "{text}");
    }
}

/// `tokens::read` and `tokens::without_lone_commas` make up for these.
#[test]
fn the_crate_differs_from_the_server_in_three_spellings() {
    let reads = |text| PrattParser::new().parse(text).is_ok();
    assert!(reads("rb'a'") && reads("0X1") && !reads("[,]"));
}
