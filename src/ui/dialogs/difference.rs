//! "What is different here?"

use yew::prelude::*;

use crate::engine::analysis::difference::Standouts;
use crate::engine::query::edit;
use crate::engine::session::analysis;
use crate::ui::hooks::{use_app, use_work};
use crate::ui::state::Action;
use crate::ui::widgets::{button, message, outcome, percent, rest_of_list, span, table, tag};

#[function_component]
pub fn Difference() -> Html {
    let app = use_app();
    let session = app.session();
    let standouts = use_work((app.scope.clone(), app.query.clone()), |(scope, query)| async move {
        analysis::standouts(&session, &scope, &query).await
    });
    outcome(
        &standouts,
        "Comparing this time range with the rest…",
        |Standouts { listed, left_out, sampled }| {
            if listed.is_empty() {
                return message(
                    "Nothing stands out",
                    "No value or pattern is commoner in this time range than outside it, beyond what chance would do.",
                    Html::default(),
                );
            }
            let rows = listed.iter().map(|item| {
                let show =
                    app.act(Action::Drill(edit::equals(&item.field, &item.value.as_str().into())));
                vec![
                    span("dim code", item.field.clone()),
                    button("link code", item.value.clone(), show),
                    span("number", percent(item.inside)),
                    span("number", percent(item.outside)),
                ]
            });
            let basis = if *sampled { " They are estimates from a random sample." } else { "" };
            let about = format!(
                "Shares of the records inside and outside the selected range, patterns first.{basis}"
            );
            Html::from_iter([
                tag("p", "dim", about),
                table(&["field", "value", ">here", ">elsewhere"], rows),
                rest_of_list(listed.len() + left_out, listed.len(), "difference", ""),
            ])
        },
    )
}
