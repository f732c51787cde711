//! The characters that a schema must not hold.

/// Whether `character` makes the server fail to encode `/openapi/v2`, for the whole cluster.
pub fn is_harmful(character: char) -> bool {
    matches!(character, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}')
}
