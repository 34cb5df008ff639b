//! One web worker, from the page's side.

use gloo::events::EventListener;
use js_sys::{Array, ArrayBuffer, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{ErrorEvent, MessageEvent, Worker};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = logfallBoot)]
    fn spawn() -> Worker;
}

/// A worker, which ends when this is dropped.
pub struct Thread {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Thread {
    /// `receive` gets each message, or why the worker died.
    pub fn spawn(receive: impl Fn(Result<Vec<u8>, String>) + Clone + 'static) -> Self {
        let (worker, died) = (spawn(), receive.clone());
        let message = EventListener::new(&worker, "message", move |event| {
            let data = event.unchecked_ref::<MessageEvent>().data();
            receive(
                data.as_string()
                    .map_or_else(|| Ok(data.unchecked_into::<Uint8Array>().to_vec()), Err),
            );
        });
        let error = EventListener::new(&worker, "error", move |event| {
            died(Err(event
                .dyn_ref::<ErrorEvent>()
                .map_or_else(|| "it could not start".to_owned(), ErrorEvent::message)))
        });
        Self { worker, _listeners: [message, error] }
    }

    /// `extra` ends the message. The buffers in it are moved to the worker, not copied.
    pub fn post(&self, kind: u8, bytes: &[u8], extra: &[JsValue]) {
        let bytes = Uint8Array::from(bytes);
        let message = Array::of2(&kind.into(), &bytes);
        let moved = Array::of1(&bytes.buffer());
        for item in extra {
            message.push(item);
            if item.is_instance_of::<ArrayBuffer>() {
                moved.push(item);
            }
        }
        self.worker
            .post_message_with_transfer(&message, &moved)
            .expect_throw("bytes and blobs can be posted");
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
