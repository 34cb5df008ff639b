//! Saving a file that is written piece by piece.

use gloo::timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, HtmlAnchorElement, Url};

use crate::engine::base::{Error, Result};

/// A browser does not say when it has started to read a download, so its address stays this long.
const ADDRESS_LIFE_MS: u32 = 60_000;

/// Each piece becomes a blob at once, which the browser may move to disk, so the whole is never in
/// the page's memory.
#[derive(Default)]
pub struct Download {
    pieces: Array,
}

impl Download {
    pub fn write(&self, text: &str) -> Result<()> {
        let bytes = Uint8Array::from(text.as_bytes());
        let piece = Blob::new_with_u8_array_sequence(&Array::of1(&bytes)).map_err(refused)?;
        self.pieces.push(&piece);
        Ok(())
    }

    pub fn save(self, name: &str) -> Result<()> {
        let whole = Blob::new_with_blob_sequence(&self.pieces).map_err(refused)?;
        let address = Url::create_object_url_with_blob(&whole).map_err(refused)?;
        let link = gloo::utils::document().create_element("a").map_err(refused)?;
        let link: HtmlAnchorElement = link.unchecked_into();
        link.set_href(&address);
        link.set_download(name);
        link.click();
        let release = move || {
            Url::revoke_object_url(&address).ok();
        };
        Timeout::new(ADDRESS_LIFE_MS, release).forget();
        Ok(())
    }
}

fn refused(_: JsValue) -> Error {
    Error::new(
        "The browser could not hold the file. \
        Narrow the filter or the time range, or use the command line.",
    )
}
