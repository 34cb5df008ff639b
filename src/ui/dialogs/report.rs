//! Saving a report: what goes in, what is redacted, and how large it will be.

use std::rc::Rc;

use futures::FutureExt;
use yew::prelude::*;

use super::saving::{problem, query_problem, use_saving};
use crate::engine::base::scan::clip;
use crate::engine::base::units::{format_bytes, format_count, plural};
use crate::engine::base::{Result, limits};
use crate::engine::report::redact::ReplacedKind;
use crate::engine::report::{Investigation, Redaction, Viewer};
use crate::engine::session::Scope;
use crate::engine::session::report::{self, Estimate, Order};
use crate::ui::app::App;
use crate::ui::browser;
use crate::ui::browser::download::Download;
use crate::ui::hooks::{use_app, use_work};
use crate::ui::state::{Action, ReportChoices};
use crate::ui::tabs::title_and_summary;
use crate::ui::widgets::{
    button, checkbox, count, group, labelled, outcome, span, table, tag, text_area, when,
};

const CAUTION: &str = "Redaction cannot catch everything: names, hosts and secrets in unusual places stay. \
    Open the report and check it before you send it.";

fn order(app: &App, key: u128) -> Result<Order> {
    if let Some(error) = query_problem(app) {
        return Err(error);
    }
    let ReportChoices { excerpt, redact, patterns } = &app.state.report;
    let patterns = patterns.lines().filter(|line| !line.trim().is_empty());
    let redaction = redact.then(|| Redaction::new(key, patterns)).transpose()?;
    let hidden = app.scope.hidden.iter().filter_map(|id| app.scope.snapshot.source(*id));
    let desk = app.state.desk.clone();
    let investigation = Investigation {
        title: desk.title,
        summary: desk.summary,
        query: app.query.text().to_owned(),
        range: app.state.range,
        columns: desk.columns,
        pinned: desk.pinned,
        highlights: desk.highlights,
        hidden: hidden.map(|source| source.name.to_string()).collect(),
        tab: app.state.place.tab.map(|tab| tab.name().to_owned()),
        zone: app.zone(),
        ..Investigation::default()
    };
    Ok(Order {
        investigation,
        notes: app.notes.to_vec(),
        scope: (*app.scope).clone(),
        excerpt: *excerpt,
        redaction,
    })
}

/// A title is redacted only inside the report, so it names the file only where nothing is.
fn file_name(order: &Order) -> String {
    let title = if order.redaction.is_none() {
        order.investigation.title.to_lowercase()
    } else {
        String::new()
    };
    let words: Vec<&str> =
        title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        "logfall-report.html".to_owned()
    } else {
        format!("{}.html", clip(&words.join("-"), 80))
    }
}

async fn save(app: App, mut order: Order, viewer: Result<Rc<Viewer>>) -> Result<()> {
    let session = app.session();
    let snapshot = session.loaded().await;
    order.notes = app.notebook().notes(&session, &snapshot).await;
    order.investigation.deleted_notes = app.notebook().deleted_notes(&snapshot);
    order.scope = Scope { snapshot, ..order.scope };
    let download = Download::default();
    report::write(&session, &order, &*viewer?, &mut |text| download.write(text)).await?;
    download.save(&file_name(&order))
}

#[function_component]
pub fn Report() -> Html {
    let app = use_app();
    let saving = use_saving(&app);
    let order = order(&app, *use_memo((), |()| browser::random()));
    let viewer = use_memo((), |()| browser::boot::viewer().map(Rc::new));

    // Neither the title nor the summary changes the size noticeably, so typing them estimates nothing again.
    let mut sized = order.clone().ok();
    if let Some(order) = &mut sized {
        order.investigation.title.clear();
        order.investigation.summary.clear();
    }
    let estimate = use_work(sized, |order| {
        let (session, viewer) = (app.session(), (*viewer).clone());
        async move {
            let Some(order) = order else { return futures::future::pending().await };
            report::estimate(&session, &order, &*viewer?).await
        }
    });

    let ending = match order {
        Err(error) => problem(&error),
        Ok(order) => {
            let (saved, starting) = (app.clone(), saving.clone());
            let write = move |_| {
                starting.start(save(saved.clone(), order.clone(), (*viewer).clone()).boxed_local())
            };
            Html::from_iter([
                outcome(&estimate, "Working out its size…", |estimate| preview(&app, estimate)),
                group("div", "buttons", [button("primary", "Save", write.into()), saving.status()]),
            ])
        }
    };
    let about = "One HTML file that opens offline, with this viewer, the records, your query and your notes.";
    group("div", "form", [tag("p", "dim", about), title_and_summary(&app), choices(&app), ending])
}

fn choices(app: &App) -> Html {
    let chosen = &app.state.report;
    let choose = app.act_on(Action::ChooseReport);
    let [for_excerpt, for_redact, for_patterns] = [(); 3].map(|()| chosen.clone());
    let set_excerpt =
        choose.reform(move |excerpt| ReportChoices { excerpt, ..for_excerpt.clone() });
    let set_redact = choose.reform(move |redact| ReportChoices { redact, ..for_redact.clone() });
    let set_patterns =
        choose.reform(move |patterns| ReportChoices { patterns, ..for_patterns.clone() });
    let shown = plural(app.view.as_ref().map_or(0, |view| view.total), "record");
    let all = format_count(app.scope.snapshot.records());
    Html::from_iter([
        checkbox(
            format!("Keep only the current filter and range: {shown} of {all}"),
            chosen.excerpt,
            set_excerpt,
        ),
        checkbox(
            "Replace addresses, tokens, passwords and keys with pseudonyms",
            chosen.redact,
            set_redact,
        ),
        when(chosen.redact, || {
            let patterns = text_area(
                "Your own patterns",
                "One regular expression to a line",
                &chosen.patterns,
                set_patterns,
            );
            Html::from_iter([tag("p", "note", CAUTION), labelled("Your own patterns", patterns)])
        }),
    ])
}

fn preview(app: &App, Estimate { records, notes, bytes, replaced, sampled }: &Estimate) -> Html {
    let rows = replaced.0.iter().map(|(kind, ReplacedKind { count: total, examples })| {
        vec![
            span("", kind.name()),
            count(*total),
            examples
                .iter()
                .map(|(value, pseudonym)| tag("div", "code", format!("{value} → {pseudonym}")))
                .collect(),
        ]
    });
    let counted = if *sampled { ">in a sample" } else { ">replaced" };
    let left_out = app.notes.len().saturating_sub(*notes) as u64;
    let hidden = if app.state.report.excerpt { 0 } else { app.scope.hidden.len() as u64 };
    Html::from_iter([
        when(app.state.report.redact, || table(&["kind", counted, "for example"], rows)),
        tag("p", "", format!("{}, about {}.", plural(*records, "record"), format_bytes(*bytes))),
        when(*notes > 0, || tag("p", "", format!("It holds {}.", plural(*notes as u64, "note")))),
        when(left_out > 0, || {
            tag(
                "p",
                "",
                format!(
                    "It leaves out {} on records that it does not hold.",
                    plural(left_out, "note")
                ),
            )
        }),
        when(hidden > 0, || {
            tag("p", "note", format!("It holds {} too.", plural(hidden, "hidden source")))
        }),
        when(*bytes > limits::REPORT_BYTES, || {
            tag(
                "p",
                "note",
                "A browser may not open a file this large directly. It can still be dropped on logfall.",
            )
        }),
    ])
}
