//! The small parsers: column, scale and field paths, webhook URLs, names, and string formats.
#![no_main]

use crdgen_core::crd::StringFormat;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for format in StringFormat::ALL {
        format.admits(text);
    }
    let mut spec = crdgen_fuzz::every_type();
    spec["x-kubernetes-validations"] = json!([{"rule": "true", "fieldPath": text}]);
    let mut crd = crdgen_fuzz::crd(spec);
    crd["metadata"]["labels"] = json!({text: text});
    crd["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": {"clientConfig": {"url": text}}});
    let version = &mut crd["spec"]["versions"][0];
    version["additionalPrinterColumns"] = json!([{"name": "A", "type": "integer", "jsonPath": text}]);
    version["selectableFields"] = json!([{"jsonPath": text}]);
    version["subresources"] = json!({"scale": {"specReplicasPath": text, "statusReplicasPath": text}});
    crdgen_fuzz::check(&crd);
});
