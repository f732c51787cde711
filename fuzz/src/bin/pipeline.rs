//! Whole files through `lint`, `fix` and `diff`.
#![no_main]

use crdgen_engine::document::{Source, is_crd};
use crdgen_engine::lint::Options;
use crdgen_engine::{diff, fix};
use serde_json::Value;

fn crds(source: &Source) -> Vec<&Value> {
    source.documents.iter().flat_map(|it| it.objects()).map(|it| it.value).filter(|object| is_crd(object)).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (Ok(before), Ok(source)) = (Source::read(bytes), Source::read(bytes)) else { return };
    let options = Options::default();
    let after = fix::repair(source, &options, &|_| true).source;
    let (old, new) = (crds(&before), crds(&after));
    let objects = |source: &Source| source.documents.iter().map(|it| it.objects().len()).sum::<usize>();
    assert_eq!(objects(&before), objects(&after), "`fix` loses no object");
    diff::diff(&old, &new, options.kube_version);
    if let [first, second, ..] = old[..] {
        diff::diff(&[first], &[second], options.kube_version);
    }
    assert!(fix::repair(after, &options, &|_| true).repaired.is_empty(), "`fix` is idempotent");
});
