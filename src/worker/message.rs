//! What the page posts to a worker. It travels as an array: a kind, some bytes, and attachments.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, FileSystemFileHandle};

use crate::engine::input::OpenRequest;
use crate::engine::protocol;

/// Follows files that were joined into one blob. Firefox reads on through a file that has grown,
/// which moves all that follows it, and then this is not found at the end.
pub const END_MARK: &str = "\0end of files";

const CALL: u8 = 0;
const OPEN: u8 = 1;
const OPEN_BYTES: u8 = 2;
const PROBE: u8 = 3;

pub enum Message {
    /// An encoded [`protocol::Request`], and the file that it needs if the worker lacks that.
    Call { request: Vec<u8>, new_file: Option<NumberedBlob> },
    /// `blob` is the file of the only request, or else all their files and then [`END_MARK`].
    Open { requests: Vec<OpenRequest>, blob: Blob },
    /// The same where workers cannot read blobs. Each request has an `ArrayBuffer`, or else text
    /// that says why it has none.
    OpenBytes { requests: Vec<OpenRequest>, contents: Vec<JsValue> },
    /// The answer is the blob's content, or no bytes if the worker cannot read it.
    Probe(Blob),
}

pub struct NumberedBlob {
    pub number: u32,
    pub blob: Blob,
    pub handle: Option<FileSystemFileHandle>,
}

impl Message {
    pub fn into_array(self) -> Array {
        match self {
            Self::Call { request, new_file: None } => array(CALL, &request, &[]),
            Self::Call { request, new_file: Some(file) } => {
                array(CALL, &request, &[file.number.into(), file.blob.into(), file.handle.into()])
            }
            Self::Open { requests, blob } => {
                array(OPEN, &protocol::encode(&requests), &[blob.into()])
            }
            Self::OpenBytes { requests, contents } => {
                array(OPEN_BYTES, &protocol::encode(&requests), &contents)
            }
            Self::Probe(blob) => array(PROBE, &[], &[blob.into()]),
        }
    }

    pub fn from_array(array: &Array) -> Self {
        let kind = array.get(0).as_f64().map(|kind| kind as u8);
        let bytes = array.get(1).unchecked_into::<Uint8Array>().to_vec();
        let attachments = array.slice(2, array.length());
        let requests = || protocol::decode::<Vec<OpenRequest>>(&bytes).unwrap_or_default();
        match kind {
            Some(OPEN) => {
                Self::Open { requests: requests(), blob: attachments.get(0).unchecked_into() }
            }
            Some(OPEN_BYTES) => {
                Self::OpenBytes { requests: requests(), contents: attachments.to_vec() }
            }
            Some(PROBE) => Self::Probe(attachments.get(0).unchecked_into()),
            _ => {
                let new_file = attachments.get(0).as_f64().map(|number| NumberedBlob {
                    number: number as u32,
                    blob: attachments.get(1).unchecked_into(),
                    handle: attachments.get(2).dyn_into().ok(),
                });
                Self::Call { request: bytes, new_file }
            }
        }
    }
}

fn array(kind: u8, bytes: &[u8], attachments: &[JsValue]) -> Array {
    let array = Array::of2(&kind.into(), &Uint8Array::from(bytes));
    for attachment in attachments {
        array.push(attachment);
    }
    array
}
