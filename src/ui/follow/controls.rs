//! What the page shows of following: its button, the news in the title, and the recent files.

use gloo::utils::document;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::engine::analysis::findings::incidents;
use crate::engine::base::level::Level;
use crate::engine::base::units::plural;
use crate::engine::query::Search;
use crate::engine::session::Snapshot;
use crate::ui::app::{App, use_app, use_selector};
use crate::ui::browser::recent::{self, Recent};
use crate::ui::browser::{address, capture, handles};
use crate::ui::hooks::use_work;
use crate::ui::providers::{is_trouble, use_diagnosis, use_scope};
use crate::ui::state::Action;

/// So many fit on a button.
const NAMED_FILES: usize = 3;

/// It appears once a file has grown.
#[component]
pub fn FollowButton() -> Html {
    let app = use_app();
    let has_grown = use_scope().snapshot.has_grown();
    let is_paused = use_selector(|state| state.is_paused);
    let (label, tip) = if is_paused {
        ("Paused", "Go on reading new records (p)")
    } else {
        ("Following", "Pause the reading of new records (p)")
    };
    html! {
        if has_grown || is_paused {
            <button
                id="follow"
                class={classes!("quiet", is_paused.then_some("paused"))}
                data-tip={tip}
                onclick={app.on_click(Action::TogglePause)}
            >
                { label }
            </button>
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Trouble {
    errors: u64,
    incidents: u64,
}

fn errors(snapshot: &Snapshot) -> u64 {
    let codes = [Level::Error, Level::Fatal].map(|level| usize::from(Level::code(Some(level))));
    snapshot.sources.iter().flat_map(|source| codes.map(|code| source.levels[code])).sum()
}

/// Counts in the tab's title what has gone wrong since the user last touched the page.
#[component]
pub fn NewsInTitle() -> Html {
    let snapshot = use_scope().snapshot.clone();
    let diagnosis = use_diagnosis();
    let roots = incidents(diagnosis.findings());
    let troubles = roots.iter().filter(|incident| is_trouble(incident.root())).count() as u64;
    let now = Trouble { errors: errors(&snapshot), incidents: troubles };

    let seen = use_mut_ref(Trouble::default);
    let has_counted_incidents = use_mut_ref(|| false);
    if !snapshot.has_grown() {
        seen.borrow_mut().errors = now.errors;
    }
    // The first findings are no news, though the files may have grown before they came.
    if !snapshot.has_grown() || !*has_counted_incidents.borrow() {
        seen.borrow_mut().incidents = now.incidents;
        has_counted_incidents.replace(!diagnosis.is_pending());
    }
    let redraw = use_force_update();
    use_memo(now, |&now| {
        ["pointerdown", "keydown"].map(|name| {
            let (seen, redraw) = (seen.clone(), redraw.clone());
            capture(name, move |_| {
                if seen.replace(now) != now {
                    redraw.force_update();
                }
            })
        })
    });

    let seen = *seen.borrow();
    let new = [
        (now.incidents.saturating_sub(seen.incidents), "new finding"),
        (now.errors.saturating_sub(seen.errors), "new error"),
    ];
    let news: Vec<String> = new
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, noun)| plural(*count, noun))
        .collect();
    use_effect_with(news.join(", "), |news| {
        let usual = (!news.is_empty()).then(|| document().title());
        if let Some(usual) = &usual {
            document().set_title(&format!("({news}) {usual}"));
        }
        move || {
            if let Some(usual) = usual {
                document().set_title(&usual);
            }
        }
    });
    Html::default()
}

/// Remembers the open files and the search, for the next visit. It draws nothing.
#[component]
pub fn RecentFiles() -> Html {
    let app = use_app();
    let sources = use_scope().snapshot.sources.len();
    let search =
        use_selector(|state| Search { query: state.query.text().to_owned(), range: state.range });
    use_effect_with((sources, search), move |(sources, search)| {
        let roots = app.followed.open_roots(&app);
        if *sources > 0 && !roots.is_empty() {
            spawn_local(recent::write(Recent { roots, fragment: address::fragment(search) }));
        }
    });
    Html::default()
}

#[component]
pub fn ReopenButton() -> Html {
    let app = use_app();
    let stored = use_work((), |()| async {
        Ok(if handles::are_supported() { recent::read().await } else { None })
    });
    let Some(Some(recent)) = stored.value.as_deref().cloned() else { return Html::default() };
    let mut names: Vec<String> = recent.roots.iter().map(|root| root.name()).collect();
    if names.len() > NAMED_FILES {
        let others = names.split_off(NAMED_FILES).len();
        names.push(format!("and {others} more"));
    }
    let onclick = move |_| spawn_local(reopen(app.clone(), recent.clone()));
    html! {
        <div class="buttons">
            <button id="reopen" {onclick}>{ format!("Reopen {}", names.join(", ")) }</button>
        </div>
    }
}

async fn reopen(app: App, recent: Recent) {
    let mut allowed = Vec::new();
    for root in recent.roots {
        let name = root.name();
        if !handles::is_allowed(&root).await {
            let message = format!("The browser did not allow reading {name}. Drop it on the page.");
            app.dispatch(Action::Notify(message));
        } else if handles::choice_of(vec![root.clone()]).await.files.is_empty() {
            app.dispatch(Action::Notify(format!("{name} has moved, or is empty.")));
        } else {
            allowed.push(root);
        }
    }
    // After a reload the address has the search already.
    if address::read() == Search::default() {
        app.dispatch(Action::Navigate(address::search_of(&recent.fragment), None));
    }
    app.open_files(handles::choice_of(allowed));
}
