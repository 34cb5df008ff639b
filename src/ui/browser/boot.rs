//! What `web/boot.js` hands over.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use crate::engine::base::Result;
use crate::engine::report::Viewer;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_namespace = logfallBoot, js_name = page)]
    static PAGE: String;
    #[wasm_bindgen(thread_local_v2, js_namespace = logfallBoot, js_name = engine)]
    static ENGINE: Option<Uint8Array>;
    #[wasm_bindgen(thread_local_v2, js_namespace = logfallBoot, js_name = report)]
    static REPORT: Option<Blob>;
}

/// This page as the one-file viewer.
pub fn viewer() -> Result<Viewer> {
    PAGE.with(|page| match ENGINE.with(|engine| engine.as_ref().map(Uint8Array::to_vec)) {
        Some(engine) => Viewer::of_site(page, &engine),
        None => Viewer::new(page),
    })
}

/// Whether this is the site, and not the one-file viewer or a report.
pub fn is_site() -> bool {
    ENGINE.with(Option::is_some)
}

pub fn report() -> Option<Blob> {
    REPORT.with(Option::clone)
}
