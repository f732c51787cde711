//! Times a program.

use std::fmt;
use std::process::Stdio;
use std::time::Instant;

use crdgen_tests::Program;
use wait4::Wait4;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// On all cores, with that of its children.
    pub processor_seconds: f64,
    /// Peak resident memory.
    pub megabytes: f64,
}

impl fmt::Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.3} s, {:.0} MB", self.seconds, self.megabytes)
    }
}

/// One run, which has to end with one of the exit statuses `codes`.
pub fn once(program: Program, codes: &[i32]) -> Cost {
    let mut command = program.into_command();
    let start = Instant::now();
    let usage = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().and_then(|child| child.wait4());
    let (seconds, usage) = (start.elapsed().as_secs_f64(), usage.expect("the program runs"));
    assert!(usage.status.code().is_some_and(|code| codes.contains(&code)), "{command:?} ended with {}", usage.status);
    let processor_seconds = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
    Cost { seconds, processor_seconds, megabytes: usage.rusage.maxrss as f64 / 1e6 }
}

/// The median of each of two measurements. They take turns, after a warm-up, so that a busy machine slows both alike.
pub fn side_by_side(runs: usize, first: impl Fn() -> Cost, second: impl Fn() -> Cost) -> [Cost; 2] {
    let (firsts, seconds): (Vec<Cost>, Vec<Cost>) = (0..=runs).map(|_| (first(), second())).collect();
    [firsts, seconds].map(|mut costs| {
        costs.remove(0);
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        costs[costs.len() / 2]
    })
}
