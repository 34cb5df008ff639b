//! The Findings tab. Recurrences fold into one row.

use yew::prelude::*;

use super::around;
use crate::engine::analysis::findings::{Finding, fold};
use crate::engine::arrange::Arrange;
use crate::engine::units::{format_duration, plural};
use crate::ui::app::App;
use crate::ui::hooks::use_app;
use crate::ui::state::{Action, Tab};
use crate::ui::widgets::{button, facts, group, level, message, span, tag, when};

#[function_component]
pub fn Findings() -> Html {
    let app = use_app();
    if let Some(error) = &app.diagnosis_error {
        return message("The findings cannot be worked out", error.message.clone(), Html::default());
    }
    let Some(diagnosis) = &app.diagnosis else { return message("Looking for what went wrong…", "", Html::default()) };
    let groups = fold(diagnosis.findings.iter().filter(|finding| finding.is_in(&app.scope)));
    if groups.is_empty() {
        let (title, action) = if app.scope.range.is_some() {
            ("No findings in this time range", button("", "Zoom out", app.act(Action::Range(None))))
        } else {
            ("No findings", button("", "See the patterns", app.act(Action::Tab(Tab::Patterns))))
        };
        return message(
            title,
            "logfall saw no stall, crash, restart, burst of errors or silence. That is not proof that all was well.",
            action,
        );
    }
    let row = |(at, occurrences): (usize, &Vec<&Finding>)| {
        let worst = occurrences[0];
        let head = [
            level(Some(worst.severity.level())),
            span("name", worst.title.clone()),
            when(occurrences.len() > 1, || span("badge", format!("{}×", occurrences.len()))),
            span("dim number", time(&app, worst)),
        ];
        let cause = diagnosis
            .findings
            .iter()
            .find(|other| Some(&other.id) == worst.caused_by.as_ref())
            .map(|cause| cause.title.clone());
        let affected = &worst.affected;
        let about = facts([
            ("Caused by", cause.unwrap_or_default()),
            ("Clients", affected.clients.join(", ")),
            ("Resources", affected.resources.join(", ")),
            ("Leases at risk", affected.leases.join(", ")),
            ("Check next", worst.advice.replace('`', "")),
        ]);
        let mut in_order = occurrences.clone();
        in_order.arrange_by_key(|finding| finding.span.start);
        let each = in_order.iter().map(|finding| occurrence(&app, finding, occurrences.len() > 1));
        html! { <details key={&*worst.id} class="finding" open={at == 0}>{group("summary", "", head)}{group("div", "", [tag("p", "", worst.explanation.clone()), about, each.collect()])}</details> }
    };
    let left_out = when(diagnosis.left_out > 0, || {
        tag("p", "dim padded", format!("{} left out.", plural(diagnosis.left_out as u64, "lesser finding")))
    });
    Html::from_iter([groups.iter().enumerate().map(row).collect(), left_out])
}

fn time(app: &App, finding: &Finding) -> String {
    let length = |nanos| if nanos > 0 { format!(" + {}", format_duration(nanos)) } else { String::new() };
    finding.interval().map(|span| app.date_and(span.start, "%H:%M:%S") + &length(span.length())).unwrap_or_default()
}

fn occurrence(app: &App, finding: &Finding, titled: bool) -> Html {
    let mut last_source = "";
    let evidence = finding.evidence.iter().map(|evidence| {
        let name = if std::mem::replace(&mut last_source, &evidence.source) == &*evidence.source {
            ""
        } else {
            &evidence.source
        };
        button(
            "link code",
            format!("{name}:{}", evidence.pointer.line),
            app.act(Action::Select(Some(evidence.pointer.id))),
        )
    });
    let show = button(
        "",
        "Show its records",
        app.act(Action::Show(finding.query_at_any_time(), finding.interval().map(around))),
    );
    group(
        "div",
        "occurrence",
        [
            when(titled, || tag("p", "", format!("{}: {}", time(app, finding), finding.title))),
            show,
            span("dim", "Evidence"),
            evidence.collect(),
        ],
    )
}
