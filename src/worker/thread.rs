//! One web worker, from the page's side.

use gloo::events::EventListener;
use js_sys::{Array, ArrayBuffer, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, MessageEvent, Worker};

use super::message::Message;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = logfallBoot)]
    fn spawn() -> Worker;
}

/// The bytes that a worker posted, or why it died.
pub type Posted = Result<Vec<u8>, String>;

/// A worker, which ends when this is dropped.
pub struct Thread {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Thread {
    pub fn spawn(receive: impl Fn(Posted) + Clone + 'static) -> Self {
        let worker = spawn();
        let receive_error = receive.clone();
        let on_message = EventListener::new(&worker, "message", move |event| {
            let data = event.unchecked_ref::<MessageEvent>().data();
            match data.as_string() {
                Some(cause) => receive(Err(cause)),
                None => receive(Ok(data.unchecked_into::<Uint8Array>().to_vec())),
            }
        });
        let on_error = EventListener::new(&worker, "error", move |event| {
            let cause = match event.dyn_ref::<ErrorEvent>() {
                Some(error) => error.message(),
                None => "it could not start".to_owned(),
            };
            receive_error(Err(cause));
        });
        Self { worker, _listeners: [on_message, on_error] }
    }

    /// The buffers in `message` are moved to the worker, not copied.
    pub fn post(&self, message: Message) {
        let array = message.into_array();
        let moved = Array::new();
        for item in array.iter() {
            if let Some(bytes) = item.dyn_ref::<Uint8Array>() {
                moved.push(&bytes.buffer());
            } else if item.is_instance_of::<ArrayBuffer>() {
                moved.push(&item);
            }
        }
        self.worker
            .post_message_with_transfer(&array, &moved)
            .expect_throw("bytes and blobs can be posted");
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
