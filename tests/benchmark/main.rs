//! Measures crdgen beside the programs that it stands in for. `tests/run-benchmark` starts it.

mod build;
mod install;
mod lint;
mod measure;
mod validate;

use std::path::Path;

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [binary, corpus, parts @ ..] = &arguments[..] else { panic!("start this with tests/run-benchmark") };
    let (binary, corpus) = (Path::new(binary), Path::new(corpus));
    let all: [(&str, &dyn Fn()); 7] = [
        ("lint", &|| lint::against_kubectl(binary, corpus)),
        ("growth", &|| lint::growth(binary, corpus)),
        ("validate", &|| validate::against_kubectl(binary, corpus)),
        ("check", &|| build::check_against_generator(binary)),
        ("examine", &|| build::examination(binary)),
        ("build", &build::cold_against_kube),
        ("install", &install::cold),
    ];
    for (name, part) in all {
        if parts.is_empty() || parts.iter().any(|wanted| wanted == name) {
            part();
        }
    }
}
