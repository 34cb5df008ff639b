//! Small pieces that several panels use.

use wasm_bindgen::JsCast;
use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::hooks::{Outcome, use_app, use_polling};
use crate::engine::base::level::Level;
use crate::engine::base::units::{format_count, plural};

#[derive(Clone, Copy)]
pub enum Icon {
    Close,
    Plus,
    Minus,
    Settings,
    Column,
    Bars,
    Clock,
    Note,
    Help,
    Theme,
    Menu,
    Download,
    Right,
    Down,
}

impl Icon {
    pub fn html(self) -> Html {
        let path = match self {
            Self::Close => "M4 4l8 8M12 4l-8 8",
            Self::Plus => "M8 3v10M3 8h10",
            Self::Minus => "M3 8h10",
            Self::Settings => "M2 5h12M2 11h12M6 3v4M10 9v4",
            Self::Column => "M2.5 3h11v10h-11zM9.5 3v10",
            Self::Bars => "M3 4h10M3 8h6M3 12h3",
            Self::Clock => "M2 12l4-5 3 3 5-7",
            Self::Note => "M4 2.5h8v11l-4-3-4 3z",
            Self::Help => "M5.5 6a2.5 2.5 0 1 1 3.5 2.3c-.7.3-1 .8-1 1.7M8 12.5v.1",
            Self::Theme => "M13 9.5A5.5 5.5 0 1 1 6.5 3a4.5 4.5 0 0 0 6.5 6.5z",
            Self::Menu => "M2.5 4h11M2.5 8h11M2.5 12h11",
            Self::Download => "M8 2v8M5 7l3 3 3-3M3 13h10",
            Self::Right => "M6 4l4 4-4 4",
            Self::Down => "M4 6l4 4 4-4",
        };
        html! { <svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d={path}/></svg> }
    }

    pub fn chevron(open: bool) -> Html {
        if open { Self::Down.html() } else { Self::Right.html() }
    }

    pub fn button(self, label: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
        let label = label.into();
        html! { <button class="quiet square" aria-label={&label} data-tip={&label} {onclick}>{self.html()}</button> }
    }
}

pub fn button(
    class: &'static str,
    label: impl Into<AttrValue>,
    onclick: Callback<MouseEvent>,
) -> Html {
    html! { <button {class} {onclick}>{label.into()}</button> }
}

/// A button that is either on or off.
pub fn toggle(label: impl Into<AttrValue>, on: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button class="quiet" aria-pressed={on.to_string()} {onclick}>{label.into()}</button> }
}

/// An element with a class and content. Most of the page is made of these, and one function is far smaller than a
/// macro for each.
pub fn tag(name: &'static str, class: &'static str, content: impl Into<Html>) -> Html {
    html! { <@{name} class={(!class.is_empty()).then_some(class)}>{content.into()}</@> }
}

pub fn span(class: &'static str, text: impl Into<AttrValue>) -> Html {
    tag("span", class, text.into())
}

pub fn group<const N: usize>(name: &'static str, class: &'static str, children: [Html; N]) -> Html {
    tag(name, class, Html::from_iter(children))
}

pub fn when(shown: bool, content: impl FnOnce() -> Html) -> Html {
    if shown { content() } else { Html::default() }
}

pub fn count(count: u64) -> Html {
    span("number", format_count(count))
}

pub fn level_class(level: Option<Level>) -> &'static str {
    level.map_or("none", Level::name)
}

/// A level is always written out, never shown by its colour alone.
pub fn level(level: Option<Level>) -> Html {
    html! { <span class={classes!("level", level_class(level))}>{level.map_or("", Level::name)}</span> }
}

/// A bar that fills `share` of its track.
pub fn meter(share: f64) -> Html {
    html! { <span class="meter"><i style={format!("width:{:.1}%", share.clamp(0.0, 1.0) * 100.0)}/></span> }
}

pub fn percent(share: f64) -> String {
    // Sums of estimates miss a whole by a rounding error.
    const WHOLE: f64 = 1.0 - 1e-9;
    match share {
        _ if share > 0.0 && share < 0.01 => "<1%".to_owned(),
        _ if share > 0.99 && share < WHOLE => ">99%".to_owned(),
        _ => format!("{:.0}%", share * 100.0),
    }
}

/// What a list that is cut ends with.
pub fn rest_of_list(all: usize, shown: usize, noun: &str, advice: &str) -> Html {
    when(all > shown, || {
        tag(
            "p",
            "dim rest",
            format!("and {}{advice}", plural((all - shown) as u64, &format!("more {noun}"))),
        )
    })
}

/// What a panel shows in place of its content.
pub fn message(title: impl Into<AttrValue>, detail: impl Into<AttrValue>, action: Html) -> Html {
    group("div", "message", [tag("strong", "", title.into()), tag("p", "", detail.into()), action])
}

/// Shows work's result, its error, or that it is under way.
pub fn outcome<T>(
    outcome: &Outcome<T>,
    doing: &'static str,
    show: impl FnOnce(&T) -> Html,
) -> Html {
    match (&outcome.error, &outcome.value) {
        (Some(error), _) => message("That did not work", error.message.clone(), Html::default()),
        (None, Some(value)) => {
            let progress = when(outcome.pending, || html! { <Progress/> });
            html! { <div class="outcome" aria-busy={outcome.pending.to_string()}>{progress}{show(value)}</div> }
        }
        (None, None) => working(doing),
    }
}

