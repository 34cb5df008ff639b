//! What the path of a log says about its producer.

use super::Producer;
use super::names::{looks_like_pod, without_replica_number};

/// What follows one of these in a file's name is its rotation or its packing.
const EXTENSIONS: [&str; 17] = [
    "log", "txt", "json", "jsonl", "ndjson", "csv", "tsv", "out", "err", "xml", "evtx", "yaml",
    "gz", "zst", "xz", "bz2", "lz4",
];
/// Words that tell the logs of one program apart, and name none.
const KINDS_OF_LOG: [&str; 10] = [
    "access", "error", "errors", "stdout", "stderr", "current", "previous", "log", "logs", "output",
];
/// Parts of a system, which need its name to say whose they are.
const ROLES: [&str; 7] = ["server", "scheduler", "conductor", "compute", "volume", "backup", "api"];
/// Those that `kind export logs` takes from each node, and that hold one service.
const NODE_SERVICES: [&str; 3] = ["kubelet", "containerd", "crio"];

impl Producer {
    /// `shown_from` is where the source's name starts in `path`. A folder before that names the
    /// producer only as part of a known layout.
    pub fn of_path(path: &str, shown_from: usize) -> Self {
        let mut folders: Vec<&str> = path.split('/').collect();
        let stem = stem(folders.pop().unwrap_or_default());
        let is_folder_shown = path.get(shown_from..).is_some_and(|name| name.contains('/'));
        of_pod_layout(&folders, stem)
            .or_else(|| of_node_layout(&folders, stem))
            .unwrap_or_else(|| of_plain_file(&folders, stem, is_folder_shown))
    }
}

/// `app` from `app.log.2.gz`, and `etcd` from minikube's `etcd [0a1b2c]`.
fn stem(file: &str) -> &str {
    let file = file.split(" [").next().unwrap_or(file);
    let is_extension = |dot: &usize| {
        let word = file[dot + 1..].split(['.', '-', '_']).next().unwrap_or_default();
        *dot > 0 && EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(word))
    };
    let end = file.match_indices('.').map(|(dot, _)| dot).find(is_extension);
    &file[..end.unwrap_or(file.len())]
}

fn of_pod_layout(folders: &[&str], stem: &str) -> Option<Producer> {
    let latest = stem.trim_end_matches("-previous").trim_end_matches(".previous");
    let mut producer = match *folders {
        // must-gather
        [.., "namespaces", namespace, "pods", pod, container, _, "logs"]
        | [.., "namespaces", namespace, "pods", pod, container, _, "logs", "rotated"] => {
            Producer::of_container(namespace, pod, container)
        }
        // troubleshoot.sh
        [.., "pods", "logs", namespace, pod] => Producer::of_container(namespace, pod, latest),
        // /var/log/pods
        [ref above @ .., folder, container] if stem.parse::<u32>().is_ok() => {
            let [namespace, pod, _uid] = three_parts(folder)?;
            let node = above.iter().rev().nth(1).and_then(|folder| as_node(folder));
            Producer {
                node: node.unwrap_or_default(),
                ..Producer::of_container(namespace, pod, container)
            }
        }
        // /var/log/containers
        [ref above @ .., "containers"] => {
            let [pod, namespace, container_and_id] = three_parts(stem)?;
            let (container, _id) = container_and_id.rsplit_once('-')?;
            let node = above.last().and_then(|folder| as_node(folder));
            Producer {
                node: node.unwrap_or_default(),
                ..Producer::of_container(namespace, pod, container)
            }
        }
        _ if looks_like_pod(latest) => Producer::of_container("", latest, ""),
        [.., pod] if looks_like_pod(pod) => {
            let container = if KINDS_OF_LOG.contains(&latest) { "" } else { latest };
            Producer::of_container("", pod, container)
        }
        _ => return None,
    };
    producer.is_previous = latest != stem || stem.starts_with("previous");
    Some(producer)
}

fn three_parts(name: &str) -> Option<[&str; 3]> {
    name.split('_').collect::<Vec<_>>().try_into().ok()
}

/// kind calls its nodes `CLUSTER-control-plane` and `CLUSTER-worker2`.
fn as_node(folder: &str) -> Option<String> {
    let role = folder.trim_end_matches(|character: char| character.is_ascii_digit());
    (role.ends_with("-control-plane") || role.ends_with("-worker")).then(|| folder.to_owned())
}

fn of_node_layout(folders: &[&str], stem: &str) -> Option<Producer> {
    let (node, name) = match *folders {
        [.., "host_service_logs", _role] => (String::new(), stem.strip_suffix("_service")?),
        [.., "nodes", node] => (node.to_owned(), stem.rsplit("_logs_").next()?),
        [.., folder] => (as_node(folder)?, stem),
        [] => return None,
    };
    Some(Producer {
        component: name.to_owned(),
        instance: if node.is_empty() { name.to_owned() } else { node.clone() },
        is_service: node.is_empty() || NODE_SERVICES.contains(&name),
        node,
        ..Producer::default()
    })
}

fn of_plain_file(folders: &[&str], stem: &str, is_folder_shown: bool) -> Producer {
    let mut instance = stem;
    while let Some((rest, last)) = instance.rsplit_once(['-', '_', '.'])
        && !rest.is_empty()
        && KINDS_OF_LOG.contains(&last)
    {
        instance = rest;
    }

    let is_under_logs = matches!(folders, [.., "log" | "logs", _]);
    let may_name_it =
        |folder: &&&str| (is_folder_shown || is_under_logs) && !KINDS_OF_LOG.contains(folder);
    let folder = folders.last().filter(may_name_it);
    // As in `/var/log/cinder/volume.log` and `/var/log/nginx/access.log`.
    let instance = match folder {
        Some(folder) if ROLES.contains(&instance) => format!("{folder}-{instance}"),
        Some(folder) if KINDS_OF_LOG.contains(&instance) => (*folder).to_owned(),
        _ => instance.to_owned(),
    };
    Producer {
        component: without_replica_number(&instance).to_owned(),
        instance,
        is_previous: stem.ends_with("previous"),
        ..Producer::default()
    }
}
