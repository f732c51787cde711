//! What `--check` says in place of making a change.

use crdgen_engine::finding::Finding;
use crdgen_engine::lint::project::stale_file;
use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};

use crate::project::files::{Change, as_committed, shown};

/// The most lines of a diff that are shown without `-v`.
const SHORT_DIFF: usize = 40;

/// The finding for a file that is not as it should be. `command` would repair it.
pub fn finding(change: &Change, command: &str, verbose: bool) -> Finding {
    let file = shown(&change.path);
    let (fault, diff) = match (&change.old, &change.new) {
        (Some(old), Some(new)) => ("is stale", diff(old, new, verbose)),
        (None, _) => ("is missing", None),
        (_, None) => ("is orphaned: nothing generates it any more", None),
    };
    let (message, help) = (format!("{file} {fault}"), format!("run `{command}` and commit the result"));
    Finding { file: Some(file), help: Some(help), diff, ..Finding::new(&stale_file::RULE, message) }
}

fn diff(old: &[u8], new: &[u8], verbose: bool) -> Option<String> {
    let (old, new) = (as_committed(&String::from_utf8_lossy(old)), str::from_utf8(new).ok()?);
    let input = InternedInput::new(old.as_str(), new);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let printer = BasicLineDiffPrinter(&input.interner);
    let text = format!(
        "--- committed
+++ generated
{}",
        diff.unified_diff(&printer, UnifiedDiffConfig::default(), &input)
    );
    let lines: Vec<&str> = text.lines().collect();
    Some(match lines.split_at_checked(SHORT_DIFF) {
        Some((first, rest)) if !verbose && !rest.is_empty() => {
            format!("{}\n… {} more lines (-v shows all)", first.join("\n"), rest.len())
        }
        _ => lines.join("\n"),
    })
}
