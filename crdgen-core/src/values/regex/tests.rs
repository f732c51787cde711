use super::*;

fn fault(pattern: &str) -> Option<Fault> {
    check(pattern, KubeVersion::default()).err().map(|error| error.fault)
}

#[test]
fn refuses_what_go_refuses() {
    for (expected, patterns) in [
        (Fault::UnclosedGroup, &["(a", "(?i:a"][..]),
        (Fault::UnopenedGroup, &["a)"]),
        (Fault::UnclosedClass, &["[a", "[]", "[^]", "[a-"]),
        (Fault::Range, &["[z-a]", "[a--b]"]),
        (Fault::ClassName, &[r"\p{Script=Greek}", r"\p", r"\p{L", "[[:letter:]]", r"\p{Old_Italic}"]),
        (
            Fault::Escape,
            &[r"\1", r"\8", r"\u0020", r"\Z", r"\C", "\\", r"\x{110000}", r"\xg", r"[a-\d]", r"[\b]", r"\é"],
        ),
        (Fault::GroupSyntax, &["(?=a)", "(?<!a)", "(?>a)", "(?x)", "(?i-)", "(?", "(?P=a)"]),
        (Fault::GroupName, &["(?P<>a)", "(?P<a.b>a)", "(?P<a"]),
        (Fault::NothingToRepeat, &["*", "(+)", "a|{2}", "(?i)*"]),
        (Fault::DoubleRepeat, &["a**", "a++", "a{2}{3}", "a???"]),
        (Fault::RepeatCount, &["a{1001}", "a{2,1}", "(a{100}){11}", "a{99999999999}"]),
    ] {
        patterns.iter().for_each(|pattern| assert_eq!(fault(pattern), Some(expected), "{pattern}"));
    }
}

#[test]
fn matches_as_go_matches() {
    for (pattern, matching, other) in [
        (r"^[\w-.]+$", "a-b.c", "é"),
        (r"^\Q*.\E+$", "*..", "*a"),
        ("^a{,2}{$", "a{,2}{", "aa{"),
        ("^a{01}$", "a{01}", "a"),
        ("^[[a]&&~]$", "[&&~]", "a"),
        ("^[]a-]$", "]", "b"),
        ("^a(?i)b|c", "C", "Ab"),
        ("^(?i:a)b", "Ab", "AB"),
        ("^ab+(?i)?$", "a", "aB"),
        (r"^\101\x42\x{43}\0$", "ABC\0", "ABC"),
        (r"^\pL{1,1000}$", "Ωé", "Ω1"),
        (r"(?i)^[^\p{Ll}]$", "1", "Ω"),
        (r"^\P{^Greek}$", "Ω", "a"),
        (r"[\x{D800}-\x{E000}]|\x{D900}|\p{Cs}", "\u{E000}", "a"),
        (r"\bé|a\Bb", "ab", " é"),
        ("a$", "a", "a\n"),
        ("(?ms)^a.$", "b\na\n\n", "ba"),
    ] {
        assert_eq!(fault(pattern), None, "{pattern}");
        assert_eq!((is_match(pattern, matching), is_match(pattern, other)), (Some(true), Some(false)), "{pattern}");
    }
}

#[test]
fn names_the_first_version_that_reads_newer_syntax() {
    for (pattern, feature) in
        [("(?<a>b)", Feature::RegexShortGroupNames), (r"\p{greek}", Feature::RegexLooseClassNames)]
    {
        assert_eq!(check(pattern, feature.since()), Ok(()));
        assert_eq!(check(pattern, KubeVersion(feature.since().0 - 1)).unwrap_err().fault, Fault::TooNew(feature));
    }
}

#[test]
fn depth_and_size_end_where_go_ends_them() {
    let nested = |open: &str, close: &str, depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
    assert_eq!(fault(&nested("(", ")", 999)), None);
    assert_eq!(fault(&nested("(", ")", 1000)), Some(Fault::TooDeep));
    assert_eq!(is_match(&nested("(?:b", ")?", 490), "b"), Some(true));
    assert_eq!(is_match(&nested("(?:", ")", 20_000), "b"), Some(false));
    assert_eq!(fault(&"a{1000}".repeat(3355)), None);
    assert_eq!(fault(&"a{1000}".repeat(3356)), Some(Fault::TooLarge));
    assert_eq!(fault(&"[[:".repeat(200_000)), Some(Fault::UnclosedClass));
}

#[test]
fn every_class_name_can_be_matched_with() {
    for name in [unicode::CATEGORIES, unicode::CATEGORY_ALIASES, unicode::SCRIPTS].join(" ").split(' ') {
        assert!(is_match(&format!(r"\p{{{name}}}"), "a").is_some(), "{name}");
    }
}

#[test]
fn whatever_passes_the_check_compiles() {
    let pieces: Vec<&str> =
        r"a é ( ) (?: (?i) (?U) (?P<n> [ [^ ] - | * + ? {2} { , } ^ $ . \ \d \W \pL \Q \E \b \x41 && ~~ [:alpha:] :]"
            .split(' ')
            .collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let pattern: String = (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        match check(&pattern, KubeVersion::default()) {
            Ok(()) => assert!(is_match(&pattern, "aé").is_some(), "{pattern}"),
            Err(error) => assert!(pattern.get(error.span).is_some(), "{pattern}"),
        }
    }
}

#[test]
fn counts_hold_at_every_length() {
    for length in 0..300 {
        let text = "a".repeat(length);
        assert_eq!(is_match("^a{15,130}$", &text), Some((15..=130).contains(&length)), "{length}");
        assert_eq!(is_match("^(a?){200}$", &text), Some(length <= 200), "{length}");
    }
}
