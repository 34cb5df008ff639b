//! A source's first lines, as the settings in the dialog would read them.

use std::rc::Rc;

use yew::prelude::*;

use crate::engine::base::scan::clip;
use crate::engine::base::time::Instant;
use crate::engine::input::settings::Settings;
use crate::engine::session::Setup;
use crate::engine::session::preview::{self, PreviewedLine};
use crate::ui::widgets::ListColumn::{Left, Right};
use crate::ui::widgets::{duration, level, list, number};

/// Enough of a line that does not match to see why.
const UNMATCHED_BYTES: usize = 100;

#[derive(Properties, PartialEq)]
pub struct FormatPreviewProps {
    pub lines: Rc<Vec<String>>,
    pub settings: Settings,
    pub setup: Setup,
    /// When the source's last record was written, as far as is known.
    pub latest: Instant,
}

#[component]
pub fn FormatPreview(
    FormatPreviewProps { lines, settings, setup, latest }: &FormatPreviewProps,
) -> Html {
    let Ok(previewed) = preview::read(lines, settings, setup, *latest) else {
        return Html::default();
    };
    let matches_nothing = previewed.iter().all(Option::is_none);
    let columns = [
        Left("format"),
        Left("time in UTC"),
        Left("level"),
        Right("duration"),
        Left("message and fields"),
    ];
    let rows = lines
        .iter()
        .zip(&previewed)
        .map(|(line, read)| read.as_ref().map_or_else(|| unmatched_row(line), row));
    html! {
        <>
            { list(&columns, rows) }
            if matches_nothing && !lines.is_empty() {
                <p class="note" role="status">{ "The format matches none of these lines." }</p>
            }
        </>
    }
}

fn unmatched_row(line: &str) -> Vec<Html> {
    vec![
        html! { <span class="dim together">{ "no match" }</span> },
        Html::default(),
        Html::default(),
        Html::default(),
        html! { <span class="dim code">{ clip(line, UNMATCHED_BYTES) }</span> },
    ]
}

fn row(line: &PreviewedLine) -> Vec<Html> {
    let fields: String =
        line.fields.iter().map(|(name, value)| format!(" {name}={value}")).collect();
    vec![
        html! { <span class="together">{ &line.format }</span> },
        number(line.time.map_or("no time".to_owned(), |time| time.to_string())),
        level(line.level),
        duration(line.duration),
        html! { <span class="code">{ &line.message }<span class="dim">{ fields }</span></span> },
    ]
}
