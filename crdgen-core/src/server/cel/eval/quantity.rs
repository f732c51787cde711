//! Kubernetes quantities, such as `500m` and `1Gi`.

use std::cmp::Ordering;

const NANOS: i128 = 1_000_000_000;

#[derive(Debug, Clone, Copy)]
pub(in crate::server::cel) struct Quantity {
    nanos: i128,
    /// Whether the server holds it as a whole number. That follows the spelling: `1000m` and `1.0` are not integers.
    is_whole: bool,
    /// The server cannot have the result of `add` or `sub` on the right of `==`.
    pub is_sum: bool,
}

impl Quantity {
    /// `None` if `text` is no quantity, and `Some(None)` if it is one that is too large to hold here.
    pub fn parse(text: &str) -> Option<Option<Self>> {
        let split_digits = |text| str::split_at(text, text.bytes().take_while(u8::is_ascii_digit).count());
        let (whole, rest) = split_digits(text.strip_prefix(['-', '+']).unwrap_or(text));
        let (fraction, suffix) = rest.strip_prefix('.').map_or(("", rest), split_digits);
        let binary =
            ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].iter().position(|known| *known == suffix).map(|n| 10 * (n + 1));
        let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].iter().position(|known| *known == suffix);
        let exponent = match (decimal, binary) {
            _ if text.is_empty() => return None,
            (Some(position), _) => 3 * position as i64 - 9,
            (_, Some(_)) => 0,
            _ => i64::from(suffix.strip_prefix(['e', 'E'])?.parse::<i64>().ok()? as i32),
        };
        let scale = exponent - fraction.len() as i64;
        let width = whole.trim_start_matches('0').len().max(1) + fraction.len();
        let is_small =
            scale >= -9 && binary.map_or(width <= 18, |bits| fraction.is_empty() && width + bits * 3 / 10 <= 14);
        if !is_small && whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let nanos = || {
            let digits: u128 = format!("0{whole}{fraction}").parse().ok()?;
            let digits = digits.checked_mul(1 << binary.unwrap_or(0))?;
            let power = 10_u128.checked_pow(u32::try_from((scale + 9).unsigned_abs()).ok()?);
            let nanos =
                if scale >= -9 { digits.checked_mul(power?)? } else { digits.div_ceil(power.unwrap_or(u128::MAX)) };
            let nanos = i128::try_from(nanos).ok()?.min(binary.map_or(i128::MAX, |_| i128::from(i64::MAX) * NANOS));
            Some(if text.starts_with('-') { -nanos } else { nanos })
        };
        Some(nanos().map(|nanos| Self { nanos, is_whole: is_small && scale >= 0, is_sum: false }))
    }

    pub fn as_integer(self) -> Option<i64> {
        i64::try_from(self.nanos / NANOS).ok().filter(|_| self.is_whole)
    }

    pub fn as_float(self) -> f64 {
        self.nanos as f64 / NANOS as f64
    }

    pub fn negated(self) -> Self {
        Self { nanos: self.nanos.saturating_neg(), ..self }
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let is_whole = match (self.nanos, other.nanos) {
            (_, 0) => self.is_whole,
            (0, _) => other.is_whole,
            _ => self.is_whole && other.is_whole,
        };
        Some(Self { nanos: self.nanos.checked_add(other.nanos)?, is_whole, is_sum: true })
    }

    pub fn compare(self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

impl From<i64> for Quantity {
    fn from(number: i64) -> Self {
        Self { nanos: i128::from(number) * NANOS, is_whole: true, is_sum: false }
    }
}
