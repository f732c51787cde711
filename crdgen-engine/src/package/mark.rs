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
    mentions_early(contents, OPENING)
}

fn mentions_early(contents: &[u8], text: &str) -> bool {
    contents[..contents.len().min(MARKED_BYTES)].windows(text.len()).any(|window| window == text.as_bytes())
}

impl PackageKind {
    /// Whether `contents`, found at `path` in an output folder, is a file of this kind of package.
    pub fn wrote(self, path: &str, contents: &[u8]) -> bool {
        mentions_early(contents, &self.mark(path))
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
        self.file(path.into(), body, str::to_owned)
    }

    /// A Helm template, which is rendered before its comments are comments.
    pub fn template(self, path: String, body: &str) -> File {
        self.file(path, body, |line| line.replace("{{", r#"{{ "{{" }}"#))
    }

    /// A Markdown page.
    pub fn markdown(self, path: String, body: &str) -> File {
        let comment = |line: &str| format!("<!--{} -->", line.trim_start_matches('#').replace('>', "&gt;"));
        self.file(path, &format!("\n{body}"), comment)
    }

    /// `respell` turns a `#` comment into one of the file's language.
    fn file(self, path: String, body: &str, respell: impl Fn(&str) -> String) -> File {
        let comments = format!("{}# {}", self.header, self.kind.mark(&path));
        let text: String = comments.lines().map(|line| respell(line) + "\n").collect();
        File { path, contents: (text + body).into_bytes() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_comes_first_and_stays_a_comment() {
        let marker = Marker { kind: PackageKind::Helm, header: "## {{ a }} -->\n#\n" };
        let mark = "Written by `cargo crdgen package` as x of a helm package. Do not edit.";
        for (file, expected) in [
            (marker.commented("x", "b"), format!("## {{{{ a }}}} -->\n#\n# {mark}\nb")),
            (marker.template("x".into(), "b"), format!("## {{{{ \"{{{{\" }}}} a }}}} -->\n#\n# {mark}\nb")),
            (marker.markdown("x".into(), "b"), format!("<!-- {{{{ a }}}} --&gt; -->\n<!-- -->\n<!-- {mark} -->\n\nb")),
        ] {
            assert_eq!(String::from_utf8(file.contents).unwrap(), expected);
        }
    }
}
