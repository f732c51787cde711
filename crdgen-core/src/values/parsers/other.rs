//! UUIDs, base64, versions and sizes.

use super::Parser;

pub fn parsers() -> Vec<Parser> {
    [vec![uuid()], base64(), semver(), byte_sizes()].into_iter().flatten().collect()
}

fn uuid() -> Parser {
    let x = "[0-9A-Fa-f]";
    let hyphenated = format!("{x}{{8}}(-{x}{{4}}){{3}}-{x}{{12}}");
    let pattern = format!(r"((urn:uuid:)?{hyphenated}|\{{{hyphenated}\}}|{x}{{32}})");
    let reads = ["67e55044-10b1-426f-9247-bb680e5fe0c8", "67e5504410b1426f9247bb680e5fe0c8"];
    Parser::new(&["a formatted UUID string", "a UUID string"], &pattern, &reads, &["67e55044", "not-a-uuid"])
        .replacing("uuid")
        .briefly(r"(?i)^(urn:uuid:|\{)?[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}\}?$")
}

/// The last character of a short group has no bits left over.
fn base64() -> Vec<Parser> {
    let parser = |symbol: &str, padding: [&str; 2], reads: &[&'static str], refuses: &[&'static str]| {
        let [two, one] = padding;
        let pattern = format!("({symbol}{{4}})*({symbol}[AQgw]{two}|{symbol}{{2}}[AEIMQUYcgkosw048]{one})?");
        let expects = &["a base64 encoded string", "a base64-encoded string"];
        Parser {
            reads_words: true,
            ..Parser::new(expects, &pattern, reads, &[refuses, &["a", "a b=", "...."]].concat())
        }
    };
    let (standard, url_safe) = ("[A-Za-z0-9+/]", "[A-Za-z0-9_-]");
    vec![
        parser(standard, ["==", "="], &["+/+/", "AA=="], &["-_-_", "AA"]),
        parser(standard, ["={0,2}", "=?"], &["+/+/", "AA==", "AA"], &["-_-_"]),
        parser(url_safe, ["={0,2}", "=?"], &["-_-_", "AA==", "AA"], &["+/+/"]),
    ]
}

fn semver() -> Vec<Parser> {
    let (number, any) = ("(0|[1-9][0-9]*)", "[*xX]");
    let identifiers = r"[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)*";
    let suffix = format!(r"(-{identifiers})?(\+{identifiers})?");
    let version = format!(r"{number}(\.{number}){{2}}{suffix}");
    let comparator = format!(r"([=~^]|[<>]=?)? *{number}(\.({any}|{number})(\.({any}|{number}{suffix}))?)? *");
    let requirement = format!(" *({any} *|{comparator}(, *{comparator})*)");
    vec![
        Parser::new(&["semver version"], &version, &["1.2.3", "1.2.3-rc.1+a"], &["1.2", "v1.2.3", "^1.2.3"])
            .briefly(r"^\d+\.\d+\.\d+([-+][\w.+-]+)?$"),
        Parser::new(&["semver version"], &requirement, &["1.2.3", ">=1.2, <2", "*"], &["v1", "1 || 2", ">=1 <2"]),
    ]
}

/// bytesize's `ByteSize`, whose later versions read a fraction without a unit, and spaces around it all.
fn byte_sizes() -> Vec<Parser> {
    let expects = &["an integer or string", "a non-negative integer or a byte size string"];
    let (number, unit) = (r"([0-9]+\.?[0-9]*|\.[0-9]+)", "([KMGTPEkmgtpe][Ii]?[Bb]?|[Bb])");
    let reads = ["1", "1.5 GiB", "2kb", "3Mi"];
    let refuses = ["-1 KiB", "1 byte", "1 Kbit", "1e3", "1 ZB", "10%"];
    let (earlier, later) = (format!(r"(\+?[0-9]+|{number}\s*{unit})"), format!(r"\s*(\+[0-9]+|{number}\s*{unit}?)\s*"));
    vec![
        Parser::new(expects, &earlier, &reads, &[&refuses[..], &["1.5", " 1"]].concat()),
        Parser::new(expects, &later, &reads, &refuses),
    ]
}
