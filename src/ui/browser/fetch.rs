//! Downloading a file from the page's own origin.

use gloo::utils::window;
use js_sys::{Array, Date, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ReadableStreamDefaultReader, ReadableStreamReadResult, Response, Url};

use super::address;
use super::files::ChosenFile;
use crate::engine::base::limits::MIB;
use crate::engine::base::units::format_bytes;
use crate::engine::input::report::is_report;
use crate::engine::session::Progress;

/// A browser keeps a large blob on disk, so what has come is folded into one now and then.
const FOLDED_BYTES: u64 = 32 * MIB as u64;
/// Enough to tell a web page, and a report from other pages.
const SNIFFED_BYTES: f64 = 1024.0;

const ON_DISK: &str = "this page was opened from a disk, and downloads nothing. \
    Download the file, and drop it here";
const OTHER_ORIGIN: &str = "it is on another site, and this page asks nothing of other sites, so that your logs \
    cannot leave it. Download the file and drop it here, or publish it beside this page";
const UNREACHED: &str = "the server cannot be reached, or it sent the browser to another site, perhaps to log in. \
    Open the link in a tab of its own, and then reload this page";
const WEB_PAGE: &str = "the server sent a web page in its place, perhaps a login page. \
    Open the link in a tab of its own, log in, and then reload this page";

/// An error says why `link` cannot be opened, and what to do.
pub async fn download(link: &str, on_progress: &dyn Fn(Progress)) -> Result<ChosenFile, String> {
    let url = own_url(link)?;
    let fetching = JsFuture::from(window().fetch_with_str(&url.href()));
    let response: Response = fetching.await.map_err(|_| UNREACHED)?.unchecked_into();
    match response.status() {
        200..300 => {}
        status @ (401 | 403) => {
            return Err(format!("the server refused it ({status}). Log in, and reload this page"));
        }
        status @ (404 | 410) => {
            return Err(format!("the server has no such file ({status}). Check the link"));
        }
        status => return Err(format!("the server answered with {status}. Reload to try again")),
    }

    let header = |name: &str| response.headers().get(name).ok().flatten();
    // The length of a compressed answer is not that of the file.
    let length = header("content-length").filter(|_| header("content-encoding").is_none());
    let total = length.and_then(|length| length.parse().ok()).unwrap_or(0);
    let mut progress = Progress { read: 0, total };
    let Ok(blob) = read_body(&response, &mut progress, on_progress).await else {
        let read = format_bytes(progress.read);
        return Err(format!("the download broke off after {read}. Reload to try again"));
    };
    if is_web_page(&blob).await {
        return Err(WEB_PAGE.to_owned());
    }

    let path = url.pathname();
    let name = path.rsplit('/').find(|part| !part.is_empty()).unwrap_or("download");
    let mut file = ChosenFile::of_blob(&address::decode(name), blob);
    // It gives the year to a log that states none.
    let modified = header("last-modified").map(|date| Date::parse(&date));
    file.modified_ms = modified.filter(|ms| ms.is_finite()).unwrap_or(file.modified_ms);
    Ok(file)
}

fn own_url(link: &str) -> Result<Url, &'static str> {
    let location = window().location();
    let url = Url::new_with_base(link, &location.href().unwrap_or_default())
        .map_err(|_| "it is not a valid address. Check the link")?;
    if location.protocol().is_ok_and(|protocol| protocol == "file:") {
        return Err(ON_DISK);
    }
    if location.origin().ok() != Some(url.origin()) {
        return Err(OTHER_ORIGIN);
    }
    Ok(url)
}

async fn read_body(
    response: &Response,
    progress: &mut Progress,
    on_progress: &dyn Fn(Progress),
) -> Result<Blob, JsValue> {
    let Some(body) = response.body() else { return Blob::new() };
    let reader = ReadableStreamDefaultReader::new(&body)?;
    let mut parts = Array::new();
    let mut folded = 0;
    loop {
        let result: ReadableStreamReadResult =
            JsFuture::from(reader.read()).await?.unchecked_into();
        let Ok(bytes) = result.get_value().dyn_into::<Uint8Array>() else {
            return Blob::new_with_blob_sequence(&parts);
        };
        progress.read += u64::from(bytes.length());
        on_progress(*progress);
        parts.push(&bytes);
        if progress.read - folded > FOLDED_BYTES {
            parts = Array::of1(&Blob::new_with_blob_sequence(&parts)?.into());
            folded = progress.read;
        }
    }
}

/// Servers often state the wrong type, so this goes by the content. A report is a page too.
async fn is_web_page(blob: &Blob) -> bool {
    let Ok(start) = blob.slice_with_f64_and_f64(0.0, SNIFFED_BYTES) else { return false };
    let text = JsFuture::from(start.text()).await.unwrap_or_default();
    let text = text.as_string().unwrap_or_default();
    let lower = text.trim_start().to_ascii_lowercase();
    let is_page = ["<!doctype html", "<html"].iter().any(|start| lower.starts_with(start));
    is_page && !is_report(text.as_bytes())
}
