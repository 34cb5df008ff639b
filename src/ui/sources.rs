//! The source list: a tree of files, each with its format, count and span.

use std::collections::{BTreeMap, BTreeSet};

use yew::prelude::*;

use super::app::{App, use_app, use_zone};
use super::providers::use_scope;
use super::state::{Action, Dialog};
use super::text::start_and_length;
use super::widgets::{Checkbox, Icon, IconButton, TextInput, count, set_on, setter};
use crate::engine::base::SourceId;
use crate::engine::base::time::{MILLISECOND, Zone};
use crate::engine::base::units::plural;
use crate::engine::index::{SourceInfo, Status};

/// With more sources than this, folders start closed and the list gets a filter.
const FEW_SOURCES: usize = 12;
const SHOWN_IN_FOLDER: usize = 100;

#[component]
pub fn SourceList() -> Html {
    let app = use_app();
    let scope = use_scope();
    let zone = use_zone();
    let filter = use_state(String::new);
    let toggled = use_state(BTreeSet::new);

    let all = &scope.snapshot.sources;
    let wanted = filter.to_lowercase();
    let listed: Vec<&SourceInfo> =
        all.iter().filter(|source| source.name.to_lowercase().contains(&wanted)).collect();
    let open_at_first = listed.len() <= FEW_SOURCES;
    let tree = SourceTree { app: &app, hidden: &scope.hidden, zone, open_at_first, toggled };
    html! {
        <section class="sources">
            <div class="title">
                <h2>{ "Sources" }</h2>
                <span class="dim">{ plural(all.len() as u64, "file") }</span>
                <span class="spacer" />
                <button class="quiet" onclick={app.choose_files()}>{ "Add files" }</button>
            </div>
            if all.len() > FEW_SOURCES || !filter.is_empty() {
                <TextInput
                    label="Filter the sources"
                    placeholder="Filter by name"
                    value={(*filter).clone()}
                    on_input={setter(&filter)}
                />
            }
            { tree.list(&listed, "") }
        </section>
    }
}

struct SourceTree<'a> {
    app: &'a App,
    hidden: &'a BTreeSet<SourceId>,
    zone: Zone,
    open_at_first: bool,
    /// The paths of the folders that the user has opened or closed.
    toggled: UseStateHandle<BTreeSet<String>>,
}

impl SourceTree<'_> {
    /// The names of all `sources` start with `parent`, which is empty or ends with a slash.
    fn list(&self, sources: &[&SourceInfo], parent: &str) -> Html {
        let mut folders = BTreeMap::<&str, Vec<&SourceInfo>>::new();
        let mut files = Vec::new();
        for source in sources {
            match source.name[parent.len()..].find('/') {
                Some(slash) => {
                    let path = &source.name[..=parent.len() + slash];
                    folders.entry(path).or_default().push(source);
                }
                None => files.push(*source),
            }
        }
        let unlisted = (folders.len() + files.len()).saturating_sub(SHOWN_IN_FOLDER);
        let folders = folders.iter().map(|(path, inside)| match inside[..] {
            [only] => self.file(only, parent),
            _ => self.folder(path, inside, parent),
        });
        let files = files.iter().map(|source| self.file(source, parent));
        html! {
            <ul>
                { for folders.chain(files).take(SHOWN_IN_FOLDER) }
                if unlisted > 0 {
                    <li class="dim">{ format!("and {unlisted} more; use the filter") }</li>
                }
            </ul>
        }
    }

    fn folder(&self, path: &str, inside: &[&SourceInfo], parent: &str) -> Html {
        let label = &path[parent.len()..];
        let is_open = self.open_at_first != self.toggled.contains(path);
        let mut toggled = (*self.toggled).clone();
        if !toggled.remove(path) {
            toggled.insert(path.to_owned());
        }
        let toggle: Callback<MouseEvent> = set_on(&self.toggled, toggled);
        html! {
            <li>
                <div class="line">
                    <IconButton
                        icon={Icon::chevron(is_open)}
                        label={format!("Open or close {label}")}
                        onclick={toggle}
                    />
                    { self.checkbox(label, inside) }
                    { count(inside.iter().map(|source| source.records).sum()) }
                    <span class="actions">{ self.remove_button(label, inside) }</span>
                </div>
                if is_open { { self.list(inside, path) } }
            </li>
        }
    }

    fn file(&self, source: &SourceInfo, parent: &str) -> Html {
        let label = &source.name[parent.len()..];
        let has_records = source.layout.is_some() && source.records > 0;
        let open_settings = self.app.on_click(Action::OpenDialog(Dialog::Source(source.id)));
        html! {
            <li>
                <div class="line">
                    if has_records {
                        { self.checkbox(label, &[source]) }
                    } else {
                        <span class="check dim">{ label }</span>
                    }
                    { count(source.records) }
                    <span
                        class="actions"
                    >
                        <IconButton
                            icon={Icon::Settings}
                            label={format!("Settings of {label}")}
                            onclick={&open_settings}
                        />
                        { self.remove_button(label, &[source]) }
                    </span>
                </div>
                { self.about(source) }
                for warning in &source.warnings {
                    <button class="link about warn" onclick={&open_settings}>{ warning }</button>
                }
            </li>
        }
    }

    fn checkbox(&self, label: &str, sources: &[&SourceInfo]) -> Html {
        let ids: Vec<_> = sources.iter().map(|source| source.id).collect();
        let checked = ids.iter().any(|id| !self.hidden.contains(id));
        let on_change = self.app.callback(move |is_shown: bool| {
            if is_shown {
                Action::ShowSources(ids.clone())
            } else {
                Action::HideSources(ids.clone())
            }
        });
        html! { <Checkbox label={label.to_owned()} {checked} {on_change} /> }
    }

    fn remove_button(&self, label: &str, sources: &[&SourceInfo]) -> Html {
        let ids = sources.iter().map(|source| source.id).collect();
        let onclick = self.app.remove_on_click(ids, Some(label.to_owned()));
        html! { <IconButton icon={Icon::Close} label={format!("Remove {label}")} {onclick} /> }
    }

    fn about(&self, source: &SourceInfo) -> Html {
        let format = source.format.clone().unwrap_or_default();
        match (&source.status, source.span) {
            (Status::Failed(reason), _) => html! { <p class="about error">{ reason }</p> },
            (Status::Skipped(reason), _) => {
                html! { <p class="about dim">{ format!("Left closed: {reason}.") }</p> }
            }
            (_, None) => html! { <p class="about dim">{ format }</p> },
            // Sources from different days are slivers on the timeline, so the times lead to each.
            (_, Some(span)) => {
                let text = format!("{format} · {}", start_and_length(span, self.zone, "%H:%M"));
                let onclick = self.app.on_click(Action::SetRange(Some(span.widened(MILLISECOND))));
                html! {
                    <button class="link about dim" data-tip="Zoom to this time" {onclick}>
                        { text }
                    </button>
                }
            }
        }
    }
}