pub fn working(doing: &'static str) -> Html {
    message(doing, "", html! { <Progress/> })
}

/// How far the workers have come. The style keeps it unseen unless the wait is long.
#[function_component]
fn Progress() -> Html {
    use_polling();
    tag("div", "progress", meter(use_app().session().scheduler.share_done().unwrap_or(0.0)))
}

/// A table. The name of a column of numbers starts with `>`.
pub fn table(names: &[&str], rows: impl Iterator<Item = Vec<Html>>) -> Html {
    let class = |column: usize| if names[column].starts_with('>') { "right" } else { "" };
    let head = names
        .iter()
        .enumerate()
        .map(|(column, name)| tag("th", class(column), name.trim_start_matches('>').to_owned()));
    let rows = rows.map(|row| {
        tag(
            "tr",
            "",
            row.into_iter()
                .enumerate()
                .map(|(column, cell)| tag("td", class(column), cell))
                .collect::<Html>(),
        )
    });
    group(
        "table",
        "list",
        [
            tag("thead", "", tag("tr", "", head.collect::<Html>())),
            tag("tbody", "", rows.collect::<Html>()),
        ],
    )
}

/// The value of the input, text area or list that an event came from.
pub fn value_of(event: &Event) -> String {
    event
        .target()
        .map(|target| target.unchecked_into::<HtmlInputElement>().value())
        .unwrap_or_default()
}

pub fn input(
    label: &'static str,
    placeholder: impl Into<AttrValue>,
    value: &str,
    on_input: Callback<String>,
) -> Html {
    html! { <input aria-label={label} placeholder={placeholder.into()} value={value.to_owned()} spellcheck="false" oninput={on_input.reform(|event: InputEvent| value_of(&event))}/> }
}

pub fn text_area(
    label: &'static str,
    placeholder: &'static str,
    value: &str,
    on_input: Callback<String>,
) -> Html {
    html! { <textarea aria-label={label} {placeholder} value={value.to_owned()} rows="4" oninput={on_input.reform(|event: InputEvent| value_of(&event))}/> }
}

/// An input that hands over its text on Enter, and is then empty again.
pub fn prompt(label: &'static str, on_enter: Callback<String>) -> Html {
    let onkeydown = move |event: KeyboardEvent| {
        let input: HtmlInputElement = event.target_unchecked_into();
        if event.key() == "Enter" && !input.value().trim().is_empty() {
            on_enter.emit(input.value().trim().to_owned());
            input.set_value("");
        }
    };
    html! { <input class="prompt" aria-label={label} placeholder={label} spellcheck="false" {onkeydown}/> }
}

pub fn checkbox(label: impl Into<AttrValue>, checked: bool, on_change: Callback<bool>) -> Html {
    html! { <label class="check"><input type="checkbox" {checked} onchange={on_change.reform(move |_| !checked)}/><span>{label.into()}</span></label> }
}

/// A list of (value, text) to choose from.
pub fn select(
    label: &'static str,
    options: impl IntoIterator<Item = (String, String)>,
    chosen: &str,
    on_change: Callback<String>,
) -> Html {
    html! { <Select {label} options={Vec::from_iter(options)} chosen={chosen.to_owned()} {on_change}/> }
}

#[derive(Properties, PartialEq)]
struct SelectProps {
    label: &'static str,
    options: Vec<(String, String)>,
    chosen: String,
    on_change: Callback<String>,
}

#[function_component]
fn Select(SelectProps { label, options, chosen, on_change }: &SelectProps) -> Html {
    let node = use_node_ref();
    // A list that has been used ignores `selected` on its options.
    let (list, chosen) = (node.clone(), chosen.clone());
    use_effect(move || {
        list.cast::<HtmlSelectElement>().iter().for_each(|list| list.set_value(&chosen))
    });
    let options =
        options.iter().map(|(value, text)| html! { <option value={value.clone()}>{text}</option> });
    html! { <select ref={node} aria-label={*label} onchange={on_change.reform(|event: Event| value_of(&event))}>{for options}</select> }
}

pub fn labelled(label: &'static str, control: Html) -> Html {
    group("label", "labelled", [span("", label), control])
}

/// Pairs of a label and its text; those without text are left out.
pub fn facts<'a>(facts: impl IntoIterator<Item = (&'a str, String)>) -> Html {
    let facts = facts.into_iter().filter(|(_, text)| !text.is_empty());
    tag(
        "dl",
        "facts",
        facts
            .flat_map(|(label, text)| [tag("dt", "", label.to_owned()), tag("dd", "", text)])
            .collect::<Html>(),
    )
}

/// A callback that stores what it is given.
pub fn setter<T: 'static>(state: &UseStateHandle<T>) -> Callback<T> {
    let setter = state.setter();
    Callback::from(move |value| setter.set(value))
}

pub fn set_to<T: Clone + 'static, E: 'static>(state: &UseStateHandle<T>, value: T) -> Callback<E> {
    setter(state).reform(move |_| value.clone())
}
