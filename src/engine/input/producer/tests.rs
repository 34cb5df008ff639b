//! Paths and labels. `engine/tests/components.rs` has the fields of records.

use super::names::workload_of_pod;
use super::*;

/// Its component, instance, namespace, container and node.
fn read(path: &str) -> String {
    let producer = Producer::of_path(path, 0);
    let Producer { component, instance, namespace, container, node, .. } = &producer;
    let previous = if producer.is_previous { " previous" } else { "" };
    format!("{component}|{instance}|{namespace}|{container}|{node}{previous}")
}

#[test]
fn each_layout_names_its_producer() {
    let layouts = [
        (
            "mg/namespaces/shop/pods/cart-7d9f8b6c5-x2k4p/app/app/logs/previous.log",
            "cart|cart-7d9f8b6c5-x2k4p|shop|app| previous",
        ),
        ("mg/host_service_logs/masters/crio_service.log", "crio|crio|||"),
        ("mg/nodes/n1/n1_logs_kubelet.gz", "kubelet|n1|||n1"),
        ("b/cluster-resources/pods/logs/shop/db-0/pg-previous.log", "db|db-0|shop|pg| previous"),
        ("b/app/cart-7d9f8b6c5-x2k4p/app.log", "cart|cart-7d9f8b6c5-x2k4p||app|"),
        ("var/log/pods/shop_db-1_0a1b/pg/3.log.20250307-091502.gz", "db|db-1|shop|pg|"),
        ("out/k-worker2/pods/shop_db-1_0a1b/pg/0.log", "db|db-1|shop|pg|k-worker2"),
        ("out/k-worker/containers/dns-x2k4p_sys_dns-0a1b.log", "dns|dns-x2k4p|sys|dns|k-worker"),
        ("out/k-control-plane/kubelet.log", "kubelet|k-control-plane|||k-control-plane"),
        ("logs.txt/etcd [0a1b2c]", "etcd|etcd|||"),
        ("logs/cart-7d9f8b6c5-bcdfg-previous.log", "cart|cart-7d9f8b6c5-bcdfg||| previous"),
        ("shop-2.log.1.gz", "shop|shop-2|||"),
        ("nginx-https.access.log", "nginx-https|nginx-https|||"),
        ("var/log/nginx/error.log", "nginx|nginx|||"),
        ("10.9.8.7.log", "10.9.8.7|10.9.8.7|||"),
    ];
    for (path, wanted) in layouts {
        assert_eq!(read(path), wanted, "{path}");
    }
}

#[test]
fn a_pod_is_named_after_its_workload() {
    let pods = [
        ("backup-29011020-x2k4p", "", "backup"),
        ("kube-proxy-x2k4p", "", "kube-proxy"),
        ("kube-apiserver-ip-10-0-1-7.example.net", "", "kube-apiserver"),
        ("etcd-operator-7d9f8b6c5-x2k4p", "", "etcd-operator"),
        ("shard-2-db-11", "", "shard-2-db"),
        ("kube-vip-hob", "kube-vip", "kube-vip"),
        ("debug", "shell", "debug"),
    ];
    for (pod, container, wanted) in pods {
        assert_eq!(workload_of_pod(pod, container), wanted);
    }
}

#[test]
fn a_label_is_as_short_as_it_can_be() {
    let names = [
        "b/pods/logs/shop/cart-7d9f8b6c5-x2k4p/cart.log",
        "b/pods/logs/shop/cart-7d9f8b6c5-z9z9z/cart.log",
        "b/pods/logs/shop/cart-7d9f8b6c5-z9z9z/cart-previous.log",
        "b/pods/logs/shop/db-0/backup.log",
        "b/one/app.log",
        "b/two/app.log",
        "b/two/web.log",
    ];
    let producers = names.map(|name| Producer::of_path(name, 0));
    let sources: Vec<_> = names.into_iter().zip(&producers).collect();
    assert_eq!(
        labels(&sources),
        [
            "cart-x2k4p",
            "cart-z9z9z",
            "cart (previous)",
            "db (backup)",
            "one/app.log",
            "two/app.log",
            "web.log"
        ]
    );
}
