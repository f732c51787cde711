//! Reads the user's source for the one thing that a derive cannot see: the `cfg` attributes around its type.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use cargo_metadata::Target;
use crdgen_core::assemble::Export;
use proc_macro2::{Delimiter, LineColumn, TokenStream, TokenTree};

use super::Gate;

/// An item, field or variant as tokens: the attributes before it, and everything up to its `;`, `,` or closing brace.
///
/// Tokens, unlike a syntax tree, look the same inside a function or a macro call such as `cfg_if!`.
pub struct Piece {
    /// What is in the brackets of each attribute. Inner attributes of its body count as its own.
    pub attributes: Vec<TokenStream>,
    pub tokens: Vec<TokenTree>,
    pub start: LineColumn,
    end: LineColumn,
}

impl Piece {
    /// The name after the keyword, if this is such an item: `mod NAME`, `struct NAME`.
    pub fn declares(&self, keyword: &str) -> Option<String> {
        self.tokens.windows(2).find_map(|pair| match pair {
            [TokenTree::Ident(word), TokenTree::Ident(name)] if word == keyword => {
                Some(name.to_string().trim_start_matches("r#").to_owned())
            }
            _ => None,
        })
    }

    /// The pieces inside its brackets of any kind.
    pub fn inside(&self) -> Vec<Piece> {
        let groups =
            self.tokens.iter().filter_map(|token| if let TokenTree::Group(it) = token { Some(it) } else { None });
        groups.flat_map(|group| pieces(group.stream())).collect()
    }

    /// Adds the conditions on which this piece, or its `SafeCrd` derive, exists.
    pub fn add_conditions(&self, gate: &mut Gate) {
        for attribute in &self.attributes {
            match &attribute.clone().into_iter().collect::<Vec<TokenTree>>()[..] {
                [TokenTree::Ident(name), TokenTree::Group(inner)] if name == "cfg" => {
                    gate.require(&inner.stream().to_string());
                }
                [TokenTree::Ident(name), TokenTree::Group(inner)]
                    if name == "cfg_attr" && inner.to_string().contains("SafeCrd") =>
                {
                    let condition = inner.stream().into_iter().take_while(|token| !is_punct(token, ','));
                    gate.require(&condition.collect::<TokenStream>().to_string());
                }
                [.., TokenTree::Ident(name)] if name == "test" => gate.require("test"),
                _ => {}
            }
        }
    }

    fn path_attribute(&self) -> Option<String> {
        let value = |text: String| Some(text.strip_prefix("path = \"")?.strip_suffix('"')?.to_owned());
        self.attributes.iter().find_map(|attribute| value(attribute.to_string()))
    }
}

fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// Splits `stream`. An inner attribute applies to every piece after it.
fn pieces(stream: TokenStream) -> Vec<Piece> {
    let (mut found, mut inner, mut attributes, mut tokens) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut start, mut angles) = (None, 0_u32);
    let mut stream = stream.into_iter().peekable();
    while let Some(token) = stream.next() {
        let first = *start.get_or_insert(token.span().start());
        if is_punct(&token, '#') {
            let owner = if stream.next_if(|next| is_punct(next, '!')).is_some() { &mut inner } else { &mut attributes };
            if let Some(TokenTree::Group(attribute)) = stream.next_if(|next| matches!(next, TokenTree::Group(_))) {
                owner.push(attribute.stream());
            }
            continue;
        }
        angles = (angles + u32::from(is_punct(&token, '<'))).saturating_sub(u32::from(is_punct(&token, '>')));
        let is_last = is_punct(&token, ';')
            || (is_punct(&token, ',') && angles == 0)
            || matches!(&token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
            || stream.peek().is_none();
        let end = token.span().end();
        tokens.push(token);
        if is_last {
            let attributes = [inner.clone(), std::mem::take(&mut attributes)].concat();
            found.push(Piece { attributes, tokens: std::mem::take(&mut tokens), start: first, end });
            (start, angles) = (None, 0);
        }
    }
    found
}

/// The source files of a workspace, each read once.
pub struct Sources {
    root: PathBuf,
    files: HashMap<PathBuf, Rc<Vec<Piece>>>,
}

