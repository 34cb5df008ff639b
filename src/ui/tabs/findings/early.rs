//! What has been found in a large log while the rest of it is still being read.

use yew::prelude::*;

use crate::engine::analysis::findings::EarlyFinding;
use crate::engine::session::early;
use crate::ui::app::use_app;
use crate::ui::hooks::use_polling;
use crate::ui::providers::use_scope;
use crate::ui::state::{Action, Tab};
use crate::ui::widgets::level;

#[hook]
fn use_early_findings() -> Vec<EarlyFinding> {
    use_polling();
    early::findings(&use_app().session(), &use_scope().snapshot)
}

#[component]
pub fn EarlyFindings() -> Html {
    let app = use_app();
    let findings = use_early_findings();
    if findings.is_empty() {
        return Html::default();
    }
    html! {
        <section class="early" aria-label="Found so far">
            <p class="dim">{ "Found so far. Counts and causes may still change." }</p>
            <ul>
                for finding in findings {
                    <li>
                        { level(Some(finding.severity.level())) }
                        <button class="link" onclick={app.show_on_click(&finding.query, None)}>
                            { finding.title }
                        </button>
                    </li>
                }
            </ul>
        </section>
    }
}

/// The worst of them, in the place that the verdict will take.
#[component]
pub fn EarlyHeadline() -> Html {
    let app = use_app();
    let findings = use_early_findings();
    let Some(worst) = findings.first() else { return html! { <span class="spacer" /> } };
    html! {
        <button
            class="link headline so-far"
            onclick={app.on_click(Action::OpenTab(Tab::Findings))}
        >
            { format!("So far: {}", worst.title) }
        </button>
    }
}
