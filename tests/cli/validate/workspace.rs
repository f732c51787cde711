//! Resources against a workspace's types: with no `--crds`, and through the setting `samples`.

use crdgen_tests::{Project, crdgen, spec_type};

use super::{kite, outline};

#[test]
fn samples_are_held_to_the_schema_and_to_the_type() {
    let project = Project::empty();
    let settings =
        "[package.metadata.crdgen]\nsamples = [\"samples\", \"README.md\"]\nallow = [\"unreadable-value\"]\n";
    project.package(".", "validated-samples", settings);
    let even = "fn even<'de, D: serde::Deserializer<'de>>(input: D) -> Result<u8, D::Error> {\n\
                let number: u8 = serde::Deserialize::deserialize(input)?;\n\
                if number % 2 == 0 { Ok(number) } else { Err(serde::de::Error::custom(\"it is odd\")) }\n}\n";
    project.write(
        "src/lib.rs",
        spec_type("Kite", "v1", "namespaced", "#[serde(deserialize_with = \"even\")] lines: u8") + even,
    );
    let readme = |spec: &str| project.write("README.md", format!("# Kites\n\n```yaml\n{}```\n", kite("a", spec)));
    let run = |arguments: &[&str]| project.prepare(crdgen!().args(arguments)).run();
    project.write("samples/a.yaml", kite("a", "spec: {lines: 2}"));
    readme("spec: {lines: 4}");
    run(&[]).ok().says("2 samples");

    readme("spec: {lines: 4, tail: true}");
    assert_eq!(outline(&run(&["--check", "--format", "json"]).exits(1)), ["error refused-resource spec.tail:7"]);

    readme("spec: {lines: 3}");
    let unreadable = run(&["validate", "README.md", "--format", "json"]).exits(1).says("serde says: it is odd");
    assert_eq!(outline(&unreadable), ["error unreadable-resource spec.lines:7"]);
    run(&["validate", "--stored", "README.md"]).exits(1).says("unreadable-resource");

    project.write("README.md", "# Kites\n");
    run(&["--check"]).exits(2).says("README.md have no resource");
}
