//! Operations side by side in time.

use yew::prelude::*;

use crate::engine::base::time::{Span, Zone};
use crate::engine::base::units::plural;
use crate::engine::query::jobs::{Row, Rows};
use crate::engine::query::{Query, Reach};
use crate::engine::session::Scope;
use crate::engine::systems::kubernetes::phases::{Phase, Phases};
use crate::ui::app::{App, use_app, use_zone};
use crate::ui::hooks::use_work;
use crate::ui::providers::use_scope;
use crate::ui::state::Action;
use crate::ui::text::TIME_OF_DAY;
use crate::ui::widgets::{duration, outcome};

const SHOWN_ROWS: u64 = 200;
/// A label is one line.
const LABEL_BYTES: usize = 300;

#[derive(Properties, PartialEq)]
pub struct GanttProps {
    /// The query for the operations.
    pub filter: String,
}

#[component]
pub fn Gantt(GanttProps { filter }: &GanttProps) -> Html {
    let app = use_app();
    let session = app.session();
    let zone = use_zone();
    let scope = use_scope();
    let found = use_work((scope, filter.clone()), |(scope, filter)| async move {
        let scope = Scope { reach: Reach::Overlapping, ..(*scope).clone() };
        let view = session.view(&scope, &Query::parse(&filter)?).await?;
        let rows = view.rows(&session, 0..SHOWN_ROWS, Rows::clipped_to(LABEL_BYTES)).await?;
        Ok((view.total, rows))
    });
    outcome(&found, "", |found| {
        let (total, rows) = &**found;
        chart(&app, zone, *total, rows)
    })
}

fn chart(app: &App, zone: Zone, total: u64, rows: &[Row]) -> Html {
    let mut operations: Vec<(Span, &Row)> =
        rows.iter().filter_map(|row| Some((row.interval()?, row))).collect();
    operations.sort_by_cached_key(|(span, _)| span.start);
    let Some(whole) = operations.iter().map(|(span, _)| *span).reduce(Span::union) else {
        return Html::default();
    };
    let first =
        if total > SHOWN_ROWS { format!("The first {SHOWN_ROWS} of ") } else { String::new() };
    let about = format!(
        "{first}{} under way, from {} over {}. Bars that end together were released at one instant. \
         Drag on the timeline to look closer.",
        plural(total, "operation"),
        zone.format(whole.start, TIME_OF_DAY),
        whole.length()
    );
    html! {
        <>
            <p class="dim padded">{ about }</p>
            <div class="gantt">
                for (span, row) in operations { { bar(app, zone, whole, span, row) } }
            </div>
        </>
    }
}

fn bar(app: &App, zone: Zone, whole: Span, span: Span, row: &Row) -> Html {
    let left = whole.fraction_of(span.start) * 100.0;
    let width = whole.fraction_of(span.end) * 100.0 - left;
    let phase = row.trace.as_ref().map_or(Phase::Other, |trace| Phases::of(trace).longest());
    // A trace's first word is its id.
    let label = row.message.split_once(' ').map_or(&*row.message, |(_, rest)| rest);
    let tip = format!("{label}\nended {}", zone.format(span.end, TIME_OF_DAY));
    html! {
        <button data-tip={tip} onclick={app.on_click(Action::Select(row.id))}>
            <span class="name">{ label }</span>
            <span class="track">
                <i class={phase.name()} style={format!("left:{left:.2}%;width:{width:.2}%")} />
            </span>
            { duration(Some(span.length())) }
        </button>
    }
}
