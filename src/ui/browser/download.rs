//! Saving a file that is written piece by piece.

use gloo::timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, HtmlAnchorElement, Url};

use crate::engine::base::{Error, Result};

/// Each piece becomes a blob at once, which the browser may move to disk, so the whole is never in the page's memory.
#[derive(Default)]
pub struct Download(Array);

fn refused(_: JsValue) -> Error {
    Error::new(
        "The browser could not hold the file. Narrow the filter or the time range, or use the command line.",
    )
}

impl Download {
    pub fn write(&self, text: &str) -> Result<()> {
        self.0.push(
            &Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(text.as_bytes())))
                .map_err(refused)?
                .into(),
        );
        Ok(())
    }

    pub fn save(self, name: &str) -> Result<()> {
        let url = Blob::new_with_blob_sequence(&self.0)
            .and_then(|blob| Url::create_object_url_with_blob(&blob))
            .map_err(refused)?;
        let link: HtmlAnchorElement =
            gloo::utils::document().create_element("a").map_err(refused)?.unchecked_into();
        link.set_href(&url);
        link.set_download(name);
        link.click();
        Timeout::new(60_000, move || _ = Url::revoke_object_url(&url)).forget();
        Ok(())
    }
}
