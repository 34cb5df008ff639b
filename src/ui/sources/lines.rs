//! The lines of the source list, one for each group and file.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use yew::prelude::*;

use super::tree::{CLOSED_FILES, Group, Node};
use crate::engine::base::SourceId;
use crate::engine::base::time::{MILLISECOND, Zone};
use crate::engine::base::units::plural;
use crate::engine::index::{SourceInfo, Status};
use crate::engine::session::Scope;
use crate::ui::app::App;
use crate::ui::state::{Action, Dialog};
use crate::ui::text::start_and_length;
use crate::ui::widgets::{Checkbox, Icon, IconButton, count, number};

const SHOWN_IN_GROUP: usize = 300;

pub struct Lines<'a> {
    pub app: &'a App,
    pub scope: &'a Rc<Scope>,
    pub zone: Zone,
    pub open_at_first: bool,
    /// Whether each group that the user has opened or closed is open, by its path.
    pub opened: &'a BTreeMap<String, bool>,
}

fn ids(sources: &[&SourceInfo]) -> Vec<SourceId> {
    sources.iter().map(|source| source.id).collect()
}

fn has_records(source: &SourceInfo) -> bool {
    source.layout.is_some() && source.records > 0
}

impl Lines<'_> {
    /// With `in_detail`, each file has a second line about it.
    pub fn list(&self, nodes: &[Node], in_detail: bool) -> Html {
        let unlisted = nodes.len().saturating_sub(SHOWN_IN_GROUP);
        let item = |node: &Node| match node {
            Node::File { label, source } => self.file(label, source, in_detail),
            Node::Group(group) => self.group(group),
        };
        html! {
            <ul>
                { for nodes.iter().take(SHOWN_IN_GROUP).map(item) }
                if unlisted > 0 {
                    <li class="dim">{ format!("and {unlisted} more; use the filter") }</li>
                }
            </ul>
        }
    }

    fn group(&self, Group { path, label, sources, children }: &Group) -> Html {
        let open = self.opened.get(path).copied().unwrap_or(self.open_at_first);
        let toggle = self.app.on_click(Action::OpenSourceGroup { path: path.clone(), open: !open });
        let size = if path.starts_with(CLOSED_FILES) {
            number(plural(sources.len() as u64, "file"))
        } else {
            count(sources.iter().map(|source| source.records).sum())
        };
        html! {
            <li class={(path == CLOSED_FILES).then_some("closed")}>
                <div class="line">
                    <button
                        class="quiet chevron"
                        aria-label={format!("Open or close {label}")}
                        aria-expanded={open.to_string()}
                        onclick={toggle}
                    >
                        { Icon::chevron(open).html() }
                    </button>
                    { self.name(label, sources) }
                    { size }
                    <span class="actions">
                        { self.only_button(label, sources) }
                        { self.remove_button(label, sources) }
                    </span>
                </div>
                if open { { self.list(children, true) } }
            </li>
        }
    }

    fn file(&self, label: &str, source: &SourceInfo, in_detail: bool) -> Html {
        let open_settings = self.app.on_click(Action::OpenDialog(Dialog::Source(source.id)));
        let path = (label != &*source.name).then(|| source.name.to_string());
        html! {
            <li class="file">
                <div class="line" data-tip={path}>
                    { self.name(label, &[source]) }
                    if source.is_open() { { count(source.records) } }
                    <span class="actions">
                        { self.only_button(label, &[source]) }
                        <IconButton
                            icon={Icon::Settings}
                            label={format!("Settings of {label}")}
                            onclick={&open_settings}
                        />
                        { self.remove_button(label, &[source]) }
                    </span>
                </div>
                if in_detail || !source.is_open() { { self.about(source) } }
                for warning in &source.warnings {
                    <button
                        class="link about warn"
                        data-tip={warning.clone()}
                        onclick={&open_settings}
                    >
                        { warning }
                    </button>
                }
            </li>
        }
    }

    /// With a box that shows or hides the records, if there are any.
    fn name(&self, label: &str, sources: &[&SourceInfo]) -> Html {
        let with_records: Vec<_> =
            sources.iter().copied().filter(|source| has_records(source)).collect();
        let ids = ids(&with_records);
        if ids.is_empty() {
            return html! { <span class="dim name">{ label }</span> };
        }
        let checked = ids.iter().any(|id| !self.scope.hidden.contains(id));
        let on_change = self.app.callback(move |is_shown: bool| {
            if is_shown {
                Action::ShowSources(ids.clone())
            } else {
                Action::HideSources(ids.clone())
            }
        });
        html! { <Checkbox label={label.to_owned()} {checked} {on_change} /> }
    }

    fn only_button(&self, label: &str, sources: &[&SourceInfo]) -> Html {
        if !sources.iter().any(|source| has_records(source)) {
            return Html::default();
        }
        let own = BTreeSet::from_iter(ids(sources));
        let scope = self.scope.clone();
        let onclick = self.app.callback(move |_| {
            let all = scope.snapshot.sources.iter().filter(|source| has_records(source));
            let others = all.map(|source| source.id).filter(|id| !own.contains(id));
            Action::HideOnly(others.collect())
        });
        html! {
            <button
                class="quiet only"
                aria-label={format!("Show only {label}")}
                data-tip="Show only this"
                {onclick}
            >
                { "only" }
            </button>
        }
    }

    fn remove_button(&self, label: &str, sources: &[&SourceInfo]) -> Html {
        let onclick = self.app.remove_on_click(ids(sources), Some(label.to_owned()));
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
