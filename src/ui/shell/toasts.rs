//! Over the page: what comes and goes. It takes no room, so that nothing moves when it goes.

use js_sys::Date;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::status::Notice;
use crate::engine::base::units::format_bytes;
use crate::engine::session::Progress;
use crate::ui::app::{App, use_app, use_selector};
use crate::ui::hooks::use_polling;
use crate::ui::providers::use_scope;
use crate::ui::state::{Action, Dismissal, Download, Removal};
use crate::ui::widgets::{Icon, IconButton, meter};

/// A rate over a shorter time than this would be mostly chance.
const SHORTEST_RATE_SECONDS: f64 = 0.1;

#[component]
pub fn Toasts() -> Html {
    let app = use_app();
    let notices = use_selector(|state| state.notices.clone());
    let removal = use_selector(|state| state.removal.clone());
    let dismissal = use_selector(|state| state.dismissal.clone());
    let download = use_selector(|state| state.download.clone());
    let is_loading = !use_scope().snapshot.complete;
    html! {
        <section class="toasts" aria-label="Notices">
            for text in notices {
                <Notice class="warn" text={text.clone()}>
                    <IconButton
                        icon={Icon::Close}
                        label="Dismiss"
                        onclick={app.on_click(Action::DismissNotice(text.clone()))}
                    />
                </Notice>
            }
            if let Some(removal) = removal { { undo_removal(&app, removal) } }
            if let Some(dismissal) = dismissal { { undo_dismissal(&app, dismissal) } }
            if let Some(download) = download {
                { downloading(download) }
            } else if is_loading {
                <LoadingToast />
            }
        </section>
    }
}

fn undo_removal(app: &App, Removal { label, sources }: Removal) -> Html {
    let Some(label) = label else { return Html::default() };
    let undo = {
        let app = app.clone();
        move |_| {
            spawn_local(app.session().loader.reopen(&sources));
            app.dispatch(Action::DismissRemoval);
        }
    };
    html! {
        <div class="toast" role="status">
            <span>{ format!("Removed {label}") }</span>
            <button onclick={undo}>{ "Undo" }</button>
            <IconButton
                icon={Icon::Close}
                label="Dismiss"
                onclick={app.on_click(Action::DismissRemoval)}
            />
        </div>
    }
}

fn undo_dismissal(app: &App, Dismissal { title, ids }: Dismissal) -> Html {
    html! {
        <div class="toast" role="status">
            <span class="name">{ format!("Dismissed: {title}") }</span>
            <button onclick={app.on_click(Action::RestoreFindings(ids))}>{ "Undo" }</button>
            <IconButton
                icon={Icon::Close}
                label="Hide this notice"
                onclick={app.on_click(Action::ForgetDismissal)}
            />
        </div>
    }
}

fn downloading(Download { link, progress: Progress { read, total } }: Download) -> Html {
    let of_total = if total > 0 { format!(" of {}", format_bytes(total)) } else { String::new() };
    html! {
        <div class="notice loading">
            <span class="number">
                { format!("Downloading {link}: {}{of_total}", format_bytes(read)) }
            </span>
            if total > 0 { { meter(read as f64 / total as f64) } }
        </div>
    }
}

#[component]
fn LoadingToast() -> Html {
    let session = use_app().session();
    let started_ms = use_memo((), |()| Date::now());
    use_polling();
    let Progress { read, total } = session.loader.progress().unwrap_or_default();
    let seconds = (Date::now() - *started_ms) / 1000.0;
    let rate = read as f64 / seconds.max(SHORTEST_RATE_SECONDS);
    let text = format!(
        "Reading {} of {} at {}/s",
        format_bytes(read),
        format_bytes(total),
        format_bytes(rate as u64)
    );
    html! {
        <div class="notice loading">
            <span class="number">{ text }</span>
            { meter(read as f64 / total.max(1) as f64) }
            <button onclick={move |_| session.loader.cancel()}>{ "Cancel" }</button>
        </div>
    }
}
