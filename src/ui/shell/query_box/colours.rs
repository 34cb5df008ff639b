//! The coloured copy of the query that lies under the transparent input.

use std::ops::Range;

use yew::prelude::*;

use crate::engine::query::{Query, TokenKind};

#[derive(Clone, Copy, PartialEq)]
struct Look {
    class: &'static str,
    is_wrong: bool,
}

/// `wrong` is the bytes of `text` to underline.
pub fn coloured(text: &str, wrong: Range<usize>) -> Html {
    let tokens = Query::tokens(text);
    let mut runs: Vec<(Look, String)> = Vec::new();
    for (offset, character) in text.char_indices() {
        let token = tokens.iter().find(|token| token.span.contains(&offset));
        let class = token.map_or("", |token| class_of(token.kind));
        let look = Look { class, is_wrong: wrong.contains(&offset) };
        match runs.last_mut() {
            Some((last_look, run)) if *last_look == look => run.push(character),
            _ => runs.push((look, character.to_string())),
        }
    }
    let ends_too_soon = !text.is_empty() && wrong.is_empty() && wrong.start == text.len();
    html! {
        <>
            for (look, run) in runs {
                <span class={classes!(look.class, look.is_wrong.then_some("wrong"))}>{ run }</span>
            }
            if ends_too_soon { <span class="wrong">{ "  " }</span> }
        </>
    }
}

fn class_of(kind: TokenKind) -> &'static str {
    match kind {
        TokenKind::Text => "",
        TokenKind::Field => "field",
        TokenKind::Operator => "operator",
        TokenKind::Value => "value",
        TokenKind::Keyword | TokenKind::Function => "keyword",
    }
}
