//! The Records tab: a toolbar, and the table or a grouped result.

mod cells;
pub mod copy;
mod cursor;
mod heading;
mod scroll;
mod table;
mod toolbar;

use yew::prelude::*;

pub use self::cells::{Marker, anchor_of, use_marker};
use super::charts;
use super::hooks::use_app;

#[function_component]
pub fn Records() -> Html {
    let app = use_app();
    html! {
        <>
            <toolbar::Toolbar/>
            if app.query.0.is_grouped() { <charts::Result/> } else { <table::Table/> }
        </>
    }
}
