//! What reaches the terminal: progress on standard error, results on standard output, and never a raw control character.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::ColorChoice;
use clap::builder::styling::{AnsiColor, Style};
use crdgen_engine::render::printable;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A run that ends sooner shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// The flags that say how much is printed, and how. Every command takes them.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct OutputFlags {
    /// When to use colour
    #[arg(long, global = true, help_heading = "Output", value_name = "WHEN", env = "CARGO_TERM_COLOR")]
    #[arg(default_value_t, hide_env = true)]
    pub color: ColorChoice,
    /// Print findings only, without progress or a summary
    #[arg(short, long, global = true, help_heading = "Output", conflicts_with = "verbose")]
    pub quiet: bool,
    /// Show notes and every repeat of a finding; twice, make Cargo verbose too
    #[arg(short, long, global = true, help_heading = "Output", action = clap::ArgAction::Count)]
    pub verbose: u8,
}

/// Writes Cargo-style messages to standard error.
pub struct Terminal {
    pub flags: OutputFlags,
}

impl Terminal {
    pub fn new(flags: OutputFlags) -> Self {
        match flags.color {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        }
        .write_global();
        Self { flags }
    }

    /// Whether notes and repeats are shown.
    pub fn is_verbose(&self) -> bool {
        self.flags.verbose > 0
    }

    /// Says what was done, as in `Wrote crds/a.yaml`.
    pub fn status(&self, verb: &str, message: &str) {
        if !self.flags.quiet {
            say(&format!("{verb:>12}"), AnsiColor::Green, &printable(message));
        }
    }

    /// Says something that the user should know even with `--quiet`.
    pub fn warn(&self, message: &str) {
        say("warning:", AnsiColor::Yellow, &printable(message));
    }

    /// Says why the command could not run. The message may have several lines.
    pub fn error(&self, message: &str) {
        say("error:", AnsiColor::Red, &message.lines().map(printable).collect::<Vec<Cow<'_, str>>>().join("\n  "));
    }

    /// A bar for `total` files, which appears if the work takes long and standard error is a terminal.
    pub fn progress(&self, total: usize) -> Progress {
        let bar = ProgressBar::with_draw_target(Some(total as u64), ProgressDrawTarget::hidden());
        if let Ok(style) = ProgressStyle::with_template("    Checking [{bar:25}] {pos}/{len} files") {
            bar.set_style(style.progress_chars("=> "));
        }
        Progress { bar, due: (!self.flags.quiet).then(|| Instant::now() + PATIENCE) }
    }
}

/// A progress bar that clears itself.
pub struct Progress {
    bar: ProgressBar,
    due: Option<Instant>,
}

impl Progress {
    /// Counts one file as done.
    pub fn advance(&self) {
        if self.bar.is_hidden() && self.due.is_some_and(|due| due < Instant::now()) {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

fn say(label: &str, color: AnsiColor, message: &str) {
    let style = Style::new().fg_color(Some(color.into())).bold();
    // There is nowhere left to report a failure to write to standard error.
    let _ = writeln!(anstream::stderr(), "{style}{label}{style:#} {message}");
}

/// Where a command's result goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    /// Writes `text`, without its colours if they are not wanted. A reader that has gone away is no error.
    pub fn write(self, text: &str) -> Result<()> {
        // Taking colours out is slow, and the long reports that programs read have none.
        let has_colours = text.as_bytes().contains(&0x1b);
        let written: io::Result<()> = match self {
            Stream::Stdout if !has_colours => write_all(io::stdout(), text),
            Stream::Stdout => write_all(anstream::stdout(), text),
            Stream::Stderr => write_all(anstream::stderr(), text),
        };
        match written {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            other => other.context("cannot write the output"),
        }
    }
}

fn write_all(mut stream: impl Write, text: &str) -> io::Result<()> {
    stream.write_all(text.as_bytes())?;
    stream.flush()
}
