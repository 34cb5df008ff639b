//! The Records tab: a toolbar, and the table or a grouped result.
//!
//! The table is put together in [`table`]. It gets its rows from [`fetch`], and [`cursor`] and
//! [`anchor`] decide where it is scrolled to.

mod advice;
mod anchor;
mod columns;
pub mod copy;
mod cursor;
mod end;
mod fetch;
mod heading;
mod highlight;
mod layout;
mod motion;
mod row;
mod scroll;
mod steps;
mod table;
mod toolbar;

use yew::prelude::*;

use self::advice::QueryNotes;
pub use self::columns::chosen_columns;
pub use self::highlight::{Highlighter, use_highlighter};
pub use self::scroll::{End, ROW_HEIGHT, use_scroll};
use self::table::RecordTable;
use self::toolbar::Toolbar;
use super::app::use_selector;
use super::charts::GroupedResult;

#[component]
pub fn RecordsTab() -> Html {
    let is_grouped = use_selector(|state| state.query.is_grouped());
    html! { <><Toolbar />if is_grouped { <GroupedResult /> } else { <QueryNotes /><RecordTable /> }</> }
}
