//! Tells a template from YAML that is merely broken.

/// What opens an action in the templates of Helm and Jinja.
const OPENERS: [&str; 2] = ["{{", "{%"];

/// How many lines after an action the parser may stop on account of it.
const REACH: usize = 3;

/// The action that made reading stop at the byte `stopped`, if one did.
///
/// That is an action where YAML expects a key or a value, shortly before the place. Or it is one that starts a line at
/// the margin, where no text of a manifest stands. Braces elsewhere may be a description's own.
pub fn action_near(text: &str, stopped: usize) -> Option<usize> {
    let stopped = text.floor_char_boundary(stopped);
    let end = text[stopped..].find('\n').map_or(text.len(), |length| stopped + length);
    let start = text[..end].rmatch_indices('\n').nth(REACH).map_or(0, |(offset, _)| offset);
    let actions = || OPENERS.into_iter().flat_map(|opener| text.match_indices(opener)).map(|(offset, _)| offset);
    let stands_for_node = |offset: &usize| {
        let before = text[..*offset].trim_end_matches([' ', '\t']);
        before.is_empty() || before.ends_with(['\n', ':', '-'])
    };
    let is_at_margin = |offset: &usize| *offset == 0 || text[..*offset].ends_with('\n');
    let near = actions().filter(|offset| (start..end).contains(offset)).filter(stands_for_node).min();
    near.or_else(|| actions().filter(is_at_margin).min())
}
