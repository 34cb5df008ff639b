//! Small pieces that several panels use.

mod controls;
mod icon;
mod list;

use std::rc::Rc;

use yew::prelude::*;

pub use self::controls::{
    Checkbox, Dropdown, DropdownOption, Labelled, Prompt, TextArea, TextInput, Toggle, set_on,
    setter, single_click,
};
pub use self::icon::{Icon, IconButton};
pub use self::list::{ListColumn, list};
use super::app::use_app;
use super::hooks::{Outcome, use_polling};
use super::text::estimate;
use crate::engine::base::level::Level;
use crate::engine::base::time::Duration;
use crate::engine::base::units::{format_count, plural};

/// Figures are set so that their digits line up.
pub fn number(text: String) -> Html {
    html! { <span class="number">{ text }</span> }
}

pub fn count(count: u64) -> Html {
    number(format_count(count))
}

pub fn duration(duration: Option<Duration>) -> Html {
    number(duration.map(|duration| duration.to_string()).unwrap_or_default())
}

pub fn estimated_time(time: &str) -> Html {
    const WHY: &str = "An estimate: the log gives only an age, such as 5m, and not a time.";
    html! { <span class="number estimated" data-tip={WHY}>{ estimate(time) }</span> }
}

pub fn level_class(level: Option<Level>) -> &'static str {
    level.map_or("none", Level::name)
}

/// A level is always written out, never shown by its colour alone.
pub fn level(level: Option<Level>) -> Html {
    let name = level.map_or("", Level::name);
    html! { <span class={classes!("level", level_class(level))}>{ name }</span> }
}

/// A bar that fills `share` of its track.
pub fn meter(share: f64) -> Html {
    let style = format!("width:{:.1}%", share.clamp(0.0, 1.0) * 100.0);
    html! { <span class="meter"><i {style} /></span> }
}

/// Pairs of a label and its text. Those without text are left out.
pub fn facts(facts: &[(&str, String)]) -> Html {
    html! {
        <dl class="facts">
            for (label, text) in facts { if !text.is_empty() { <dt>{ *label }</dt><dd>{ text }</dd> } }
        </dl>
    }
}

#[derive(Properties, PartialEq)]
pub struct RestOfListProps {
    pub all: usize,
    pub shown: usize,
    pub noun: AttrValue,
    /// The end of the sentence, with its punctuation.
    #[prop_or_default]
    pub advice: AttrValue,
}

/// Says how much of a list is cut off, if any is.
#[component]
pub fn RestOfList(RestOfListProps { all, shown, noun, advice }: &RestOfListProps) -> Html {
    if all <= shown {
        return Html::default();
    }
    let rest = plural((all - shown) as u64, &format!("more {noun}"));
    html! { <p class="dim rest">{ format!("and {rest}{advice}") }</p> }
}

#[derive(Properties, PartialEq)]
pub struct MessageProps {
    pub title: AttrValue,
    #[prop_or_default]
    pub detail: AttrValue,
    #[prop_or_default]
    pub children: Html,
}

/// What a panel shows in place of its content.
#[component]
pub fn Message(MessageProps { title, detail, children }: &MessageProps) -> Html {
    html! {
        <div class="message"><strong>{ title }</strong><p>{ detail }</p>{ children.clone() }</div>
    }
}

/// Shows the result of some work, or its error, or that it is under way.
pub fn outcome<T>(
    outcome: &Outcome<T>,
    doing: &'static str,
    show: impl FnOnce(&Rc<T>) -> Html,
) -> Html {
    match (&outcome.error, &outcome.value) {
        (Some(error), _) => failed("That did not work", &error.message),
        (None, Some(value)) => finished(show(value), outcome.pending),
        (None, None) => working(doing),
    }
}

pub fn failed(title: &'static str, reason: &str) -> Html {
    html! { <Message {title} detail={reason.to_owned()} /> }
}

pub fn working(doing: &'static str) -> Html {
    html! { <Message title={doing}><ProgressBar /></Message> }
}

fn finished(content: Html, is_outdated: bool) -> Html {
    html! {
        <div class="outcome" aria-busy={is_outdated.to_string()}>
            if is_outdated { <ProgressBar /> }
            { content }
        </div>
    }
}

/// How far the workers have come. The style keeps it unseen unless the wait is long.
#[component]
fn ProgressBar() -> Html {
    use_polling();
    let done = use_app().session().scheduler.share_done().unwrap_or(0.0);
    html! { <div class="progress">{ meter(done) }</div> }
}
