//! The comment at the top of each file of a package.
//!
//! It names the file's kind of package and its own path, so that a writer can tell its stale files from the user's,
//! copies included. Users have committed files with this wording, so it cannot change.

use super::{File, PackageKind};

/// How far into a file its mark may be. A licence may be above it.
pub const MARKED_BYTES: usize = 16 << 10;

const OPENING: &str = "Written by `cargo crdgen package` as ";

/// Whether `contents` has the mark of some file of some package.
pub fn has_any_mark(contents: &[u8]) -> bool {
    starts_with_mention(contents, OPENING)
}

fn starts_with_mention(contents: &[u8], text: &str) -> bool {
    contents[..contents.len().min(MARKED_BYTES)].windows(text.len()).any(|window| window == text.as_bytes())
}

impl PackageKind {
    /// Whether `contents`, found at `path` in an output folder, is a file of this kind of package.
    pub fn wrote(self, path: &str, contents: &[u8]) -> bool {
        starts_with_mention(contents, &self.mark(path))
    }

    pub(super) fn mark(self, path: &str) -> String {
        format!("{OPENING}{path} of a {self} package. Do not edit.")
    }
}

/// Puts the user's header and the mark above the body of each file of one package.
#[derive(Clone, Copy)]
pub(super) struct Marker<'a> {
    pub kind: PackageKind,
    /// The `header` setting, as lines that start with `#`.
    pub header: &'a str,
}

impl Marker<'_> {
    /// A file in a language whose comments start with `#`.
    pub fn commented(self, path: impl Into<String>, body: &str) -> File {
        self.file(path.into(), body, |line| format!("# {line}"))
    }

    /// A Helm template, which is rendered before its comments are comments.
    pub fn template(self, path: String, body: &str) -> File {
        self.file(path, body, |line| format!("# {}", line.replace("{{", r#"{{ "{{" }}"#)))
    }

    /// A Markdown page.
    pub fn markdown(self, path: String, body: &str) -> File {
        self.file(path, &format!("\n{body}"), |line| format!("<!-- {} -->", line.replace('>', "&gt;")))
    }

    fn file(self, path: String, body: &str, comment: impl Fn(&str) -> String) -> File {
        let mut text = String::new();
        let header = self.header.lines().map(|line| line.strip_prefix("# ").unwrap_or(line.trim_start_matches('#')));
        for line in header.chain([self.kind.mark(&path).as_str()]) {
            text.extend([comment(line).trim_end(), "\n"]);
        }
        File { path, contents: (text + body).into_bytes() }
    }
}
