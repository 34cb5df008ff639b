//! A source's first lines, as the user's own format would read them.

use std::rc::Rc;
use std::sync::Arc;

use yew::prelude::*;

use crate::engine::base::Result;
use crate::engine::base::scan::clip;
use crate::engine::base::time::{Clock, Resolver};
use crate::engine::format::{self, CustomFormat, Format, MORE};
use crate::engine::query::jobs::Rows;
use crate::engine::query::{Query, edit};
use crate::engine::session::{Scope, Session, Snapshot};
use crate::ui::app::use_app;
use crate::ui::hooks::use_work;
use crate::ui::providers::use_scope;
use crate::ui::widgets::ListColumn::Left;
use crate::ui::widgets::{level, list, number};

const LINES: usize = 6;
const RECORD_BYTES: usize = 2000;
/// Enough of a line that does not match to see why.
const UNMATCHED_BYTES: usize = 100;
/// For times without a year. It is a leap year, so that any date exists.
const ANY_YEAR: i32 = 2000;

#[derive(Properties, PartialEq)]
pub struct FormatPreviewProps {
    pub source_name: Arc<str>,
    pub custom: CustomFormat,
}

#[component]
pub fn FormatPreview(FormatPreviewProps { source_name, custom }: &FormatPreviewProps) -> Html {
    let session = use_app().session();
    let snapshot = use_scope().snapshot.clone();
    let lines = use_work((snapshot, source_name.clone()), |(snapshot, name)| async move {
        first_lines(&session, snapshot, &name).await
    });
    let Some(lines) = lines.value else { return Html::default() };
    let columns = [Left("time"), Left("level"), Left("message and fields")];
    list(&columns, lines.iter().map(|line| row(custom, line)))
}

async fn first_lines(
    session: &Session,
    snapshot: Rc<Snapshot>,
    source: &str,
) -> Result<Vec<String>> {
    let query = format!("{} record<={LINES}", edit::equals("source", &source.into()));
    let view = session.view(&Scope::all(snapshot), &Query::parse(&query)?).await?;
    let rows = view.rows(session, 0..LINES as u64, Rows::clipped_to(RECORD_BYTES)).await?;
    let lines = rows.iter().flat_map(|row| row.raw.lines());
    Ok(lines.take(LINES).map(str::to_owned).collect())
}

fn row(custom: &CustomFormat, line: &str) -> Vec<Html> {
    let Some(header) = custom.header(line) else {
        return vec![
            html! { <span class="dim together">{ "no match" }</span> },
            Html::default(),
            html! { <span class="dim code">{ clip(line, UNMATCHED_BYTES) }</span> },
        ];
    };
    let mut resolver = Resolver::new(Clock { year: ANY_YEAR, ..Clock::default() });
    let time = header.stamp.and_then(|stamp| resolver.resolve(stamp, None));
    let mut fields = String::new();
    let _ = custom.fields(line, &mut |name, value| {
        if !format::is_header_key(name) {
            fields += &format!(" {name}={}", value.text);
        }
        MORE
    });
    vec![
        number(time.map_or("no time".to_owned(), |time| time.to_string())),
        level(header.level),
        html! { <span class="code">{ custom.message(line).into_owned() }<span class="dim">{ fields }</span></span> },
    ]
}
