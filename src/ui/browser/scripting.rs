//! `window.logfall`. It is public: add to it, and change nothing.

use std::rc::Rc;

use js_sys::{JSON, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::engine::base::{Error, Result};
use crate::engine::output::{Shape, json};
use crate::engine::query::Query;
use crate::engine::session::{Priority, Scope, Session, analysis, export};

/// How many rows `query` returns when it is not told.
const USUAL_LIMIT: u64 = 100;

#[derive(Clone, Copy)]
enum Method {
    Sources,
    Query,
    Findings,
}

const METHODS: [(&str, Method); 3] =
    [("sources", Method::Sources), ("query", Method::Query), ("findings", Method::Findings)];

pub fn install(session: Rc<Session>) {
    let object = Object::new();
    for (name, method) in METHODS {
        let session = session.clone();
        let function = Closure::<dyn Fn(JsValue, JsValue) -> Promise>::new(move |text, options| {
            future_to_promise(call(session.clone(), method, text, options))
        });
        Reflect::set(&object, &name.into(), &function.into_js_value()).ok();
    }
    Reflect::set(&js_sys::global(), &"logfall".into(), &object).ok();
}

async fn call(
    session: Rc<Session>,
    method: Method,
    text: JsValue,
    options: JsValue,
) -> std::result::Result<JsValue, JsValue> {
    let answer = match method {
        Method::Sources => sources(&session).await,
        Method::Query => query(&session, &text, &options).await,
        Method::Findings => findings(&session).await,
    };
    match answer {
        Ok(json) => JSON::parse(&json),
        Err(error) => Err(js_sys::Error::new(&error.message).into()),
    }
}

async fn sources(session: &Session) -> Result<String> {
    let snapshot = session.loaded().await;
    Ok(json::sources(&snapshot.sources, None))
}

async fn findings(session: &Session) -> Result<String> {
    let snapshot = session.loaded().await;
    let diagnosis = analysis::diagnosis(session, &snapshot, Priority::Urgent).await?;
    Ok(json::findings(&diagnosis))
}

async fn query(session: &Session, text: &JsValue, options: &JsValue) -> Result<String> {
    let query = match text.as_string() {
        Some(text) => Query::parse(&text)?,
        None if text.is_undefined() => Query::parse("")?,
        None => return Err(Error::new("The query must be a string.")),
    };
    let limit = limit(options)?;
    let scope = Scope::all(session.loaded().await);
    let mut answer = String::new();
    let mut collect = |text: &str| {
        answer.push_str(text);
        Ok(())
    };
    export::write(session, &scope, &query, Shape::Json, Some(limit), &mut collect).await?;
    Ok(answer)
}

fn limit(options: &JsValue) -> Result<u64> {
    let limit = Reflect::get(options, &"limit".into()).unwrap_or_default();
    if limit.is_undefined() || limit.is_null() {
        return Ok(USUAL_LIMIT);
    }
    match limit.as_f64() {
        Some(limit) if limit >= 0.0 => Ok(limit as u64),
        _ => Err(Error::new("The limit must be a number, and not below zero.")),
    }
}
