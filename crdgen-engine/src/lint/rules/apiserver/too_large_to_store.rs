use crdgen_core::crd::limits::{REQUEST_BYTES, STORED_BYTES};
use crdgen_core::crd::size::{heaviest_fields, json_bytes};
use crdgen_core::server::structure;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "too-large-to-store",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "The CRD is larger than etcd stores or the server reads",
    explanation: "\
etcd takes 1.5 MiB in one write unless it is set up for more, and the server reads 3 MiB in one request. A dry run
never reaches etcd, so it passes a CRD between the two:

```text
etcdserver: request is too large
```

Shorten or drop descriptions, which are most of a large schema, and remove versions that are no longer served. If all
versions have the same schema, it is stored only once.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

/// About what the server adds before it stores a CRD (its status and system metadata), with etcd's own framing. The
/// CRD's name comes on top of that twice, in etcd's keys.
const OVERHEAD_BYTES: usize = 480;

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let overhead = OVERHEAD_BYTES + 2 * crd.name().len();
    // kubectl's copy is known already, and lacks only some of the metadata.
    if crd.apply_bytes() + crd.root.get("metadata").map_or(0, |metadata| json_bytes(metadata.value)) + overhead
        <= STORED_BYTES
    {
        return;
    }
    let sent = json_bytes(crd.root.value);
    let repeats = crd.root_schemas().skip(1).map(|root| json_bytes(root.value));
    let shared: usize = if structure::shares_one_schema(crd.crd) { repeats.sum() } else { 0 };
    let stored = sent - shared + overhead;
    let message = if sent > REQUEST_BYTES {
        format!("the CRD has {sent} bytes as JSON, and the server reads at most {REQUEST_BYTES}")
    } else if stored > STORED_BYTES {
        format!("the CRD takes about {stored} bytes to store, and etcd takes at most {STORED_BYTES}")
    } else {
        return;
    };
    let heaviest = heaviest_fields(crd.root.value, 3).into_iter();
    let fields: Vec<String> =
        heaviest.map(|(path, bytes)| format!("`{}` ({} KiB)", path.field(), bytes >> 10)).collect();
    let start =
        if fields.is_empty() { String::new() } else { format!("; the heaviest fields are {}", fields.join(", ")) };
    report
        .add(&crd.root.path.descend(&["spec", "versions"]), message)
        .help(format!("shorten descriptions or drop old versions{start}"))
        .help_in_rust(format!(
            "put `#[schemars(transform = field::opaque)]` on a heavy field, or drop old versions{start}"
        ));
}
