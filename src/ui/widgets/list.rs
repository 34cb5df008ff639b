//! A table of a few hundred rows at most. The table of records is a different matter.

use yew::prelude::*;

/// A column, by its heading.
#[derive(Clone, Copy)]
pub enum ListColumn<'a> {
    Left(&'a str),
    /// For numbers and buttons.
    Right(&'a str),
}

impl ListColumn<'_> {
    fn heading(&self) -> &str {
        let (Self::Left(heading) | Self::Right(heading)) = self;
        heading
    }

    fn class(&self) -> Option<&'static str> {
        match self {
            Self::Left(_) => None,
            Self::Right(_) => Some("right"),
        }
    }
}

pub fn list(columns: &[ListColumn], rows: impl IntoIterator<Item = Vec<Html>>) -> Html {
    // Collecting the rows keeps the markup from being compiled once for each kind of iterator.
    table(columns, rows.into_iter().collect())
}

fn table(columns: &[ListColumn], rows: Vec<Vec<Html>>) -> Html {
    html! {
        <table class="list">
            <thead>
                <tr>
                    for column in columns { <th class={column.class()}>{ column.heading() }</th> }
                </tr>
            </thead>
            <tbody>
                for row in rows {
                    <tr>
                        for (column, cell) in columns.iter().zip(row) {
                            <td class={column.class()}>{ cell }</td>
                        }
                    </tr>
                }
            </tbody>
        </table>
    }
}
