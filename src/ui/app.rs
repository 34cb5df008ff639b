//! What every component may use: the workspace, and the store of what the user chose.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use futures::FutureExt;
use wasm_bindgen::UnwrapThrowExt;
use wasm_bindgen_futures::spawn_local;
use web_sys::{DataTransfer, HtmlElement};
use yew::prelude::*;

use super::browser::files::{self, Choice};
use super::browser::handles::{self, Wanted};
use super::follow::{self, Followed};
use super::state::{Action, Removal, Scrolled, Selector, State, Store};
use super::widgets::single_click;
use super::workspace::Workspace;
use super::{links, setups};
use crate::engine::base::SourceId;
use crate::engine::base::time::{Span, Zone};
use crate::engine::notebook::Notebook;
use crate::engine::query::{Query, Search};
use crate::engine::session::Session;

/// It is the same for the life of the page, so taking it never causes a component to be redrawn.
#[derive(Clone)]
pub struct App {
    pub workspace: Workspace,
    pub scrolled: Rc<RefCell<Scrolled>>,
    pub followed: Rc<Followed>,
    pub opened_links: Rc<RefCell<BTreeSet<String>>>,
    /// Most browsers ask for files only through an input, so the shell keeps two unseen ones.
    pub file_input: NodeRef,
    pub folder_input: NodeRef,
    store: Rc<Store>,
}

impl PartialEq for App {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.store, &other.store)
    }
}

impl App {
    pub fn new(workspace: Workspace, state: State) -> Self {
        Self {
            workspace,
            scrolled: Rc::default(),
            followed: Rc::default(),
            opened_links: Rc::default(),
            file_input: NodeRef::default(),
            folder_input: NodeRef::default(),
            store: Rc::new(Store::new(state)),
        }
    }

    pub fn session(&self) -> Rc<Session> {
        self.workspace.session.clone()
    }

    pub fn notebook(&self) -> &Notebook {
        &self.workspace.notebook
    }

    /// For event handlers and tasks. What a component shows must come from [`use_selector`].
    pub fn current_state(&self) -> Rc<State> {
        self.store.state()
    }

    pub fn dispatch(&self, action: Action) {
        self.store.dispatch(action);
    }

    /// A callback that turns its input into an action, and dispatches that.
    pub fn callback<T: 'static>(&self, action: impl Fn(T) -> Action + 'static) -> Callback<T> {
        let store = self.store.clone();
        Callback::from(move |input| store.dispatch(action(input)))
    }

    pub fn on_click(&self, action: Action) -> Callback<MouseEvent> {
        self.callback(move |_| action.clone())
    }

    pub fn show_on_click(&self, query: &str, range: Option<Span>) -> Callback<MouseEvent> {
        self.on_click(Action::Show(Search { query: query.to_owned(), range }))
    }

    /// With a `label`, the page offers to undo the removal.
    pub fn remove_on_click(
        &self,
        sources: Vec<SourceId>,
        label: Option<String>,
    ) -> Callback<MouseEvent> {
        let app = self.clone();
        let removal = Removal { label, sources };
        single_click(Callback::from(move |_| {
            app.dispatch(Action::Removed(removal.clone()));
            spawn_local(app.session().loader.remove(&removal.sources));
        }))
    }

    /// Opens the files, folders or text of a drop or of the clipboard.
    pub fn open_transfer(&self, transfer: &DataTransfer) {
        if transfer.files().is_some_and(|files| files.length() > 0) {
            return self.open_files(files::of_transfer(transfer));
        }
        let text = transfer.get_data("text/plain").unwrap_or_default();
        if !text.trim().is_empty() {
            self.open_text(&text);
        }
    }

    pub fn open_text(&self, text: &str) {
        if links::is_link(text) {
            links::open(self, vec![text.trim().to_owned()]);
        } else {
            self.workspace.add_pasted_text(text);
        }
    }

    pub fn open_files(&self, listing: impl Future<Output = Choice> + 'static) {
        let app = self.clone();
        let expecting = self.session().loader.expect_files();
        let listing = listing.boxed_local();
        spawn_local(async move {
            let Choice { files, roots } = listing.await;
            let logs = setups::apply_those_among(&app, files).await;
            let opened = app.workspace.add(logs);
            follow::begin(&app, roots, &opened);
            drop(expecting);
        });
    }

    pub fn choose_files(&self) -> Callback<MouseEvent> {
        self.choose(Wanted::Files, self.file_input.clone())
    }

    pub fn choose_folder(&self) -> Callback<MouseEvent> {
        self.choose(Wanted::Folder, self.folder_input.clone())
    }

    /// Only a picker gives handles, with which files can be followed.
    fn choose(&self, wanted: Wanted, input: NodeRef) -> Callback<MouseEvent> {
        let app = self.clone();
        Callback::from(move |_| {
            if handles::are_supported() {
                let app = app.clone();
                spawn_local(async move {
                    let picked = handles::pick(wanted).await;
                    app.open_files(handles::choice_of(picked));
                });
            } else if let Some(input) = input.cast::<HtmlElement>() {
                input.click();
            }
        })
    }
}

#[hook]
pub fn use_app() -> App {
    use_context().expect_throw("every component is inside the root")
}

/// One part of the state. The component is drawn again when that part changes, and not otherwise.
#[hook]
pub fn use_selector<T>(select: Selector<T>) -> T
where
    T: PartialEq + 'static,
{
    let store = use_app().store;
    let redraw = use_force_update();
    use_memo((), |()| store.subscribe(select, move || redraw.force_update()));
    select(&store.state())
}

/// The last query that made sense.
#[hook]
pub fn use_query() -> Rc<Query> {
    use_selector(|state| state.query.clone())
}

#[hook]
pub fn use_zone() -> Zone {
    use_selector(|state| state.zone)
}
