//! Saving a report: what goes in, what is redacted, and how large it will be.

use std::rc::Rc;

use yew::prelude::*;

use super::export::save;
use crate::engine::expression::Expression;
use crate::engine::report::{Estimate, Investigation, Order, Redaction};
use crate::engine::scan::clip;
use crate::engine::session::Scope;
use crate::engine::units::{format_bytes, format_count, plural};
use crate::engine::{Result, limits};
use crate::ui::app::App;
use crate::ui::browser::{self, download::Download};
use crate::ui::hooks::{use_app, use_work};
use crate::ui::tabs::title_and_summary;
use crate::ui::widgets::{
    button, checkbox, count, group, labelled, outcome, setter, span, table, tag, text_area, when,
};

fn order(app: &App, excerpt: bool, redaction: Option<(u128, &str)>) -> Result<Order> {
    let patterns =
        |text: &str| text.lines().filter(|line| !line.trim().is_empty()).map(Expression::new).collect::<Result<_>>();
    let redaction =
        redaction.map(|(key, text)| patterns(text).map(|patterns| Redaction { key, patterns })).transpose()?;
    let investigation = Investigation {
        query: app.query.1.clone(),
        tab: Some(app.state.tab().name().to_owned()),
        ..app.state.investigation.clone()
    };
    Ok(Order { investigation, scope: (*app.scope).clone(), excerpt, redaction })
}

/// A title is redacted only inside the report, so it names the file only where nothing is.
fn file_name(order: &Order) -> String {
    let title = if order.redaction.is_none() { order.investigation.title.to_lowercase() } else { String::new() };
    let words: Vec<&str> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "logfall-report.html".to_owned() } else { format!("{}.html", clip(&words.join("-"), 80)) }
}

#[function_component]
pub fn Report() -> Html {
    let app = use_app();
    let (excerpt, redact, patterns, running) =
        (use_state(|| false), use_state(|| false), use_state(String::new), use_state(|| None));
    let key = *use_memo((), |()| browser::random());
    let order = order(&app, *excerpt, redact.then_some((key, &patterns)));
    let (session, viewer) = (app.session(), use_memo((), |()| browser::boot::viewer().map(Rc::new)));
    // Neither the title nor the notes change the size noticeably, so typing them estimates nothing again.
    let sized = order.clone().map(|order| Order {
        investigation: Investigation { query: order.investigation.query, ..Investigation::default() },
        ..order
    });
    let estimate = use_work(sized, |order| {
        let viewer = (*viewer).clone();
        async move { session.estimate_report(&order?, &*viewer?).await }
    });
    let write = {
        let (app, running) = (app.clone(), running.clone());
        Callback::from(move |_| {
            let (order, session, viewer) = (order.clone(), app.session(), (*viewer).clone());
            save(&app, &running, async move {
                let (order, viewer, download) = (order?, viewer?, Download::default());
                let order = Order { scope: Scope { snapshot: session.loaded().await, ..order.scope }, ..order };
                session.write_report(&order, &viewer, &mut |text| download.write(text)).await?;
                download.save(&file_name(&order))
            });
        })
    };
    let (all, shown) = (app.scope.snapshot.records(), app.view.as_ref().map_or(0, |view| view.total));
    group(
        "div",
        "form",
        [
            tag(
                "p",
                "dim",
                "One HTML file that opens offline, with this viewer, the records, your query and your notes.",
            ),
            title_and_summary(&app),
            checkbox(
                format!("Keep only the current filter and range: {} of {}", plural(shown, "record"), format_count(all)),
                *excerpt,
                setter(&excerpt),
            ),
            checkbox("Replace addresses, tokens, passwords and keys with pseudonyms", *redact, setter(&redact)),
            when(*redact, || {
                Html::from_iter([
                    tag(
                        "p",
                        "note",
                        "Redaction cannot catch everything: names, hosts and secrets in unusual places stay. Open the report and check it before you send it.",
                    ),
                    labelled(
                        "Your own patterns",
                        text_area(
                            "Your own patterns",
                            "One regular expression to a line",
                            &patterns,
                            setter(&patterns),
                        ),
                    ),
                ])
            }),
            outcome(&estimate, "Working out its size…", |estimate| preview(estimate, *redact)),
            group("div", "buttons", [button("primary", if running.is_some() { "Writing…" } else { "Save" }, write)]),
        ],
    )
}

fn preview(Estimate { records, bytes, replaced, sampled }: &Estimate, redact: bool) -> Html {
    let rows = replaced.0.iter().map(|(kind, (total, examples))| {
        vec![
            span("", kind.clone()),
            count(*total),
            examples.iter().map(|(value, pseudonym)| tag("div", "code", format!("{value} → {pseudonym}"))).collect(),
        ]
    });
    Html::from_iter([
        when(redact, || table(&["kind", if *sampled { ">in a sample" } else { ">replaced" }, "for example"], rows)),
        tag("p", "", format!("{}, about {}.", plural(*records, "record"), format_bytes(*bytes))),
        when(*bytes > limits::REPORT_BYTES, || {
            tag("p", "note", "A browser may not open a file this large directly. It can still be dropped on logfall.")
        }),
    ])
}
