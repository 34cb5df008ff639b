//! The source list: a tree of files, each with its format, count and span.

use std::collections::{BTreeMap, BTreeSet};

use yew::prelude::*;

use super::app::App;
use super::browser;
use super::hooks::use_app;
use super::state::{Action, Dialog};
use super::widgets::{
    Icon, button, checkbox, count, group, input, set_to, setter, span, tag, when,
};
use crate::engine::base::time::MILLISECOND;
use crate::engine::base::units::plural;
use crate::engine::index::{SourceInfo, Status};

/// With more sources than this, folders start closed and the list gets a filter.
const FEW: usize = 12;
const SHOWN_IN_FOLDER: usize = 100;

struct Tree<'a> {
    app: &'a App,
    open_at_first: bool,
    /// The folders that the user has opened or closed.
    toggled: UseStateHandle<BTreeSet<String>>,
}

#[function_component]
pub fn Sources() -> Html {
    let (app, filter, toggled) = (use_app(), use_state(String::new), use_state(BTreeSet::new));
    let (all, wanted) = (&app.scope.snapshot.sources, filter.to_lowercase());
    let shown: Vec<&SourceInfo> =
        all.iter().filter(|source| source.name.to_lowercase().contains(&wanted)).collect();
    group(
        "section",
        "sources",
        [
            group(
                "div",
                "title",
                [
                    tag("h2", "", "Sources"),
                    span("dim", plural(all.len() as u64, "file")),
                    span("spacer", ""),
                    button(
                        "quiet",
                        "Add files",
                        Callback::from(|_| browser::click("#choose-files")),
                    ),
                ],
            ),
            when(all.len() > FEW || !filter.is_empty(), || {
                input("Filter the sources", "Filter by name", &filter, setter(&filter))
            }),
            Tree { app: &app, open_at_first: shown.len() <= FEW, toggled }.folder(&shown, 0),
        ],
    )
}

impl Tree<'_> {
    /// `sources` share the first `start` bytes of their names.
    fn folder(&self, sources: &[&SourceInfo], start: usize) -> Html {
        let (mut folders, mut files) = (BTreeMap::<&str, Vec<&SourceInfo>>::new(), Vec::new());
        for source in sources {
            match source.name[start..].find('/') {
                Some(slash) => {
                    folders.entry(&source.name[..start + slash + 1]).or_default().push(source)
                }
                None => files.push(*source),
            }
        }
        let entries = folders.len() + files.len();
        let folders = folders.iter().map(|(path, inside)| {
            if let [only] = inside[..] {
                self.file(only, start)
            } else {
                self.branch(path, inside, start)
            }
        });
        let more = when(entries > SHOWN_IN_FOLDER, || {
            tag("li", "dim", format!("and {} more; use the filter", entries - SHOWN_IN_FOLDER))
        });
        tag(
            "ul",
            "",
            folders
                .chain(files.iter().map(|source| self.file(source, start)))
                .take(SHOWN_IN_FOLDER)
                .chain([more])
                .collect::<Html>(),
        )
    }

    fn shown_box(&self, label: &str, sources: &[&SourceInfo]) -> Html {
        let ids = sources.iter().map(|source| source.id).collect();
        let shown = sources.iter().any(|source| !self.app.scope.hidden.contains(&source.id));
        checkbox(label.to_owned(), shown, self.app.act(Action::Hide(ids, shown)))
    }

    fn remove(&self, label: &str, sources: &[&SourceInfo]) -> Html {
        let ids = sources.iter().map(|source| source.id).collect();
        Icon::Close.button(format!("Remove {label}"), self.app.remove(ids, Some(label.to_owned())))
    }

    fn branch(&self, path: &str, inside: &[&SourceInfo], start: usize) -> Html {
        let (open, label) = (self.open_at_first != self.toggled.contains(path), &path[start..]);
        let toggled = self
            .toggled
            .symmetric_difference(&BTreeSet::from([path.to_owned()]))
            .cloned()
            .collect();
        let chevron = if open { Icon::Down } else { Icon::Right };
        let head = [
            chevron.button(format!("Open or close {label}"), set_to(&self.toggled, toggled)),
            self.shown_box(label, inside),
            count(inside.iter().map(|source| source.records).sum()),
            group("span", "actions", [self.remove(label, inside)]),
        ];
        group(
            "li",
            "",
            [group("div", "line", head), when(open, || self.folder(inside, path.len()))],
        )
    }

    fn file(&self, source: &SourceInfo, start: usize) -> Html {
        let (label, settings) =
            (&source.name[start..], self.app.act(Action::Dialog(Some(Dialog::Source(source.id)))));
        let about = match &source.status {
            Status::Failed(message) => tag("p", "about error", message.clone()),
            Status::Skipped(reason) => tag("p", "about dim", format!("Left closed: {reason}.")),
            _ => self.format_and_times(source),
        };
        let name = if source.layout.is_some() && source.records > 0 {
            self.shown_box(label, &[source])
        } else {
            span("check dim", label.to_owned())
        };
        let actions = group(
            "span",
            "actions",
            [
                Icon::Settings.button(format!("Settings of {label}"), settings.clone()),
                self.remove(label, &[source]),
            ],
        );
        let warnings = source
            .warnings
            .iter()
            .map(|warning| button("link about warn", warning.clone(), settings.clone()));
        group(
            "li",
            "",
            [
                group("div", "line", [name, count(source.records), actions]),
                about,
                warnings.collect(),
            ],
        )
    }

    /// Sources from different days are slivers on the timeline, so the times lead to each.
    fn format_and_times(&self, source: &SourceInfo) -> Html {
        let format = source.format.clone().unwrap_or_default();
        let Some(times) = source.span else { return tag("p", "about dim", format) };
        let text = format!("{format} · {}", self.app.start_and_length(times, "%H:%M"));
        let onclick = self.app.act(Action::Range(Some(times.widened(MILLISECOND))));
        html! { <button class="link about dim" data-tip="Zoom to this time" {onclick}>{text}</button> }
    }
}
