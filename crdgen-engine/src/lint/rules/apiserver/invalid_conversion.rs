use std::collections::HashSet;

use crdgen_core::crd::{Located, strings};
use crdgen_core::server::{NameSyntax, Url, suggest};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "invalid-conversion",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "`spec.conversion` is incomplete or contradicts itself",
    explanation: "\
The strategy `Webhook` needs a way to reach the webhook and the review versions that it speaks. The strategy `None`
allows neither:

```text
spec.conversion.webhookClientConfig: Required value: exactly one of url or service is required
```

Give `webhook.clientConfig` either an `https` URL with no user, query or fragment, or a service with a name and a
namespace. List `v1` in `webhook.conversionReviewVersions`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let Some(conversion) = crd.root.descend(&["spec", "conversion"]) else { return };
    let (webhook, path) = (&conversion.value["webhook"], conversion.path.child("webhook"));
    let config = conversion.descend(&["webhook", "clientConfig"]);
    let reviews = Located { value: &webhook["conversionReviewVersions"], path: path.child("conversionReviewVersions") };
    match conversion.text("strategy").unwrap_or_default() {
        "Webhook" => {
            match config.as_ref().map(|config| (config.get("url"), config.get("service"))) {
                Some((Some(url), None)) => check_url(&url, report),
                Some((None, Some(service))) => check_service(&service, report),
                _ => {
                    report
                        .add(
                            &path.child("clientConfig"),
                            "`webhook.clientConfig` needs exactly one of `url` and `service`",
                        )
                        .help("name a `service` for a webhook inside the cluster, or else a `url`");
                }
            }
            check_reviews(&reviews, report);
        }
        "None" if config.is_none() && reviews.items().next().is_none() => {}
        "None" => {
            report
                .add(&path, "a webhook is set, but the strategy is `None`")
                .help("write `strategy: Webhook`, or remove `webhook`");
        }
        other => {
            report
                .add(&conversion.path.child("strategy"), "`strategy` must be `None` or `Webhook`")
                .help(suggest::one_of(other, &["None", "Webhook"]));
        }
    }
}

fn check_url(url: &Located<'_>, report: &mut Report) {
    let fault = match url.value.as_str().and_then(Url::parse) {
        None => "does not parse",
        Some(url) if !url.scheme.eq_ignore_ascii_case("https") => "must use `https`",
        Some(url) if url.host.is_empty() => "has no host",
        Some(url) if url.user.is_some() => "must not name a user",
        Some(url) if !url.query.is_empty() || !url.fragment.is_empty() => "must not have a query or a fragment",
        Some(_) => return,
    };
    report
        .add(&url.path, format!("the webhook's URL {fault}"))
        .help("write it as `https://host[:port][/path]`")
        .help_in_rust("write `#[crd(conversion_webhook(url = \"https://host[:port][/path]\"))]`");
}

fn check_service(service: &Located<'_>, report: &mut Report) {
    for field in ["name", "namespace"].into_iter().filter(|field| service.text(field).is_none_or(str::is_empty)) {
        report
            .add(&service.path.child(field), format!("the webhook's service has no `{field}`"))
            .help(format!("add `{field}`"))
            .help_in_rust("give `#[crd(conversion_webhook(…))]` a `service` and a `namespace` that are not empty");
    }
    if service.value["port"].as_i64().is_some_and(|port| !(1..=65535).contains(&port)) {
        report
            .add(&service.path.child("port"), "the port must be from 1 to 65535")
            .help("correct it, or remove it for 443");
    }
    let path = service.text("path").unwrap_or_default();
    let mut segments = path.strip_suffix('/').unwrap_or(path).split('/');
    if segments.next() != Some("") || !segments.all(|segment| NameSyntax::Subdomain.admits(segment)) {
        report
            .add(&service.path.child("path"), "the service's path is malformed")
            .help("start it with `/`, and use only lower-case letters, digits, `-` and `.` between slashes");
    }
}

fn check_reviews(reviews: &Located<'_>, report: &mut Report) {
    let mut seen = HashSet::new();
    for (index, version) in strings(reviews.value).enumerate() {
        if !seen.insert(version) {
            report.add(&reviews.path.index(index), format!("`{version}` is listed twice")).help("remove one");
        } else if !NameSyntax::LetterLabel.admits(version) {
            report
                .add(&reviews.path.index(index), format!("`{version}` is not the name of a version"))
                .help("write `v1`");
        }
    }
    if !seen.contains("v1") && !seen.contains("v1beta1") {
        report
            .add(&reviews.path, "`conversionReviewVersions` must include `v1` or `v1beta1`")
            .help("write `conversionReviewVersions: [v1]`; it is the version of the review, not of your resource")
            .help_in_rust(
                "remove `review_version` from `#[crd(conversion_webhook(…))]`; it is not your resource's version",
            );
    }
}
