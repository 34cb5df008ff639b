//! How the sources are grouped: logs by their component, and a bundle's other files by folder.

use std::collections::BTreeMap;

use crate::engine::index::{SourceInfo, Status};

// The paths of the two groups that are no component. A component's path has no slash in front.
pub const CLOSED_FILES: &str = "/closed";
const OTHER_FILES: &str = "/other";

pub enum Node<'s> {
    File { label: &'s str, source: &'s SourceInfo },
    Group(Group<'s>),
}

pub struct Group<'s> {
    /// No other group has it.
    pub path: String,
    pub label: String,
    /// All that are in it, however deep.
    pub sources: Vec<&'s SourceInfo>,
    pub children: Vec<Node<'s>>,
}

/// Whether a search misses what is in it. A copy of an open source holds nothing new.
pub fn is_closed(source: &SourceInfo) -> bool {
    matches!(source.status, Status::Skipped(_)) && source.copy_of.is_none()
}

/// Whether its path in a bundle says which workload or service wrote it.
pub fn is_of_workload(source: &SourceInfo) -> bool {
    let producer = &source.producer;
    !producer.pod.is_empty() || !producer.node.is_empty() || producer.is_service
}

/// `wanted` is in lower case.
pub fn matches(source: &SourceInfo, wanted: &str) -> bool {
    let names = [&*source.name, &*source.label, &source.producer.component];
    wanted.is_empty() || names.iter().any(|name| name.to_lowercase().contains(wanted))
}

/// The components, and the groups of what belongs to none. In a bundle, a file that is no
/// workload's is named for what it holds, and would pass for a component of its own.
pub fn grow<'s>(sources: &[&'s SourceInfo], is_bundle: bool) -> (Vec<Node<'s>>, Vec<Node<'s>>) {
    // In alphabetical order, whatever the letter case.
    let mut by_component = BTreeMap::<(String, &str), Vec<&SourceInfo>>::new();
    let mut others = Vec::new();
    let mut closed = Vec::new();
    for source in sources.iter().copied() {
        if is_closed(source) {
            closed.push(source);
        } else if is_bundle && !is_of_workload(source) && source.name.contains('/') {
            others.push(source);
        } else {
            let name = component_of(source);
            by_component.entry((name.to_lowercase(), name)).or_default().push(source);
        }
    }
    let components = by_component.into_iter().map(|((_, name), sources)| component(name, sources));

    let mut rest = Vec::new();
    for (path, label, sources) in
        [(OTHER_FILES, "Other files", others), (CLOSED_FILES, "Closed files", closed)]
    {
        if !sources.is_empty() {
            let children = folder_contents(path, &sources, 0);
            let group = Group { path: path.to_owned(), label: label.to_owned(), sources, children };
            rest.push(Node::Group(group));
        }
    }
    (components.collect(), rest)
}

/// A source that could not be read has no component.
fn component_of(source: &SourceInfo) -> &str {
    match source.producer.component.as_str() {
        "" => &source.label,
        component => component,
    }
}

fn component<'s>(name: &str, mut sources: Vec<&'s SourceInfo>) -> Node<'s> {
    let file = |source: &'s SourceInfo| Node::File { label: &source.label, source };
    if let [only] = sources[..] {
        return file(only);
    }
    sources.sort_by_key(|source| &source.label);
    let children = sources.iter().copied().map(file).collect();
    Node::Group(Group { path: format!("@{name}"), label: name.to_owned(), sources, children })
}

/// The names of `sources` all have the same folders in their first `skipped` bytes.
fn folder_contents<'s>(root: &str, sources: &[&'s SourceInfo], skipped: usize) -> Vec<Node<'s>> {
    let mut folders = BTreeMap::<&str, Vec<&SourceInfo>>::new();
    let mut files = Vec::new();
    for source in sources.iter().copied() {
        let label = &source.name[skipped..];
        match label.split_once('/') {
            Some((folder, _)) => folders.entry(folder).or_default().push(source),
            None => files.push(Node::File { label, source }),
        }
    }
    // A folder that holds everything here would only be one more click.
    if let Some((only, _)) = folders.first_key_value()
        && folders.len() == 1
        && files.is_empty()
    {
        return folder_contents(root, sources, skipped + only.len() + 1);
    }

    let mut nodes = Vec::new();
    for (folder, sources) in folders {
        if let [source] = sources[..] {
            nodes.push(Node::File { label: &source.label, source });
            continue;
        }
        let end = skipped + folder.len() + 1;
        let path = format!("{root}/{}", &sources[0].name[..end]);
        let children = folder_contents(root, &sources, end);
        nodes.push(Node::Group(Group { path, label: format!("{folder}/"), sources, children }));
    }
    nodes.extend(files);
    nodes
}
