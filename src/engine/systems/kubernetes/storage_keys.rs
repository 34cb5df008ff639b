//! Between the API's URLs and etcd's keys. A key is written here as the API server's traces write
//! it: without `/registry`, and without a last slash.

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
    for (resource, prefix) in IRREGULAR {
        if key.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')) {
            return resource;
        }
    }
    // A custom resource's key starts with its group, which has dots.
    scan::parts(key, b'/').find(|part| !part.contains('.')).unwrap_or_default()
}

/// What the URL of a request to the API names.
struct Target<'u> {
    group: &'u str,
    resource: &'u str,
    namespace: Option<&'u str>,
    name: Option<&'u str>,
    subresource: Option<&'u str>,
}

impl<'u> Target<'u> {
    fn of(url: &'u str) -> Option<Self> {
        let mut parts = scan::parts(path_of(url), b'/').skip(1);
        let group = match parts.next()? {
            "api" => "",
            "apis" => parts.next()?,
            _ => return None,
        };
        let _version = parts.next()?;
        let resource = parts.next()?;
        let name = parts.next();
        match parts.next() {
            // A namespace's own subresources stand where a resource within it would.
            Some(inner) if resource == "namespaces" && !matches!(inner, "status" | "finalize") => {
                let (namespace, name, subresource) = (name, parts.next(), parts.next());
                Some(Self { group, resource: inner, namespace, name, subresource })
            }
            subresource => Some(Self { group, resource, namespace: None, name, subresource }),
        }
    }
}

/// A server logs only the path and the query. A client logs the host before them.
fn path_of(url: &str) -> &str {
    let before_query = Cursor::new(url).until([b'?']);
    match before_query.strip_prefix("https://") {
        Some(rest) => rest.find('/').map_or("", |start| &rest[start..]),
        None => before_query,
    }
}

/// Such as `status` or `exec`. Empty if the URL has none.
pub fn subresource_of_url(url: &str) -> &str {
    Target::of(url).and_then(|target| target.subresource).unwrap_or_default()
}

pub fn of_url(url: &str) -> Option<String> {
    let Target { group, mut resource, namespace, name, .. } = Target::of(url)?;
    let mut key = String::with_capacity(url.len());
    if is_stored_with_group(group) {
        key.extend(["/", group]);
    } else if let Some((_, prefix)) = IRREGULAR.iter().find(|(own, _)| *own == resource) {
        resource = prefix;
    }
    for part in [Some(resource), namespace, name].into_iter().flatten() {
        key.extend(["/", part]);
    }
    Some(key)
}

/// Custom resources, and the two groups that define them, keep their group in the key.
fn is_stored_with_group(group: &str) -> bool {
    let is_built_in = group.ends_with(".k8s.io")
        && group.matches('.').count() <= 3
        && !group.starts_with("api")
        && !group.starts_with("gateway");
    group.contains('.') && !is_built_in
}

/// The first key in the protobuf text of a request to etcd.
pub fn in_request(request: &str) -> Option<&str> {
    let key = after(request, "key:")?.trim_start_matches(['\\', '"']);
    Some(Cursor::new(key).until([b'\\', b'"']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn urls_become_keys() {
        let cases = [
            ("/api/v1/namespaces/shop/pods/a/status", "/pods/shop/a"),
            ("/api/v1/nodes/n1", "/minions/n1"),
            ("https://192.0.2.1:6443/api/v1/nodes/n1/status", "/minions/n1"),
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
