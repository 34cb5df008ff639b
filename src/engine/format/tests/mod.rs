//! Every format on its own samples, and every detector on those of the others.
//!
//! The samples are invented. Those of a catalog format are in its file, and those of a built-in one
//! in `samples`. What they read as is in `snapshots`, which
//! `INSTA_UPDATE=always cargo test --lib format` writes. Detection never sees a file's name.

use std::collections::BTreeSet;
use std::fmt::Write;

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::engine::base::time::{Clock, Resolver, TimeIs};
use crate::engine::base::to_json;

use super::{Choice, DefinedFormat, Definition, Dialect, FormatId, Header, MORE, catalog, detect};

static SAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/engine/format/tests/samples");

#[derive(Deserialize)]
struct SampleFile {
    samples: Vec<String>,
}

/// The name and the samples of each format.
fn formats() -> Vec<(String, Vec<String>)> {
    let mut formats = Vec::new();
    for name in FormatId::all_built_in().filter_map(FormatId::built_in_name) {
        if !["custom", "nested"].contains(&name) {
            let path = format!("{name}.toml");
            let file =
                SAMPLES.get_file(&path).unwrap_or_else(|| panic!("samples/{path} is missing"));
            let samples = toml::from_slice::<SampleFile>(file.contents()).expect(&path).samples;
            formats.push((name.to_owned(), samples));
        }
    }
    formats.extend(catalog::definitions().map(|definition| (definition.name, definition.samples)));
    formats
}

fn dialect_of(sample: &str, name: &str) -> Dialect {
    let lines: Vec<&str> = sample.lines().collect();
    detect(&lines, Choice::Detect, &[], name == "syslog").unwrap().dialect
}

/// The format, header and text of the last record of `sample`.
fn last_record<'a>(dialect: &Dialect, sample: &'a str) -> (FormatId, Header, &'a str) {
    let mut last = None;
    let mut previous = "";
    let mut offset = 0;
    for line in sample.split('\n') {
        if let Some((id, header)) = dialect.start(previous, line) {
            last = Some((id, header, &sample[offset..]));
        }
        previous = line;
        offset += line.len() + 1;
    }
    last.expect(sample)
}

/// Writes `sample`, and below it what its last record says.
fn describe(sample: &str, dialect: &Dialect, out: &mut String) {
    let (id, mut header, record) = last_record(dialect, sample);
    let format = dialect.format(id);
    if header.unfinished {
        format.finish(record, &mut header);
    }
    for line in sample.lines() {
        writeln!(out, "> {line}").unwrap();
    }
    let mut resolver = Resolver::new(Clock { year: 2025, ..Clock::default() });
    if let Some(time) = header.stamp.and_then(|stamp| resolver.resolve(stamp, None)) {
        let moment = if header.time_is == TimeIs::Start { "start" } else { "time " };
        writeln!(out, "{moment}     {time}").unwrap();
    }
    if let Some(level) = header.level {
        writeln!(out, "level     {}", level.name()).unwrap();
    }
    if let Some(duration) = header.duration {
        writeln!(out, "duration  {} ms", duration.as_millis_f64()).unwrap();
    }
    writeln!(out, "message   {}", to_json(&format.message(record))).unwrap();
    let mut seen = BTreeSet::new();
    let _ = format.fields(record, &mut |name, value| {
        if seen.insert(name.to_owned()) {
            writeln!(out, "field     {name} = {}", to_json(&value.to_value().to_text())).unwrap();
        }
        MORE
    });
    out.push('\n');
}

#[test]
fn samples_read_as_their_snapshots_say() {
    for (name, samples) in formats() {
        let mut readings = String::new();
        for sample in samples {
            describe(&sample, &dialect_of(&sample, &name), &mut readings);
        }
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, readings);
        });
    }
}

#[test]
fn each_sample_is_detected_as_its_own_format() {
    let mut wrong = Vec::new();
    for (name, samples) in formats() {
        for sample in samples {
            let dialect = dialect_of(&sample, &name);
            let (format_of_record, ..) = last_record(&dialect, &sample);
            let detected = [dialect.primary, format_of_record].map(|id| dialect.name(id));
            if detected != [&name; 2] {
                wrong.push(format!("{name} as {detected:?}: {sample}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn no_built_in_format_claims_the_samples_of_a_later_one() {
    let dialect = Dialect::default();
    for (name, samples) in formats() {
        let Some(id) = FormatId::of_built_in_name(&name) else { continue };
        let text = samples.join("\n");
        let earlier_formats = FormatId::all_built_in().take_while(|earlier| *earlier != id);
        for earlier in earlier_formats.filter(|earlier| dialect.tries(*earlier)) {
            for line in text.lines() {
                assert_eq!(dialect.format(earlier).header(line), None, "{earlier:?} claims {line}");
            }
        }
    }
}

#[test]
fn no_format_of_the_catalog_is_found_in_the_samples_of_another() {
    for (name, samples) in formats() {
        let text = samples.join("\n");
        for found in catalog::find(&text.lines().collect::<Vec<_>>(), &[]) {
            assert_eq!(found.name(), name);
        }
    }
}

#[test]
fn each_format_of_the_catalog_is_sound_and_is_in_the_docs() {
    let docs = include_str!("../../../../docs/formats.md");
    let mut missing_rows = String::new();
    for definition in catalog::definitions() {
        let Definition { name, about, hints, samples, .. } = &definition;
        assert!(!hints.is_empty() && !samples.is_empty(), "{name} needs hints and samples");
        assert_eq!(FormatId::of_built_in_name(name), None);
        let row = format!("| `{name}` | {about} |\n");
        if !docs.contains(&row) {
            missing_rows += &row;
        }
        for sample in samples {
            let found = catalog::find(&sample.lines().collect::<Vec<_>>(), &[]);
            let is_found = found.iter().any(|format| format.name() == name);
            assert!(
                is_found,
                "this sample of {name} has none of its hints, or does not match: {sample}"
            );
        }
        if let Err(error) = DefinedFormat::new(definition.clone()) {
            panic!("{name}: {error}");
        }
    }
    assert!(missing_rows.is_empty(), "add these to docs/formats.md:\n{missing_rows}");
}
