//! A column's heading, which sorts, removes and resizes it.

use std::collections::BTreeMap;

use web_sys::Element;
use yew::prelude::*;

use crate::engine::query::{Named, edit};
use crate::ui::app::App;
use crate::ui::state::Action;
use crate::ui::widgets::{Icon, button, when};

const LEAST_WIDTH: f64 = 48.0;
const KEY_STEP: f64 = 24.0;

pub fn heading(app: &App, column: &Named, widths: &UseStateHandle<BTreeMap<String, f64>>) -> Html {
    let sorted = app
        .view
        .as_ref()
        .and_then(|view| view.select.sort.0.first())
        .filter(|first| first.expr == column.expr)
        .map(|first| first.is_descending);
    let name = edit::name(&column.name);
    let (arrow, next) = match sorted {
        None => ("", format!("-{name}")),
        Some(true) => (" ↓", name),
        Some(false) => (" ↑", String::new()),
    };
    let (widths, key) = (widths.clone(), column.name.clone());
    let set_width = Callback::from(move |width: f64| {
        let mut changed = (*widths).clone();
        changed.insert(key.clone(), width.max(LEAST_WIDTH));
        widths.set(changed);
    });
    let bounds = |event: &Event| {
        event
            .target_unchecked_into::<Element>()
            .parent_element()
            .map(|cell| cell.get_bounding_client_rect())
    };
    let onpointermove = {
        let set_width = set_width.clone();
        move |event: PointerEvent| {
            bounds(&event)
                .filter(|_| event.buttons() == 1)
                .iter()
                .for_each(|cell| set_width.emit(f64::from(event.client_x()) - cell.left()));
        }
    };
    let onkeydown = move |event: KeyboardEvent| {
        let step = match &*event.key() {
            "ArrowLeft" => -KEY_STEP,
            "ArrowRight" => KEY_STEP,
            _ => return,
        };
        event.prevent_default();
        bounds(&event).iter().for_each(|cell| set_width.emit(cell.width() + step));
    };
    html! {
        <div role="columnheader" {onkeydown}>
            {button("link", format!("{}{arrow}", column.name), app.act(Action::Query(app.query.sort_by(&next))))}
            {when(app.query.columns.is_none(), || Icon::Close.button(format!("Remove the column {}", column.name), app.act(Action::ToggleColumn(column.name.clone()))))}
            <span class="grip" {onpointermove} onpointerdown={|event: PointerEvent| _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id())}/>
        </div>
    }
}
