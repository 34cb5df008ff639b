//! "What is different here?"

use yew::prelude::*;

use super::Modal;
use crate::engine::analysis::difference::{Standout, Standouts};
use crate::engine::query::edit;
use crate::engine::session::analysis;
use crate::ui::app::{App, use_app, use_query};
use crate::ui::hooks::use_work;
use crate::ui::providers::use_scope;
use crate::ui::state::Action;
use crate::ui::text::percent;
use crate::ui::widgets::ListColumn::{Left, Right};
use crate::ui::widgets::{Message, RestOfList, list, number, outcome};

const NOTHING: &str = "No value or pattern is commoner in this time range than outside it, beyond \
    what chance would do.";

#[component]
pub fn DifferenceDialog() -> Html {
    let app = use_app();
    let session = app.session();
    let scope = use_scope();
    let query = use_query();
    let standouts = use_work((scope, query), |(scope, query)| async move {
        analysis::standouts(&session, &scope, &query).await
    });
    let doing = "Comparing this time range with the rest…";
    html! {
        <Modal title="What is different here?" wide=true>
            { outcome(&standouts, doing, |standouts| differences(&app, standouts)) }
        </Modal>
    }
}

fn differences(app: &App, Standouts { listed, left_out, sampled }: &Standouts) -> Html {
    if listed.is_empty() {
        return html! { <Message title="Nothing stands out" detail={NOTHING} /> };
    }
    let columns = [Left("field"), Left("value"), Right("here"), Right("elsewhere")];
    html! {
        <>
            <p class="dim">
                { "Shares of the records inside and outside the selected range, patterns first." }
                if *sampled { { " They are estimates from a random sample." } }
            </p>
            { list(&columns, listed.iter().map(|standout| row(app, standout))) }
            <RestOfList all={listed.len() + left_out} shown={listed.len()} noun="difference" />
        </>
    }
}

fn row(app: &App, standout: &Standout) -> Vec<Html> {
    let term = edit::equals(&standout.field, &standout.value.as_str().into());
    vec![
        html! { <span class="dim code">{ &standout.field }</span> },
        html! { <button class="link code" onclick={app.on_click(Action::Drill(term))}>{ &standout.value }</button> },
        number(percent(standout.inside)),
        number(percent(standout.outside)),
    ]
}
