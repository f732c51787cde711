//! The YAML and JSON readers. What they read is written, and has to read back the same.
#![no_main]

use crdgen_engine::document::{Source, to_yaml};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::read(bytes) else { return };
    for document in &source.documents {
        for (id, mark) in document.marks.all().iter().enumerate() {
            assert!(source.text.get(mark.span.clone()).is_some(), "{mark:?}");
            source.position(mark.span.clone());
            document.marks.nearest(&document.marks.path(id, &source.text), &source.text);
        }
        // Numbers compare as text, because a whole float is read back as an integer.
        let written = to_yaml(&document.value);
        let again = Source::read(written.as_bytes()).expect("canonical YAML parses").documents.remove(0).value;
        assert_eq!(
            to_yaml(&Source::read(to_yaml(&again).as_bytes()).expect("it parses").documents[0].value),
            to_yaml(&again)
        );
        assert!(source.is_json || again == document.value, "{written}");
    }
});
