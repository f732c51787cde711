//! Files of resources through `validate`, as YAML or JSON and as Markdown.
#![no_main]

use crdgen_engine::document::Source;
use crdgen_engine::validate::{Catalog, Question, Syntax, Text, Validation};
use crdgen_core::crd::{Crd, KubeVersion};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = Source::read(include_bytes!("../../../tests/fixtures/validate/kites.yaml")).expect("the CRD parses");
    let catalog = Catalog::new(source.crds().map(|crd| Crd::new(crd.value)), KubeVersion::default());
    for (question, syntax) in [(Question::create(), Syntax::Data), (Question::Stored, Syntax::Markdown)] {
        let validation = Validation { catalog: &catalog, question, types: None, print: None };
        validation.check(Text { bytes, syntax, is_named: true }).expect("no type is asked");
    }
});
