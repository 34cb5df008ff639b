//! Light and dark. Until the user chooses, the style follows the system.

use gloo::utils::{document_element, window};

use super::storage;

pub fn restore() {
    if let Some(theme) = storage::get(storage::THEME) {
        apply(&theme);
    }
}

pub fn switch() {
    let theme = if is_dark() { "light" } else { "dark" };
    apply(theme);
    storage::set(storage::THEME, theme);
}

fn apply(theme: &str) {
    document_element().set_attribute("data-theme", theme).ok();
}

fn is_dark() -> bool {
    let Ok(Some(style)) = window().get_computed_style(&document_element()) else { return false };
    style.get_property_value("--scheme").is_ok_and(|scheme| scheme.trim() == "dark")
}
