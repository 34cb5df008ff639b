//! The line above the timeline: what its colours mean, and the controls of the time range.

use yew::prelude::*;

use super::lanes::USUAL_LANES;
use crate::engine::base::level::Level;
use crate::engine::base::units::format_count;
use crate::engine::notebook::NoteSubject;
use crate::engine::systems::kubernetes::operation::Aspect;
use crate::engine::systems::kubernetes::phases::Phase;
use crate::ui::app::{App, use_app, use_zone};
use crate::ui::dialogs::NoteButton;
use crate::ui::providers::use_scope;
use crate::ui::state::{Action, Dialog, NoteTarget};
use crate::ui::text::TIME_OF_DAY;
use crate::ui::widgets::{Toggle, level_class, number};

#[derive(Properties, PartialEq)]
pub struct LegendProps {
    pub levels: Vec<(Option<Level>, u64)>,
    pub phases: Vec<Phase>,
    /// Whether the components' lanes are shown. `None` if the records have no times.
    pub has_lanes: Option<bool>,
}

#[component]
pub fn Legend(LegendProps { levels, phases, has_lanes }: &LegendProps) -> Html {
    let app = use_app();
    html! {
        <div class="legend">
            for (level, count) in levels { { level_key(&app, *level, *count) } }
            if !phases.is_empty() {
                <span class="phases">
                    <span class="dim">{ "time went to" }</span>
                    for phase in phases { { phase_key(&app, *phase) } }
                </span>
            }
            if let Some(has_lanes) = *has_lanes {
                <span class="controls"><RangeControls />{ lanes_toggle(&app, has_lanes) }</span>
            }
        </div>
    }
}

fn lanes_toggle(app: &App, has_lanes: bool) -> Html {
    let onclick = app.on_click(Action::SetLanes(if has_lanes { 0 } else { USUAL_LANES }));
    html! { <Toggle label="Components" pressed={has_lanes} {onclick} /> }
}

fn level_key(app: &App, level: Option<Level>, count: u64) -> Html {
    let (name, term) = match level {
        Some(level) => (level.name(), format!("level={}", level.name())),
        None => ("no level", "-level=*".to_owned()),
    };
    key(app, level_class(level), &format!("{name} {}", format_count(count)), term)
}

fn phase_key(app: &App, phase: Phase) -> Html {
    key(app, phase.name(), phase.name(), format!("{}={}", Aspect::Phase.name(), phase.name()))
}

/// A colour and its meaning. A click adds `term` to the filter.
fn key(app: &App, class: &'static str, text: &str, term: String) -> Html {
    let tip = format!("Filter: {term}");
    html! {
        <button class="quiet key" data-tip={tip} onclick={app.on_click(Action::Narrow(term))}>
            <i {class} />
            { text }
        </button>
    }
}

#[component]
fn RangeControls() -> Html {
    let app = use_app();
    let scope = use_scope();
    let zone = use_zone();
    let (Some(range), Some(shown)) = (scope.range, scope.span()) else {
        return html! { <span class="dim hint">{ "Drag to zoom" }</span> };
    };
    html! {
        <span class="range">
            { number(format!("{} + {}", zone.format(shown.start, TIME_OF_DAY), shown.length())) }
            <button class="quiet" onclick={app.on_click(Action::OpenDialog(Dialog::Difference))}>
                { "What is different here?" }
            </button>
            <NoteButton
                class="quiet"
                target={NoteTarget::Range(range)}
                subject={NoteSubject::Range(range)}
            />
            <button class="quiet" onclick={app.on_click(Action::SetRange(None))}>
                { "Zoom out" }
            </button>
        </span>
    }
}
