//! One row's cells, with matches highlighted and a log's own colours kept.

use std::ops::Range;

use yew::prelude::*;

use crate::engine::base::expression::Expression;
use crate::engine::base::scan::clip;
use crate::engine::base::time::{NANOSECOND, SECOND};
use crate::engine::base::value::Value;
use crate::engine::format::stack;
use crate::engine::input::colour::Paint;
use crate::engine::query::jobs::Row;
use crate::engine::query::{Field, Named};
use crate::ui::app::App;
use crate::ui::widgets::{Icon, level, meter, span, tag, when};

const MOST_MARKS: usize = 200;

pub fn term_class(at: usize) -> &'static str {
    ["term t0", "term t1", "term t2", "term t3"][at % 4]
}

/// What the query looks for, and the terms that the user highlights.
pub struct Marker(Vec<(Expression, &'static str)>);

#[hook]
pub fn use_marker(app: &App) -> std::rc::Rc<Marker> {
    use_memo((app.query.clone(), app.state.desk.highlights.clone()), |(query, terms)| {
        let terms = terms.iter().enumerate().filter_map(|(at, term)| {
            Some((Expression::new(&format!("(?i){}", regex::escape(term))).ok()?, term_class(at)))
        });
        Marker(query.highlights().into_iter().map(|found| (found, "match")).chain(terms).collect())
    })
}

impl Marker {
    pub fn html(&self, text: &str, paints: &[Paint]) -> Html {
        const COLOURS: [&str; 8] = ["a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7"];
        let found = self.0.iter().flat_map(|(expression, class)| {
            expression
                .regex()
                .into_iter()
                .flat_map(|regex| regex.find_iter(text))
                .take(MOST_MARKS)
                .map(|found| (found.range(), "mark", *class))
        });
        let painted = paints.iter().take(MOST_MARKS).map(|paint| {
            (
                paint.range.clone(),
                "span",
                paint.style.colour.map_or("bold", |colour| COLOURS[usize::from(colour % 8)]),
            )
        });
        let styles: Vec<(Range<usize>, &'static str, &'static str)> =
            found.chain(painted).collect();
        let mut edges: Vec<usize> = styles
            .iter()
            .flat_map(|(range, ..)| [range.start, range.end])
            .chain([0, text.len()])
            .filter(|at| text.is_char_boundary(*at))
            .collect();
        edges.sort();
        edges.dedup();
        let piece = |edge: &[usize]| {
            let part = Html::from(text[edge[0]..edge[1]].to_owned());
            styles
                .iter()
                .filter(|(range, ..)| range.contains(&edge[0]))
                .take(2)
                .fold(part, |inner, (_, name, class)| tag(name, class, inner))
        };
        edges.windows(2).map(piece).collect()
    }
}

/// `layout` is that of times.
pub fn cell(
    app: &App,
    marker: &Marker,
    row: &Row,
    column: &Named,
    value: &Value,
    layout: &str,
) -> Html {
    match (column.expr.field(), value) {
        (Some(Field::Message), _) => message(app, marker, row),
        (Some(Field::Level), _) => level(row.level),
        (Some(Field::Time), Value::Time(time)) => span(
            "dim number",
            match app.state.relative_to {
                Some(origin) => format!("{:+.6} s", (*time - origin).ratio(SECOND)),
                None => app.zone().format(*time, layout),
            },
        ),
        // The bar runs from a millisecond to a hundred seconds.
        (Some(Field::Duration), _) => row
            .duration
            .map(|nanos| {
                Html::from_iter([
                    meter(nanos.max(NANOSECOND).as_millis_f64().log10() / 5.0),
                    span("number", nanos.to_string()),
                ])
            })
            .unwrap_or_default(),
        (Some(Field::Source), _) => {
            html! { <span class="dim" data-tip={row.source.clone()}>{row.source.rsplit('/').next()}</span> }
        }
        _ => marker.html(&value.to_text(), &[]),
    }
}

fn message(app: &App, marker: &Marker, row: &Row) -> Html {
    let fields: String = row
        .extra_fields()
        .take(12)
        .map(|(name, value)| format!("  {name}={}", clip(&value.to_text(), 160)))
        .collect();
    let notes = app.notes.iter().filter(|placed| placed.is_on(row.id)).map(|placed| &placed.note);
    let notes = notes.map(|note| html! { <span class="noted" data-tip={note.text.clone()}>{Icon::Note.html()}{clip(&note.text, 40)}</span> });
    Html::from_iter([
        notes.collect(),
        when(row.lines > 1, || span("fold", format!("+{}", row.lines - 1))),
        marker.html(&row.message, &row.message_paints),
        stack::exception(&row.raw)
            .map(|line| tag("span", "exception", marker.html(clip(line, 200), &[])))
            .unwrap_or_default(),
        tag("span", "dim", marker.html(&fields, &[])),
    ])
}
