//! `cargo crdgen explain`.

use anyhow::Result;
use crdgen_engine::finding::Rule;
use crdgen_engine::rules::{all_rules, rule_named};
use serde_json::{Value, json};

use super::Common;
use crate::project::findings::Verdict;
use crate::report::Format;
use crate::terminal::Stream;

/// List the rules, or explain one
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The rule to explain
    #[arg(value_parser = rule_named)]
    rule: Option<&'static Rule>,
    /// Print the whole rule reference, as Markdown
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

pub fn run(args: &Args, common: &Common) -> Result<Verdict> {
    let mut rules = all_rules();
    rules.retain(|rule| {
        common.checks.profile.is_empty() || rule.profiles.iter().any(|it| common.checks.profile.contains(it))
    });
    let rules = args.rule.map_or(rules, |rule| vec![rule]);
    Stream::Stdout.write(&match args.rule {
        _ if common.format == Format::Json => {
            format!("{:#}\n", json!({"rules": rules.iter().map(|rule| as_json(rule)).collect::<Value>()}))
        }
        Some(rule) => section(rule),
        None if args.all => reference(&rules),
        None => list(&rules),
    })?;
    Ok(Verdict::Passed)
}

fn as_json(rule: &Rule) -> Value {
    let Rule { name, profiles, level, summary, explanation } = rule;
    json!({"rule": name, "profiles": profiles, "level": level, "summary": summary, "explanation": explanation})
}

fn profiles(rule: &Rule) -> String {
    let names: Vec<String> = rule.profiles.iter().map(ToString::to_string).collect();
    if names.is_empty() { "any".to_owned() } else { names.join(", ") }
}

fn list(rules: &[&Rule]) -> String {
    let name_width = rules.iter().map(|rule| rule.name.len()).max().unwrap_or(0);
    let profile_width = rules.iter().map(|rule| profiles(rule).len()).max().unwrap_or(0);
    let line = |rule: &&Rule| {
        let level = rule.level.to_string();
        format!("{:name_width$}  {level:7}  {:profile_width$}  {}\n", rule.name, profiles(rule), rule.summary)
    };
    rules.iter().map(line).collect()
}

fn section(rule: &Rule) -> String {
    let Rule { name, level, summary, explanation, .. } = rule;
    format!("## {name}\n\n{summary}. Level: {level}. Profile: {}.\n\n{}\n", profiles(rule), explanation.trim_end())
}

/// The page `docs/rules.md`.
fn reference(rules: &[&Rule]) -> String {
    let row = |rule: &&Rule| {
        let Rule { name, level, summary, .. } = rule;
        format!("| [{name}](#{name}) | {level} | {} | {} |\n", profiles(rule), summary.replace('|', "\\|"))
    };
    let table: String = rules.iter().map(row).collect();
    let sections: Vec<String> = rules.iter().map(|rule| section(rule)).collect();
    format!(
        "# Rules\n\nThis page is the output of `cargo crdgen explain --all`. A rule's level is the worst that it reports.\n\n\
         | Rule | Level | Profile | Fault |\n|---|---|---|---|\n{table}\n{}",
        sections.join("\n")
    )
}
