//! A record's text, with matches highlighted and the log's own colours kept.

use std::ops::Range;
use std::rc::Rc;

use yew::prelude::*;

use crate::engine::base::colour::Paint;
use crate::engine::base::expression::Expression;
use crate::ui::app::{use_query, use_selector};

/// Each mark is an element, so one text gets at most this many for each term.
const MOST_MARKS: usize = 200;
/// Where more styles overlap, the others could not be seen.
const MOST_NESTED_STYLES: usize = 2;
const TERM_CLASSES: [&str; 4] = ["term t0", "term t1", "term t2", "term t3"];
const TERMINAL_CLASSES: [&str; 8] = ["a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7"];

/// The colour of the user's highlight with this number.
pub fn term_class(index: usize) -> &'static str {
    TERM_CLASSES[index % TERM_CLASSES.len()]
}

/// What the query looks for and the terms that the user highlights, each with its class.
#[derive(PartialEq)]
pub struct Highlighter(Vec<(Expression, &'static str)>);

#[hook]
pub fn use_highlighter() -> Rc<Highlighter> {
    let query = use_query();
    let terms = use_selector(|state| state.desk.highlights.clone());
    use_memo((query, terms), |(query, terms)| {
        let mut expressions = Vec::new();
        for expression in query.highlights() {
            expressions.push((expression, "match"));
        }
        for (index, term) in terms.iter().enumerate() {
            if let Ok(expression) = Expression::new(&format!("(?i){}", regex::escape(term))) {
                expressions.push((expression, term_class(index)));
            }
        }
        Highlighter(expressions)
    })
}

struct StyledRange {
    bytes: Range<usize>,
    element: &'static str,
    class: &'static str,
}

impl Highlighter {
    pub fn html(&self, text: &str, paints: &[Paint]) -> Html {
        let styles = self.styles(text, paints);
        // The text is cut wherever a style starts or ends.
        let mut cuts = vec![0, text.len()];
        cuts.extend(styles.iter().flat_map(|style| [style.bytes.start, style.bytes.end]));
        cuts.retain(|cut| text.is_char_boundary(*cut));
        cuts.sort_unstable();
        cuts.dedup();

        let mut pieces = Vec::new();
        for ends in cuts.windows(2) {
            let mut piece = Html::from(text[ends[0]..ends[1]].to_owned());
            let covering = styles.iter().filter(|style| style.bytes.contains(&ends[0]));
            for style in covering.take(MOST_NESTED_STYLES) {
                piece = html! { <@{style.element} class={style.class}>{ piece }</@> };
            }
            pieces.push(piece);
        }
        Html::from_iter(pieces)
    }

    fn styles(&self, text: &str, paints: &[Paint]) -> Vec<StyledRange> {
        let mut styles = Vec::new();
        for (expression, class) in &self.0 {
            let Some(regex) = expression.regex().into_iter().next() else { continue };
            for found in regex.find_iter(text).take(MOST_MARKS) {
                styles.push(StyledRange { bytes: found.range(), element: "mark", class });
            }
        }
        for paint in paints.iter().take(MOST_MARKS) {
            let class = match paint.style.colour {
                // The bright colours are drawn like the plain ones.
                Some(colour) => TERMINAL_CLASSES[usize::from(colour) % TERMINAL_CLASSES.len()],
                None => "bold",
            };
            styles.push(StyledRange { bytes: paint.range.clone(), element: "span", class });
        }
        styles
    }
}
