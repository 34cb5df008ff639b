//! Form controls that hand over their values, and not their events.

use web_sys::{HtmlInputElement, HtmlSelectElement, HtmlTextAreaElement};
use yew::prelude::*;

/// A callback that stores what it is given.
pub fn setter<T: 'static>(state: &UseStateHandle<T>) -> Callback<T> {
    let setter = state.setter();
    Callback::from(move |value| setter.set(value))
}

/// A callback that stores `value`, whatever its event.
pub fn set_on<E: 'static, T: Clone + 'static>(state: &UseStateHandle<T>, value: T) -> Callback<E> {
    setter(state).reform(move |_| value.clone())
}

/// Ignores the second half of a double click, which lands on whatever has taken the button's place.
pub fn single_click(onclick: Callback<MouseEvent>) -> Callback<MouseEvent> {
    Callback::from(move |click: MouseEvent| {
        if click.detail() <= 1 {
            onclick.emit(click);
        }
    })
}

#[derive(Properties, PartialEq)]
pub struct ToggleProps {
    pub label: AttrValue,
    pub pressed: bool,
    pub onclick: Callback<MouseEvent>,
}

/// A button that is either on or off.
#[component]
pub fn Toggle(ToggleProps { label, pressed, onclick }: &ToggleProps) -> Html {
    html! { <button class="quiet" aria-pressed={pressed.to_string()} {onclick}>{ label }</button> }
}

#[derive(Properties, PartialEq)]
pub struct CheckboxProps {
    pub label: AttrValue,
    pub checked: bool,
    pub on_change: Callback<bool>,
}

#[component]
pub fn Checkbox(CheckboxProps { label, checked, on_change }: &CheckboxProps) -> Html {
    let checked = *checked;
    let onchange = on_change.reform(move |_| !checked);
    html! {
        <label class="check">
            <input type="checkbox" {checked} {onchange} />
            <span>{ label }</span>
        </label>
    }
}

#[derive(Properties, PartialEq)]
pub struct TextProps {
    pub label: AttrValue,
    #[prop_or_default]
    pub placeholder: AttrValue,
    pub value: AttrValue,
    pub on_input: Callback<String>,
}

#[component]
pub fn TextInput(TextProps { label, placeholder, value, on_input }: &TextProps) -> Html {
    let oninput = on_input
        .reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    html! { <input aria-label={label} {placeholder} {value} spellcheck="false" {oninput} /> }
}

#[component]
pub fn TextArea(TextProps { label, placeholder, value, on_input }: &TextProps) -> Html {
    let oninput = on_input
        .reform(|event: InputEvent| event.target_unchecked_into::<HtmlTextAreaElement>().value());
    html! { <textarea aria-label={label} {placeholder} {value} rows="4" {oninput} /> }
}

#[derive(Properties, PartialEq)]
pub struct PromptProps {
    pub label: AttrValue,
    pub on_enter: Callback<String>,
}

/// An input that hands over its text on Enter, and is then empty again.
#[component]
pub fn Prompt(PromptProps { label, on_enter }: &PromptProps) -> Html {
    let on_enter = on_enter.clone();
    let onkeydown = move |event: KeyboardEvent| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let text = input.value().trim().to_owned();
        if event.key() == "Enter" && !text.is_empty() {
            on_enter.emit(text);
            input.set_value("");
        }
    };
    html! {
        <input
            class="prompt"
            aria-label={label}
            placeholder={label}
            spellcheck="false"
            {onkeydown}
        />
    }
}

#[derive(Clone, PartialEq)]
pub struct DropdownOption {
    pub value: String,
    pub text: String,
}

impl DropdownOption {
    pub fn new(value: &str, text: &str) -> Self {
        Self { value: value.to_owned(), text: text.to_owned() }
    }

    /// An option that shows its own value.
    pub fn plain(value: &str) -> Self {
        Self::new(value, value)
    }
}

#[derive(Properties, PartialEq)]
pub struct DropdownProps {
    pub label: AttrValue,
    pub options: Vec<DropdownOption>,
    pub value: AttrValue,
    pub on_change: Callback<String>,
}

#[component]
pub fn Dropdown(DropdownProps { label, options, value, on_change }: &DropdownProps) -> Html {
    let node = use_node_ref();
    // A list that has been used ignores `selected` on its options.
    use_effect({
        let node = node.clone();
        let value = value.clone();
        move || {
            if let Some(list) = node.cast::<HtmlSelectElement>() {
                list.set_value(&value);
            }
        }
    });
    let onchange =
        on_change.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value());
    html! {
        <select ref={node} aria-label={label} {onchange}>
            for option in options { <option value={option.value.clone()}>{ &option.text }</option> }
        </select>
    }
}

#[derive(Properties, PartialEq)]
pub struct LabelledProps {
    pub label: AttrValue,
    pub children: Html,
}

/// A control with its label written above it.
#[component]
pub fn Labelled(LabelledProps { label, children }: &LabelledProps) -> Html {
    html! { <label class="labelled"><span>{ label }</span>{ children.clone() }</label> }
}
