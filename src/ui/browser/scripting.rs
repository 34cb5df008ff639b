//! `window.logfall`. It is public: add to it, and change nothing.

use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use js_sys::{JSON, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;

use crate::engine::base::{Error, Result};
use crate::engine::output::{Shape, json};
use crate::engine::query::Query;
use crate::engine::session::{Priority, Scope, Session, analysis, export};

const USUAL_LIMIT: f64 = 100.0;

type Method = fn(Rc<Session>, JsValue, JsValue) -> LocalBoxFuture<'static, Result<String>>;

pub fn install(session: Rc<Session>) {
    let methods: [(&str, Method); 3] = [
        ("sources", |session, _, _| {
            async move { Ok(json::sources(&session.loaded().await.sources, None)) }.boxed_local()
        }),
        ("query", |session, text, options| query(session, text, options).boxed_local()),
        ("findings", |session, _, _| {
            async move {
                Ok(json::findings(
                    &analysis::diagnosis(&session, &session.loaded().await, Priority::Urgent)
                        .await?
                        .findings,
                ))
            }
            .boxed_local()
        }),
    ];
    let object = Object::new();
    for (name, method) in methods {
        let session = session.clone();
        let function = Closure::<dyn Fn(JsValue, JsValue) -> Promise>::new(move |first, second| {
            let answer = method(session.clone(), first, second);
            wasm_bindgen_futures::future_to_promise(async {
                JSON::parse(&answer.await.map_err(|error| js_sys::Error::new(&error.message))?)
            })
        });
        let _ = Reflect::set(&object, &name.into(), &function.into_js_value());
    }
    let _ = Reflect::set(&js_sys::global(), &"logfall".into(), &object);
}

async fn query(session: Rc<Session>, text: JsValue, options: JsValue) -> Result<String> {
    let text = if text.is_undefined() { Some(String::new()) } else { text.as_string() };
    let query = Query::parse(&text.ok_or_else(|| Error::new("The query must be a string."))?)?;
    let limit = Reflect::get(&options, &"limit".into())
        .ok()
        .filter(|limit| !limit.is_undefined() && !limit.is_null());
    let limit =
        limit.map_or(Some(USUAL_LIMIT), |limit| limit.as_f64()).filter(|limit| *limit >= 0.0);
    let limit =
        limit.ok_or_else(|| Error::new("The limit must be a number, and not below zero."))?;
    let mut answer = String::new();
    let mut collect = |text: &str| {
        answer.push_str(text);
        Ok(())
    };
    export::write(
        &session,
        &Scope::all(session.loaded().await),
        &query,
        Shape::Json,
        Some(limit as u64),
        &mut collect,
    )
    .await?;
    Ok(answer)
}
