//! Links: opening the files that an address names, and going to a record or a finding.

use std::rc::Rc;

use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::app::{App, use_app, use_selector};
use super::browser::files::Choice;
use super::browser::{self, address, fetch};
use super::hooks::use_live_work;
use super::providers::{use_diagnosis, use_scope};
use super::state::{Action, Download, Motion, Target};
use crate::engine::analysis::findings::Finding;
use crate::engine::base::RecordId;
use crate::engine::query::Search;
use crate::engine::query::jobs::Rows;
use crate::engine::session::{Progress, Snapshot};

const NEEDS_THE_LOGS: &str = "The link is copied. It opens no files by itself, so whoever follows \
    it must drop the same logs. A link within a report needs nothing else.";

/// Opens what the address names and is not open yet, and seeks its target.
pub fn follow_address(app: &App) {
    let mut links = address::links();
    let mut opened = app.opened_links.borrow_mut();
    links.retain(|link| opened.insert(link.clone()));
    if !links.is_empty() {
        open(app, links);
    }
    app.dispatch(Action::Seek(address::target()));
}

/// A log does not consist of one address.
pub fn is_link(text: &str) -> bool {
    let text = text.trim();
    let has_scheme = ["http://", "https://"].iter().any(|scheme| text.starts_with(scheme));
    has_scheme && !text.contains(char::is_whitespace)
}

/// The files are opened together, so that a setup among them applies to the others.
pub fn open(app: &App, links: Vec<String>) {
    let downloader = app.clone();
    app.open_files(async move {
        let mut files = Vec::new();
        for link in links {
            let show = |progress| {
                let download = Download { link: link.clone(), progress };
                downloader.dispatch(Action::ShowDownload(Some(download)));
            };
            show(Progress::default());
            match fetch::download(&link, &show).await {
                Ok(file) => files.push(file),
                Err(cause) => {
                    let message = format!("{link} cannot be opened: {cause}.");
                    downloader.dispatch(Action::Notify(message));
                }
            }
        }
        downloader.dispatch(Action::ShowDownload(None));
        Choice::from(files)
    });
}

#[derive(Properties, PartialEq)]
pub struct CopyLinkProps {
    pub target: Target,
}

#[component]
pub fn CopyLinkButton(CopyLinkProps { target }: &CopyLinkProps) -> Html {
    let app = use_app();
    let is_report = !use_scope().snapshot.reports.is_empty();
    let copied = use_state(|| None);
    let label = if copied.as_ref() == Some(target) { "Link copied" } else { "Copy link" };
    let target = target.clone();
    let onclick = move |_| {
        let state = app.current_state();
        let search = Search { query: state.query.text().to_owned(), range: state.range };
        let link = address::of_target(&search, &target);
        let (app, copied, target) = (app.clone(), copied.setter(), target.clone());
        spawn_local(async move {
            if !browser::copy(&link).await {
                let message = format!("The browser did not allow copying. The link is {link}");
                return app.dispatch(Action::Notify(message));
            }
            copied.set(Some(target));
            if !is_report && address::links().is_empty() {
                app.dispatch(Action::Notify(NEEDS_THE_LOGS.to_owned()));
            }
        });
    };
    html! { <button {onclick}>{ label }</button> }
}

/// Goes to the target of the address, once there are logs to find it in. It draws nothing.
#[component]
pub fn TargetSeeker() -> Html {
    let app = use_app();
    let scope = use_scope();
    let diagnosis = use_diagnosis().value;
    let has_logs = scope.snapshot.complete && scope.snapshot.open_sources().next().is_some();
    let target = use_selector(|state| state.target.clone()).filter(|_| has_logs);
    let diagnosis = diagnosis.filter(|_| matches!(target, Some(Target::Finding(_))));
    use_live_work(&scope, (target, diagnosis), |scope, inputs| async move {
        match inputs {
            (Some(Target::Record { source, number }), _) => {
                show_record(&app, &scope.snapshot, &source, number).await;
            }
            (Some(Target::Finding(id)), Some(diagnosis)) => {
                show_finding(&app, &diagnosis.findings, &id);
            }
            _ => return Ok(()),
        }
        app.dispatch(Action::Seek(None));
        Ok(())
    });
    Html::default()
}

async fn show_record(app: &App, snapshot: &Rc<Snapshot>, name: &str, number: u64) {
    let mut row = None;
    if let Some(source) = snapshot.open_sources().find(|source| *source.name == *name) {
        let id = RecordId { source: source.id, record: number, ..RecordId::default() };
        row = app.session().record(snapshot, id, Rows::clipped_to(0)).await.ok().flatten();
    }
    let Some(row) = row else {
        let message = format!("The link leads to record {number} of {name}, which is not open.");
        return app.dispatch(Action::Notify(message));
    };
    app.dispatch(Action::Select(row.id));
    app.dispatch(Action::Move(Motion::To(row.id)));
}

fn show_finding(app: &App, findings: &[Finding], id: &str) {
    let Some(finding) = findings.iter().find(|finding| finding.id == id) else {
        let message = "The link leads to a finding that the open logs do not have.";
        return app.dispatch(Action::Notify(message.to_owned()));
    };
    app.dispatch(Action::RevealFinding(super::tabs::folds_around(finding, findings)));
    // It can take the focus only once it is drawn.
    let selector = format!(".finding[open] > summary[data-group={:?}]", finding.group);
    gloo::timers::callback::Timeout::new(0, move || browser::focus(&selector)).forget();
}
