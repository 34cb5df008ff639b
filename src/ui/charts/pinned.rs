//! Charts that stay under the timeline, and follow the filter and the range.

use yew::prelude::*;

use super::{Chart, SMALL_HEIGHT, use_table};
use crate::ui::app::{use_app, use_query, use_selector};
use crate::ui::state::Action;
use crate::ui::widgets::{Icon, IconButton, outcome};

#[component]
pub fn PinnedCharts() -> Html {
    let pinned = use_selector(|state| state.desk.pinned.clone());
    let charts = pinned
        .iter()
        .map(|stages| html! { <PinnedChart key={stages.as_str()} stages={stages.clone()} /> });
    html! {
        if !pinned.is_empty() {
            <section class="pinned" aria-label="Pinned charts">{ for charts }</section>
        }
    }
}

#[derive(Properties, PartialEq)]
struct PinnedChartProps {
    /// The part of a query from its first grouping on.
    stages: String,
}

#[component]
fn PinnedChart(PinnedChartProps { stages }: &PinnedChartProps) -> Html {
    let app = use_app();
    let query = use_query();
    let table = use_table(query.reshape(stages));
    let chart = outcome(&table, "Counting…", |table| {
        html! {
            <>
                <Chart {table} height={SMALL_HEIGHT} />
                for note in &table.notes { <p class="dim rest">{ note }</p> }
            </>
        }
    });
    html! {
        <figure>
            <figcaption>
                <button class="link code" onclick={app.on_click(Action::Chart(stages.clone()))}>
                    { stages.trim_start_matches(['|', ' ']) }
                </button>
                <IconButton
                    icon={Icon::Close}
                    label="Unpin"
                    onclick={app.on_click(Action::TogglePin(stages.clone()))}
                />
            </figcaption>
            <div>{ chart }</div>
        </figure>
    }
}