impl Sources {
    /// `root` is the workspace's, where the compiler's paths start.
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), files: HashMap::new() }
    }

    /// The top-level pieces of a file. One that cannot be read has none, and so gates nothing.
    pub fn file(&mut self, path: &Path) -> Rc<Vec<Piece>> {
        let read = || Some(pieces(fs::read_to_string(path).ok()?.parse().ok()?));
        self.files.entry(path.to_owned()).or_insert_with(|| Rc::new(read().unwrap_or_default())).clone()
    }

    /// The conditions on the type of `export`: its target's, its modules' and its own.
    pub fn gate(&mut self, target: &Target, export: &Export) -> Gate {
        let (file, root_file) = (self.root.join(&export.file), target.src_path.as_std_path());
        let modules: Vec<&str> = export.module.split("::").skip(1).map(|name| name.trim_start_matches("r#")).collect();
        let mut gate =
            self.module_in_file(root_file, &root_file.with_file_name(""), &modules, &file).unwrap_or_default();
        target.required_features.iter().for_each(|feature| gate.require_feature(feature));

        let place = LineColumn { line: export.line as usize, column: (export.column as usize).saturating_sub(1) };
        add_enclosing(&self.file(&file), place, &mut gate);
        gate
    }

    /// The conditions on the way from `file`, whose modules are in `folder`, down `modules` to the file `goal`.
    fn module_in_file(&mut self, file: &Path, folder: &Path, modules: &[&str], goal: &Path) -> Option<Gate> {
        if file.canonicalize().ok()? == goal.canonicalize().ok()? {
            return Some(Gate::default());
        }
        let pieces = self.file(file);
        self.module_in(&pieces, &file.with_file_name(""), folder, modules, goal)
    }

    /// As [`Self::module_in_file`], among `pieces`. A `#[path]` there starts at `here`.
    fn module_in(
        &mut self,
        pieces: &[Piece],
        here: &Path,
        folder: &Path,
        modules: &[&str],
        goal: &Path,
    ) -> Option<Gate> {
        pieces.iter().find_map(|piece| {
            let is_macro_call = piece.tokens.iter().any(|token| is_punct(token, '!'));
            let mut gate = match (piece.declares("mod"), modules) {
                (Some(name), [wanted, rest @ ..]) if name == *wanted => {
                    self.enter(piece, &name, here, folder, rest, goal)
                }
                (None, []) if piece.tokens.first().is_some_and(|it| it.to_string() == "include") => {
                    Some(Gate::default())
                }
                (None, [_, ..]) if is_macro_call || piece.tokens.first().is_some_and(|it| it.to_string() == "if") => {
                    self.module_in(&piece.inside(), here, folder, modules, goal)
                }
                _ => None,
            }?;
            piece.add_conditions(&mut gate);
            Some(gate)
        })
    }

    fn enter(
        &mut self,
        module: &Piece,
        name: &str,
        here: &Path,
        folder: &Path,
        rest: &[&str],
        goal: &Path,
    ) -> Option<Gate> {
        let path = module.path_attribute().map(|path| here.join(path));
        let inner = folder.join(name);
        match (module.tokens.last().is_some_and(|last| is_punct(last, ';')), path) {
            (false, path) => {
                let inner = path.unwrap_or(inner);
                self.module_in(&module.inside(), &inner, &inner, rest, goal)
            }
            (true, Some(file)) => self.module_in_file(&file, &file.with_file_name(""), rest, goal),
            (true, None) => [folder.join(format!("{name}.rs")), inner.join("mod.rs")]
                .iter()
                .find_map(|file| self.module_in_file(file, &inner, rest, goal)),
        }
    }
}

/// Adds the conditions of every piece that `place` is in.
fn add_enclosing(pieces: &[Piece], place: LineColumn, gate: &mut Gate) {
    if let Some(piece) = pieces.iter().find(|piece| (piece.start..piece.end).contains(&place)) {
        piece.add_conditions(gate);
        add_enclosing(&piece.inside(), place, gate);
    }
}
