//! Numbers and booleans written as text, as their `FromStr` reads them.

use super::{Parser, any_case};

/// The largest value of each integer type, and the next.
const UNSIGNED: [(&str, &str); 5] = [
    ("255", "256"),
    ("65535", "65536"),
    ("4294967295", "4294967296"),
    ("18446744073709551615", "18446744073709551616"),
    ("340282366920938463463374607431768211455", "340282366920938463463374607431768211456"),
];
const SIGNED: [(&str, &str); 5] = [
    ("127", "128"),
    ("32767", "32768"),
    ("2147483647", "2147483648"),
    ("9223372036854775807", "9223372036854775808"),
    ("170141183460469231731687303715884105727", "170141183460469231731687303715884105728"),
];

/// What parsers of sizes, ranges and the like read beyond plain numbers.
const NOT_PLAIN: [&str; 9] = ["1k", "1Ki", "1s", "1%", "0x1", "1_0", "1,2", "1-2", " 1"];

pub fn parsers() -> Vec<Parser> {
    let plain = |pattern: &str, reads: &[&'static str], refuses: &[&'static str]| {
        Parser::new(&[], pattern, reads, &[refuses, &NOT_PLAIN].concat())
    };
    let mut parsers = Vec::new();
    for (max, next) in UNSIGNED {
        parsers
            .push(plain(&format!(r"\+?{}", up_to(max)), &["1", "+01", max], &[next, "-1", "1.5"]).briefly(r"^\+?\d+$"));
    }
    for (max, next) in SIGNED {
        parsers.push(
            plain(&format!("([+-]?{}|-0*{next})", up_to(max)), &["1", "-01", max], &[next, "1.5"])
                .briefly(r"^[+-]?\d+$"),
        );
    }
    let words = format!("{}({})?|{}", any_case("inf"), any_case("inity"), any_case("nan"));
    let float = format!(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)([Ee][+-]?[0-9]+)?|{words})");
    parsers.push(plain(&float, &["1", "-.5e3", "inf", "NaN"], &["1/2"]));
    parsers.push(plain("(true|false)", &["true", "false"], &["True", "yes", "on", "1"]));
    parsers
}

/// A pattern for the whole numbers from 0 to `max`, which has several digits.
pub fn up_to(max: &str) -> String {
    let any_digits = |count: usize| match count {
        0 => String::new(),
        1 => "[0-9]".to_owned(),
        _ => format!("[0-9]{{{count}}}"),
    };
    let mut ways = vec![format!("[0-9]{{1,{}}}", max.len() - 1)];
    for (position, digit) in max.bytes().enumerate() {
        let rest = max.len() - 1 - position;
        let lowest = if position == 0 { b'1' } else { b'0' };
        let highest = if rest == 0 { digit } else { digit - 1 };
        let (before, after) = (&max[..position], any_digits(rest));
        if lowest == highest {
            ways.push(format!("{before}{}{after}", char::from(lowest)));
        } else if lowest < highest {
            ways.push(format!("{before}[{}-{}]{after}", char::from(lowest), char::from(highest)));
        }
    }
    format!("0*({})", ways.join("|"))
}
