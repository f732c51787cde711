//! The code keeps to the order of folders that `docs/architecture.md` gives.

use std::fs;

use crdgen_tests::repository;
use walkdir::WalkDir;

/// The modules in the first column of the table that `heading` starts.
fn modules_in_order(heading: &str) -> Vec<&'static str> {
    let rows = include_str!("../../docs/architecture.md").lines().skip_while(|line| !line.starts_with(heading)).skip(2);
    let cells = rows.take_while(|line| line.starts_with('|')).filter_map(|row| row.split('|').nth(1));
    cells
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .map(|name| name.split(['/', '.']).next().unwrap())
        .collect()
}

/// The top-level modules that `code` names through `crate::`.
fn imports(code: &str) -> Vec<&str> {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = lines.flat_map(|line| line.split("crate::").skip(1));
    let groups = paths.flat_map(|path| path.strip_prefix('{').map_or(vec![path], |group| group.split(", ").collect()));
    groups.filter_map(|path| path.split(|c: char| !c.is_alphanumeric() && c != '_').next()).collect()
}

#[test]
fn a_folder_uses_only_those_above_it() {
    for package in ["crdgen-core", "crdgen-engine", "cargo-crdgen"] {
        let (order, source) =
            (modules_in_order(&format!("| `{package}/src/`")), repository().join(package).join("src"));
        for file in
            WalkDir::new(&source).into_iter().flatten().filter(|it| it.path().extension().is_some_and(|it| it == "rs"))
        {
            let relative = file.path().strip_prefix(&source).unwrap();
            let module = relative.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
            if ["lib", "main"].contains(&module) {
                continue;
            }
            let rank = order
                .iter()
                .position(|known| *known == module)
                .unwrap_or_else(|| panic!("{module} is not in the docs"));
            let code = fs::read_to_string(file.path()).unwrap();
            let below: Vec<&str> = imports(&code).into_iter().filter(|used| order[rank + 1..].contains(used)).collect();
            assert!(below.is_empty(), "{} uses {below:?}", relative.display());
        }
    }
}
