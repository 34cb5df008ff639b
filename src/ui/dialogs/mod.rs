//! Dialogs. The browser's own element keeps the focus inside and closes on Escape.

mod difference;
mod export;
mod help;
mod note;
mod paste;
mod report;
mod saving;
mod setup;
mod source;

use web_sys::HtmlDialogElement;
use yew::prelude::*;

use self::difference::DifferenceDialog;
use self::export::ExportDialog;
use self::help::HelpDialog;
pub use self::note::NoteButton;
use self::note::NoteDialog;
use self::paste::PasteDialog;
use self::report::ReportDialog;
use self::setup::SetupDialog;
use self::source::SourceDialog;
use super::app::{use_app, use_selector};
use super::browser;
use super::state::{Action, Dialog};
use super::widgets::{Icon, IconButton};

#[component]
pub fn Dialogs() -> Html {
    match use_selector(|state| state.dialog.clone()) {
        None => Html::default(),
        Some(Dialog::Help) => html! { <HelpDialog /> },
        Some(Dialog::Paste) => html! { <PasteDialog /> },
        Some(Dialog::Note(note)) => html! { <NoteDialog {note} /> },
        Some(Dialog::Source(id)) => html! { <SourceDialog {id} /> },
        Some(Dialog::Report) => html! { <ReportDialog /> },
        Some(Dialog::Export) => html! { <ExportDialog /> },
        Some(Dialog::Setup) => html! { <SetupDialog /> },
        Some(Dialog::Difference) => html! { <DifferenceDialog /> },
    }
}

#[derive(Properties, PartialEq)]
struct ModalProps {
    title: AttrValue,
    #[prop_or_default]
    wide: bool,
    /// What its main button does. Ctrl+Enter does it too.
    #[prop_or_default]
    on_confirm: Option<Callback<()>>,
    children: Html,
}

/// The frame of every dialog.
#[component]
fn Modal(ModalProps { title, wide, on_confirm, children }: &ModalProps) -> Html {
    let app = use_app();
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        let dialog = node.cast::<HtmlDialogElement>();
        if let Some(dialog) = &dialog
            && dialog.show_modal().is_ok()
        {
            browser::focus("dialog :is(input, textarea, select)");
        }
        // A dialog that is taken away, and not closed, does not give the focus back.
        move || {
            if let Some(dialog) = dialog {
                dialog.close();
            }
        }
    });
    let on_confirm = on_confirm.clone();
    let onkeydown = move |event: KeyboardEvent| {
        if let Some(on_confirm) = &on_confirm
            && event.key() == "Enter"
            && (event.ctrl_key() || event.meta_key())
        {
            on_confirm.emit(());
        }
    };
    html! {
        <dialog
            ref={node}
            class={wide.then_some("wide")}
            aria-labelledby="dialog-title"
            {onkeydown}
            oncancel={app.callback(|_| Action::CloseDialog)}
        >
            <div class="title">
                <h2 id="dialog-title">{ title }</h2>
                <IconButton
                    icon={Icon::Close}
                    label="Close"
                    onclick={app.on_click(Action::CloseDialog)}
                />
            </div>
            { children.clone() }
        </dialog>
    }
}
