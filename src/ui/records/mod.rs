//! The Records tab: a toolbar, and the table or a grouped result.

mod cells;
mod columns;
pub mod copy;
mod cursor;
mod heading;
mod position;
mod scroll;
mod table;
mod toolbar;

use yew::prelude::*;

pub use self::cells::{Marker, use_marker};
pub use self::columns::chosen_columns;
use super::charts;
use super::hooks::use_app;

#[function_component]
pub fn Records() -> Html {
    let app = use_app();
    html! {
        <>
            <toolbar::Toolbar/>
            if app.query.is_grouped() { <charts::Result/> } else { <table::Table/> }
        </>
    }
}
