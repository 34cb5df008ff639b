//! The Findings tab. Recurrences fold into one row.

use std::collections::BTreeSet;

use yew::prelude::*;

use super::around;
use crate::engine::analysis::findings::{Evidence, Finding, fold};
use crate::engine::base::units::plural;
use crate::engine::format::mask;
use crate::engine::query::jobs::{Row, Rows};
use crate::ui::app::App;
use crate::ui::hooks::{use_app, use_work};
use crate::ui::state::{Action, Tab};
use crate::ui::widgets::{button, facts, group, level, message, span, tag, when, working};

const QUOTED_RECORDS: usize = 4;

#[function_component]
pub fn Findings() -> Html {
    let app = use_app();
    if let Some(error) = &app.diagnosis_error {
        return message(
            "The findings cannot be worked out",
            error.message.clone(),
            Html::default(),
        );
    }
    let Some(diagnosis) = &app.diagnosis else { return working("Looking for what went wrong…") };
    if diagnosis.findings.is_empty() {
        return message(
            "No findings",
            "logfall saw no stall, crash, restart, burst of errors or silence. That is not proof that all was well.",
            button("", "See the patterns", app.act(Action::Tab(Tab::Patterns))),
        );
    }
    let groups = fold(diagnosis.findings.iter().filter(|finding| app.scope.holds(finding)));
    let hidden = fold(&diagnosis.findings).len() - groups.len();
    let (place, way_there) = hiding_place(&app);
    if groups.is_empty() {
        return message(
            "No findings here",
            format!("{} {place}.", plural(hidden as u64, "finding")),
            way_there,
        );
    }
    // An open finding fills the panel, and would hide that there are more.
    let few = groups.len() <= 2;
    let row = |(at, occurrences): (usize, Vec<&Finding>)| {
        let (worst, occurrences): (_, Vec<_>) =
            (occurrences[0], occurrences.into_iter().cloned().collect());
        let cause = worst
            .cause_among(&diagnosis.findings)
            .map(|cause| cause.title.clone())
            .unwrap_or_default();
        html! { <Group key={&*worst.id} {occurrences} {cause} open_at_first={at == 0 && few}/> }
    };
    let left_out = when(diagnosis.left_out > 0, || {
        tag(
            "p",
            "dim padded",
            format!("{} left out.", plural(diagnosis.left_out as u64, "lesser finding")),
        )
    });
    let elsewhere = when(hidden > 0, || {
        group(
            "p",
            "dim padded",
            [format!("{} {place}. ", plural(hidden as u64, "more finding")).into(), way_there],
        )
    });
    Html::from_iter([elsewhere, groups.into_iter().enumerate().map(row).collect(), left_out])
}

/// Where the findings are that the range or the choice of sources hides, and the way there.
fn hiding_place(app: &App) -> (&'static str, Html) {
    match app.scope.range {
        Some(_) => {
            ("outside this time range", button("", "Zoom out", app.act(Action::Range(None))))
        }
        None => ("in hidden sources", Html::default()),
    }
}

#[derive(Properties, PartialEq)]
struct Props {
    /// The worst first.
    occurrences: Vec<Finding>,
    cause: String,
    open_at_first: bool,
}

#[function_component]
fn Group(Props { occurrences, cause, open_at_first }: &Props) -> Html {
    let (app, worst) = (use_app(), &occurrences[0]);
    let open = app.state.place.open_findings.get(&worst.group).copied().unwrap_or(*open_at_first);
    let quoted = use_quotes(&app, if open { &worst.evidence } else { &[] });
    let head = [
        level(Some(worst.severity.level())),
        span("name", worst.title.clone()),
        when(occurrences.len() > 1, || span("badge", format!("{}×", occurrences.len()))),
        span("dim number", time(&app, worst)),
    ];
    let [clients, resources, leases] = worst.affected.describe();
    let about = facts([
        ("Caused by", cause.clone()),
        clients,
        resources,
        leases,
        ("Check next", worst.advice.replace('`', "")),
    ]);
    let mut in_order: Vec<&Finding> = occurrences.iter().collect();
    in_order.sort_by_key(|finding| (finding.id != worst.id, finding.span.start));
    let each = in_order.iter().map(|finding| occurrence(&app, finding, occurrences.len() > 1));
    let body = [tag("p", "", worst.explanation.clone()), about, quoted, each.collect()];
    let toggle = app.act(Action::OpenFinding(worst.group.clone(), !open));
    // The state opens it, and not the browser, so that the two cannot disagree.
    let onclick = toggle.reform(|click: MouseEvent| click.prevent_default());
    html! { <details class="finding" {open}><summary {onclick}>{for head}</summary>{group("div", "", body)}</details> }
}

/// One record for each of the first few kinds of message in `evidence`.
#[hook]
fn use_quotes(app: &App, evidence: &[Evidence]) -> Html {
    let session = app.session();
    let rows = use_work(
        (app.scope.snapshot.clone(), evidence.to_vec()),
        |(snapshot, evidence)| async move {
            let (mut rows, mut shapes) = (Vec::new(), BTreeSet::new());
            for id in evidence.iter().map(|evidence| evidence.pointer.id) {
                let Some(row) = session.record(&snapshot, id, Rows::clipped_to(300)).await? else {
                    continue;
                };
                let mut shape = String::new();
                mask(&row.message, &mut shape);
                rows.extend(shapes.insert(shape).then_some(row));
            }
            // A warning says more than the traces around it.
            rows.sort_by_key(|row| std::cmp::Reverse(row.level));
            rows.truncate(QUOTED_RECORDS);
            Ok(rows)
        },
    );
    let quote = |row: &Row| {
        let error = row.extra_fields().find(|(name, _)| name == "err" || name == "error");
        let error = error.map(|(_, error)| format!(": {}", error.to_text())).unwrap_or_default();
        let parts = [
            level(row.level),
            span(
                "dim",
                format!("{}:{}", row.source.rsplit('/').next().unwrap_or_default(), row.line),
            ),
            span("name", row.message.clone() + &error),
            span("number", row.duration.map(|duration| duration.to_string()).unwrap_or_default()),
        ];
        html! { <button onclick={app.act(Action::Select(Some(row.id)))}>{for parts}</button> }
    };
    tag(
        "div",
        "quotes",
        rows.value.iter().flat_map(|rows| rows.iter()).map(quote).collect::<Html>(),
    )
}

fn time(app: &App, finding: &Finding) -> String {
    finding.interval().map(|span| app.start_and_length(span, "%H:%M:%S")).unwrap_or_default()
}

fn occurrence(app: &App, finding: &Finding, titled: bool) -> Html {
    let mut by_source: Vec<&Evidence> = finding.evidence.iter().collect();
    by_source.sort_by_key(|evidence| (evidence.pointer.id.source, evidence.pointer.line));
    let evidence = by_source.chunk_by(|a, b| a.source == b.source).flat_map(|together| {
        let lines = together.iter().map(|Evidence { pointer, .. }| {
            button("link code", pointer.line.to_string(), app.act(Action::Select(Some(pointer.id))))
        });
        let noun = if together.len() > 1 { "lines" } else { "line" };
        std::iter::once(span("dim", format!("{}, {noun}", together[0].source))).chain(lines)
    });
    let show = button(
        "",
        "Show its records",
        app.show(finding.query_at_any_time.clone(), finding.interval().map(around)),
    );
    group(
        "div",
        "occurrence",
        [
            when(titled, || tag("p", "", format!("{}: {}", time(app, finding), finding.title))),
            show,
            evidence.collect(),
        ],
    )
}
