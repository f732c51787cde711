use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "invalid-ca-bundle",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "The conversion webhook's `caBundle` holds no certificate",
    explanation: "\
The server stores a CRD with a placeholder such as `caBundle: Cg==`, and does not serve it until the bundle is replaced.
Only the CRD's status says why:

```text
Established=False InvalidCABundle: The conversion webhook CABundle is invalid
```

Once a real certificate has been injected, the server refuses the file when it is applied again.

Leave `caBundle` out if cert-manager or your operator fills it in. Otherwise it is a PEM file of certificates, encoded
once as base64.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let Some(bundle) = crd.root.descend(&["spec", "conversion", "webhook", "clientConfig", "caBundle"]) else { return };
    // What is not base64 has a finding of its own.
    let Some(pem) = bundle.value.as_str().and_then(from_base64) else { return };
    if crd.has_conversion_webhook() && !pem.is_empty() && !holds_certificate(&String::from_utf8_lossy(&pem)) {
        report
            .add(&bundle.path, "this `caBundle` holds no certificate, so the server does not serve the CRD")
            .help("remove it if a certificate is injected later; or give a PEM certificate, encoded once as base64")
            .help_in_rust("remove `ca_bundle` if a certificate is injected later; or give a PEM certificate as base64");
    }
}

fn from_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD.decode(text.replace(['\r', '\n'], "")).ok()
}

/// Whether one of the blocks of `pem` is a certificate. Its first and last lines must start at the margin.
fn holds_certificate(pem: &str) -> bool {
    let mut body: Option<String> = None;
    for line in pem.lines().map(str::trim_end) {
        match (line, &mut body) {
            ("-----BEGIN CERTIFICATE-----", _) => body = Some(String::new()),
            ("-----END CERTIFICATE-----", Some(text)) if from_base64(text).is_some_and(|der| is_whole(&der)) => {
                return true;
            }
            ("-----END CERTIFICATE-----", _) => body = None,
            (_, Some(text)) => text.push_str(line.trim_start()),
            (_, None) => {}
        }
    }
    false
}

/// Whether `der` is one sequence that starts with another, and is as long as it says. Its fields are not read.
fn is_whole(der: &[u8]) -> bool {
    const SEQUENCE: u8 = 0x30;
    let (length, content) = match der {
        [SEQUENCE, 0x81, length, content @ ..] => (u16::from(*length), content),
        [SEQUENCE, 0x82, high, low, content @ ..] => (u16::from_be_bytes([*high, *low]), content),
        _ => return false,
    };
    content.len() == usize::from(length) && content.first() == Some(&SEQUENCE)
}
