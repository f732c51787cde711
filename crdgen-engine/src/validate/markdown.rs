//! The fenced YAML of a Markdown file.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

/// The languages of the blocks that may hold a resource. Many authors name none.
const LANGUAGES: [&str; 4] = ["yaml", "yml", "json", ""];

/// The text of one fenced block, without the indentation or `>` of the list or quote that it is in.
#[derive(Debug, Default)]
pub struct Block {
    pub text: String,
    /// Where each run of the text starts, in `text` and in the file.
    starts: Vec<(usize, usize)>,
}

impl Block {
    /// Where these bytes of the text are in the file.
    pub fn in_file(&self, span: Range<usize>) -> Range<usize> {
        let place = |offset: usize| {
            let run = self.starts.partition_point(|(start, _)| *start <= offset).saturating_sub(1);
            self.starts.get(run).map_or(0, |(start, in_file)| in_file + (offset - start))
        };
        place(span.start)..place(span.end.max(span.start + 1) - 1) + 1
    }
}

/// The blocks of `markdown` that may hold resources.
pub fn blocks(markdown: &str) -> Vec<Block> {
    let (mut blocks, mut open): (Vec<Block>, Option<Block>) = (Vec::new(), None);
    for (event, span) in Parser::new(markdown).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) if is_data(&info) => {
                open = Some(Block::default());
            }
            (Event::Text(run), Some(block)) => {
                block.starts.push((block.text.len(), span.start));
                block.text.push_str(&run);
            }
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

/// The language is the first word, as in `yaml title="a"`, `yaml,ignore` and `{.yaml}`.
fn is_data(info: &str) -> bool {
    let language = info.trim_start_matches(['{', '.', ' ']).split(|c: char| !c.is_alphanumeric()).next();
    LANGUAGES.iter().any(|known| language.unwrap_or_default().eq_ignore_ascii_case(known))
}

/// Whether the author has left something out of `text`, and put dots in its place: alone, in a comment or as a value.
pub fn is_abridged(text: &str) -> bool {
    text.lines().any(|line| {
        let last_part = line.rsplit(['#', ':']).next().unwrap_or(line);
        let words = last_part.trim_matches(|c: char| c.is_whitespace() || "-[]{}()<>,".contains(c));
        let is_comment = line.trim_start().starts_with('#');
        ["...", "…"].iter().any(|dots| words == *dots || (is_comment && words.starts_with(dots)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_in_a_list_or_a_quote_knows_its_place_in_the_file() {
        let markdown = "1. a\r\n\r\n   ```yaml\r\n   a:\r\n     b: 1\r\n   ```\r\n\n> ~~~YML x\n> c:\n>   b: 2\n> ~~~\n\n```sh\nb: 3\n```";
        let blocks = blocks(markdown);
        assert_eq!(Vec::from_iter(blocks.iter().map(|block| &block.text)), ["a:\n  b: 1\n", "c:\n  b: 2\n"]);
        for (block, expected) in blocks.iter().zip(["b: 1", "b: 2"]) {
            let start = block.text.find('b').unwrap();
            assert_eq!(&markdown[block.in_file(start..start + 4)], expected);
        }
    }

    #[test]
    fn dots_abridge_only_where_they_stand_for_something() {
        for text in ["  ...", "# ...", "spec: {...}", "a: 1 # …", "- ...", "  # ... other fields", "[...]"] {
            assert!(is_abridged(text), "{text}");
        }
        for text in ["message: wait...", "# Wait for it...", "path: ../..", "a: 1"] {
            assert!(!is_abridged(text), "{text}");
        }
    }
}
