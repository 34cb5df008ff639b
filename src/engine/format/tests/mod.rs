//! Every format on its own samples, and every detector on those of the others.
//!
//! The samples are invented. Those of a catalog format are in its file, and those of a built-in one
//! in `samples`. What they read as is in `snapshots`, which
//! `INSTA_UPDATE=always cargo test --lib format` writes. Detection never sees a file's name.

use std::fmt::Write;

use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::engine::base::time::{Clock, Resolver};
use crate::engine::base::to_json;

use super::{Choice, Dialect, FormatId, Header, MORE, detect};

static SAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/engine/format/tests/samples");

#[derive(Deserialize)]
struct SampleFile {
    samples: Vec<String>,
}

fn formats() -> impl Iterator<Item = FormatId> {
    FormatId::all().filter(|id| *id != FormatId::CUSTOM)
}

fn samples(id: FormatId) -> Vec<String> {
    if let Some(samples) = id.catalog_samples() {
        return samples.to_vec();
    }
    let name = format!("{}.toml", id.name());
    let file = SAMPLES.get_file(&name).unwrap_or_else(|| panic!("samples/{name} is missing"));
    toml::from_slice::<SampleFile>(file.contents()).expect(&name).samples
}

fn dialect_of(sample: &str, id: FormatId) -> Dialect {
    let lines: Vec<&str> = sample.lines().collect();
    detect(&lines, Choice::Detect, id == FormatId::SYSLOG).unwrap().dialect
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
        writeln!(out, "time      {time}").unwrap();
    }
    if let Some(level) = header.level {
        writeln!(out, "level     {}", level.name()).unwrap();
    }
    if let Some(duration) = header.duration {
        writeln!(out, "duration  {} ms", duration.as_millis_f64()).unwrap();
    }
    writeln!(out, "message   {}", to_json(&format.message(record))).unwrap();
    let _ = format.fields(record, &mut |name, value| {
        writeln!(out, "field     {name} = {}", to_json(&value.to_value().to_text())).unwrap();
        MORE
    });
    out.push('\n');
}

#[test]
fn samples_read_as_their_snapshots_say() {
    for id in formats() {
        let mut readings = String::new();
        for sample in samples(id) {
            describe(&sample, &dialect_of(&sample, id), &mut readings);
        }
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(id.name(), readings);
        });
    }
}

#[test]
fn each_sample_is_detected_as_its_own_format() {
    for id in formats() {
        for sample in samples(id) {
            let dialect = dialect_of(&sample, id);
            assert_eq!(dialect.primary, id, "{sample}");
            let (format_of_record, ..) = last_record(&dialect, &sample);
            assert_eq!(format_of_record, id, "{sample}");
        }
    }
}

#[test]
fn no_detector_claims_the_samples_of_a_later_format() {
    let dialect = Dialect::default();
    for id in formats() {
        let text = samples(id).join("\n");
        let earlier_formats = FormatId::all().take_while(|earlier| *earlier != id);
        for earlier in earlier_formats.filter(|earlier| dialect.tries(*earlier)) {
            for line in text.lines() {
                assert_eq!(dialect.format(earlier).header(line), None, "{earlier:?} claims {line}");
            }
        }
    }
}
