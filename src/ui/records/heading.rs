//! A column's heading, which sorts, removes and resizes it.

use web_sys::Element;
use yew::prelude::*;

use super::layout::Widths;
use crate::engine::query::{Named, edit};
use crate::ui::app::{use_app, use_query};
use crate::ui::providers::use_results;
use crate::ui::state::Action;
use crate::ui::widgets::{Icon, IconButton};

/// A narrower column would have no room for the grip that widens it again.
const LEAST_WIDTH: f64 = 48.0;
/// How far an arrow key moves a column's edge.
const KEY_PIXELS: f64 = 24.0;

#[derive(Properties, PartialEq)]
pub struct ColumnHeadingProps {
    pub column: Named,
    pub widths: UseStateHandle<Widths>,
}

#[component]
pub fn ColumnHeading(ColumnHeadingProps { column, widths }: &ColumnHeadingProps) -> Html {
    let app = use_app();
    let query = use_query();
    let view = use_results().view;
    let node = use_node_ref();

    // Clicks go from descending to ascending to unsorted.
    let name = edit::name(&column.name);
    let (arrow, next_sort) = match view.as_ref().and_then(|view| view.select.sort.0.first()) {
        Some(first) if first.expr == column.expr && first.is_descending => (" ↓", name),
        Some(first) if first.expr == column.expr => (" ↑", String::new()),
        _ => ("", format!("-{name}")),
    };
    let sort = app.on_click(Action::SetQuery(query.sort_by(&next_sort)));
    let remove = app.on_click(Action::ToggleColumn(column.name.clone()));

    let resizer =
        Resizer { heading: node.clone(), name: column.name.clone(), widths: widths.clone() };
    let onkeydown = {
        let resizer = resizer.clone();
        move |event: KeyboardEvent| resizer.key_down(&event)
    };
    let onpointermove = move |event: PointerEvent| resizer.drag(&event);
    let onpointerdown = |event: PointerEvent| {
        event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id()).ok();
    };
    html! {
        <div ref={node} role="columnheader" {onkeydown}>
            <button class="link" onclick={sort}>{ format!("{}{arrow}", column.name) }</button>
            if query.columns.is_none() {
                <IconButton
                    icon={Icon::Close}
                    label={format!("Remove the column {}", column.name)}
                    onclick={remove}
                />
            }
            <span
                class="grip"
                {onpointerdown}
                {onpointermove}
            />
        </div>
    }
}

#[derive(Clone)]
struct Resizer {
    heading: NodeRef,
    name: String,
    widths: UseStateHandle<Widths>,
}

impl Resizer {
    fn drag(&self, event: &PointerEvent) {
        if event.buttons() == 1
            && let Some(heading) = self.heading.cast::<Element>()
        {
            self.set_width(f64::from(event.client_x()) - heading.get_bounding_client_rect().left());
        }
    }

    fn key_down(&self, event: &KeyboardEvent) {
        let change = match event.key().as_str() {
            "ArrowLeft" => -KEY_PIXELS,
            "ArrowRight" => KEY_PIXELS,
            _ => return,
        };
        event.prevent_default();
        if let Some(heading) = self.heading.cast::<Element>() {
            self.set_width(heading.get_bounding_client_rect().width() + change);
        }
    }

    fn set_width(&self, width: f64) {
        let mut widths = (*self.widths).clone();
        widths.insert(self.name.clone(), width.max(LEAST_WIDTH));
        self.widths.set(widths);
    }
}
