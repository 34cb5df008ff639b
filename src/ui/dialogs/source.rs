//! One source: what was guessed about it and why, and the means to choose otherwise.

use yew::prelude::*;

use crate::engine::base::Result;
use crate::engine::base::scan::clip;
use crate::engine::base::time::{Clock, DateOrder, Duration, Resolver, SECOND, Zone};
use crate::engine::base::units::{format_bytes, plural};
use crate::engine::format::{self, CustomFormat, Format, MORE};
use crate::engine::index::{SourceInfo, Status};
use crate::engine::input::Encoding;
use crate::engine::input::settings::{Settings, parse_shift, parse_year};
use crate::engine::query::jobs::Rows;
use crate::engine::query::{Query, edit};
use crate::engine::report::Anchor;
use crate::engine::session::Scope;
use crate::ui::hooks::{use_app, use_work};
use crate::ui::state::Action;
use crate::ui::widgets::{
    button, facts, group, input, labelled, level, select, span, table, tag, when,
};

/// The settings as they are typed. Empty text means "detect".
#[derive(Clone, PartialEq)]
struct Form {
    format: String,
    encoding: String,
    order: String,
    year: String,
    zone: String,
    shift: String,
    regex: String,
    layout: String,
}

impl Form {
    fn of(settings: &Settings) -> Self {
        let custom = settings.custom.as_ref();
        Self {
            format: custom
                .map(|_| "custom".to_owned())
                .or(settings.format.clone())
                .unwrap_or_default(),
            encoding: settings.encoding.map(String::from).unwrap_or_default(),
            order: settings.date_order.map_or("", DateOrder::code).to_owned(),
            year: settings.year.map(|year| year.to_string()).unwrap_or_default(),
            zone: settings.zone.map(String::from).unwrap_or_default(),
            shift: if settings.shift == Duration::ZERO {
                String::new()
            } else {
                format!("{}s", settings.shift.ratio(SECOND))
            },
            regex: custom
                .map_or(r"^(?<time>\S+ \S+) (?<level>\w+) (?<message>.*)", |custom| {
                    custom.regex.source()
                })
                .to_owned(),
            layout: custom.and_then(|custom| custom.time_layout.clone()).unwrap_or_default(),
        }
    }

