//! Between the API's URLs and etcd's keys. A key is written here as the API server's traces write it: without
//! `/registry`, and without a last slash.

use crate::engine::base::scan::{self, Cursor, after};

/// Resources whose keys do not start with their name.
const IRREGULAR: [(&str, &str); 6] = [
    ("nodes", "minions"),
    ("services", "services/specs"),
    ("endpoints", "services/endpoints"),
    ("replicationcontrollers", "controllers"),
    ("ingresses", "ingress"),
    ("podsecuritypolicies", "podsecuritypolicy"),
];

pub fn normalise(key: &str) -> &str {
    let key =
        key.strip_prefix("/registry").or_else(|| key.strip_prefix("/kubernetes.io")).unwrap_or(key);
    key.trim_end_matches('/')
}

pub fn resource_of(key: &str) -> &str {
    let key = key.trim_start_matches('/');
    let irregular = IRREGULAR.iter().find(|(_, prefix)| {
        key.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    });
    irregular.map_or_else(
        || {
            scan::parts(key, b'/')
                .find(|part| part.bytes().all(|byte| byte != b'.'))
                .unwrap_or_default()
        },
        |(resource, _)| resource,
    )
}

pub fn of_url(url: &str) -> Option<String> {
    let mut parts = scan::parts(Cursor::new(url).until([b'?']), b'/').skip(1);
    let group = match parts.next()? {
        "api" => "",
        "apis" => parts.next()?,
        _ => return None,
    };
    let (first, second, third) = (parts.nth(1)?, parts.next(), parts.next());
    let (namespace, resource, name) = match (first, third) {
        ("namespaces", Some(resource)) if !matches!(resource, "status" | "finalize") => {
            (second, resource, parts.next())
        }
        _ => (None, first, second),
    };
    // Custom resources, and the two groups that define them, keep their group in the key.
    let built_in = !group.contains('.')
        || (group.matches('.').count() <= 3
            && group.ends_with(".k8s.io")
            && !group.starts_with("api")
            && !group.starts_with("gateway"));
    let stored = IRREGULAR
        .iter()
        .find(|(name, _)| *name == resource && built_in)
        .map_or(resource, |(_, prefix)| prefix);
    let mut key = String::with_capacity(url.len());
    [(!built_in).then_some(group), Some(stored), namespace, name]
        .into_iter()
        .flatten()
        .for_each(|part| key.extend(["/", part]));
    Some(key)
}

/// The first key in the protobuf text of a request to etcd.
pub fn in_request(request: &str) -> Option<&str> {
    Some(Cursor::new(after(request, "key:")?.trim_start_matches(['\\', '"'])).until([b'\\', b'"']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_become_keys() {
        let cases = [
            ("/api/v1/namespaces/shop/pods/a/status", "/pods/shop/a"),
            ("/api/v1/nodes/n1", "/minions/n1"),
            ("/api/v1/namespaces/shop", "/namespaces/shop"),
            ("/apis/coordination.k8s.io/v1/namespaces/shop/leases/a?timeout=5s", "/leases/shop/a"),
            ("/apis/example.com/v1/namespaces/shop/jams", "/example.com/jams/shop"),
        ];
        for (url, key) in cases {
            assert_eq!(of_url(url).as_deref(), Some(key));
        }
        assert_eq!(
            ["/services/specs/shop/a", "/example.com/jams/shop"].map(resource_of),
            ["services", "jams"]
        );
    }
}