    fn settings(&self, force_open: bool) -> Result<Settings> {
        fn given(text: &str) -> Option<&str> {
            Some(text.trim()).filter(|text| !text.is_empty())
        }
        Ok(Settings {
            format: given(&self.format).filter(|name| *name != "custom").map(str::to_owned),
            custom: (self.format == "custom")
                .then(|| CustomFormat::new(&self.regex, given(&self.layout)))
                .transpose()?,
            encoding: given(&self.encoding).map(str::parse::<Encoding>).transpose()?,
            year: given(&self.year).map(parse_year).transpose()?,
            zone: given(&self.zone).map(str::parse::<Zone>).transpose()?,
            date_order: DateOrder::ALL.into_iter().find(|order| order.code() == self.order),
            shift: given(&self.shift).map(parse_shift).transpose()?.unwrap_or_default(),
            force_open,
        })
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub source: SourceInfo,
}

#[function_component]
pub fn Source(Props { source }: &Props) -> Html {
    let (app, form) = (use_app(), use_state(|| Form::of(&source.settings)));
    let session = app.session();
    let lines = use_work(
        (app.scope.snapshot.clone(), source.name.clone()),
        |(snapshot, name)| async move {
            let view = session
                .view(
                    &Scope::all(snapshot),
                    &Query::parse(&format!(
                        "{} record<=6",
                        edit::equals("source", &(*name).into())
                    ))?,
                )
                .await?;
            let rows = view.rows(&session, 0..6, Rows::clipped_to(2000)).await?;
            Ok(rows
                .iter()
                .flat_map(|row| row.raw.lines())
                .take(6)
                .map(str::to_owned)
                .collect::<Vec<_>>())
        },
    );
    let edit = |field: fn(&mut Form) -> &mut String| {
        let form = form.clone();
        Callback::from(move |text| {
            let mut changed = (*form).clone();
            *field(&mut changed) = text;
            form.set(changed);
        })
    };
    let list = |label, options: Vec<(&str, &str)>, chosen: &str, field| {
        let options = [("", "detect")]
            .into_iter()
            .chain(options)
            .map(|(value, text)| (value.to_owned(), text.to_owned()));
        labelled(label, select(label, options, chosen, edit(field)))
    };
    let text = |label, placeholder: &'static str, value: &str, field| {
        labelled(label, input(label, placeholder, value, edit(field)))
    };
    let closed = matches!(source.status, Status::Skipped(_));
    let settings = form.settings(closed || source.settings.force_open);
    let apply = settings.clone().map(|settings| {
        let (app, id) = (app.clone(), source.id);
        let configure = Callback::from(move |_| {
            app.notebook().keep_settings(&app.scope.snapshot, id, &settings);
            if app
                .scope
                .snapshot
                .source(id)
                .is_some_and(|old| old.settings.reads_differently_from(&settings))
            {
                app.state.dispatch(Action::Reread(id));
            }
            wasm_bindgen_futures::spawn_local(app.session().loader.configure(id, settings.clone()));
            app.state.dispatch(Action::Dialog(None));
        });
        button("primary", if closed { "Open it anyway" } else { "Apply" }, configure)
    });
    let guesses = source
        .guesses
        .iter()
        .map(|guess| (&*guess.about, format!("{}: {}", guess.value, guess.reason)));
    let summary = app
        .diagnosis
        .iter()
        .filter_map(|diagnosis| diagnosis.summaries.get(&source.id))
        .flatten()
        .map(|(label, text)| (&**label, text.clone()));
    let size = format!("{}, {}", plural(source.records, "record"), format_bytes(source.bytes));
    let span_text =
        source.span.map(|span| Anchor::Range(span).describe(app.zone())).unwrap_or_default();
    let custom = settings.as_ref().ok().and_then(|settings| settings.custom.as_ref());
    group(
        "div",
        "form",
        [
            facts([("size", size), ("time", span_text)].into_iter().chain(guesses).chain(summary)),
            source.warnings.iter().map(|warning| tag("p", "note", warning.clone())).collect(),
            group(
                "div",
                "settings",
                [
                    list(
                        "Format",
                        format::names()
                            .map(|name| (name, name))
                            .chain([("custom", "my own…")])
                            .collect(),
                        &form.format,
                        |form| &mut form.format,
                    ),
                    text("Encoding", "such as shift_jis", &form.encoding, |form| {
                        &mut form.encoding
                    }),
                    list(
                        "Date order",
                        DateOrder::ALL.map(|order| (order.code(), order.name())).into(),
                        &form.order,
                        |form| &mut form.order,
                    ),
                    text("Year of the last record", "detect", &form.year, |form| &mut form.year),
                    text("Zone", "such as Europe/Berlin", &form.zone, |form| &mut form.zone),
                    text("Shift its clock", "such as -1.5s", &form.shift, |form| &mut form.shift),
                ],
            ),
            when(form.format == "custom", || {
                Html::from_iter([
                    text("Regular expression", "", &form.regex, |form| &mut form.regex),
                    text(
                        "Time layout",
                        "detect, or such as %d.%m.%Y %H:%M:%S",
                        &form.layout,
                        |form| &mut form.layout,
                    ),
                ])
            }),
            custom
                .zip(lines.value)
                .map(|(custom, lines)| preview(custom, &lines))
                .unwrap_or_default(),
            tag("div", "buttons", apply.unwrap_or_else(|error| span("error", error.message))),
        ],
    )
}

fn preview(custom: &CustomFormat, lines: &[String]) -> Html {
    let row = |line: &String| {
        let Some(header) = custom.header(line) else {
            return vec![
                span("dim together", "no match"),
                Html::default(),
                span("dim code", clip(line, 100).to_owned()),
            ];
        };
        let time = header.stamp.and_then(|stamp| {
            Resolver::new(Clock { year: 2000, ..Clock::default() }).resolve(stamp, None)
        });
        let mut fields = String::new();
        let _ = custom.fields(line, &mut |name, value| {
            fields.extend(
                [" ", name, "=", value.text]
                    .iter()
                    .filter(|_| !format::is_header_key(name))
                    .copied(),
            );
            MORE
        });
        vec![
            span("number", time.map_or("no time".to_owned(), |time| time.to_string())),
            level(header.level),
            group("span", "code", [custom.message(line).into_owned().into(), span("dim", fields)]),
        ]
    };
    table(&["time", "level", "message and fields"], lines.iter().map(row))
}
