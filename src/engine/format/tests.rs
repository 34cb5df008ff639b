//! Every detector against every format's samples. Detection never sees a file name.

use super::*;
use crate::engine::base::time::{Clock, Resolver};

/// What the last record of `text` says.
pub fn describe(dialect: &Dialect, text: &str) -> (FormatId, String) {
    let (mut previous, mut offset, mut last) = ("", 0, None);
    for line in text.split('\n') {
        last = dialect.start(previous, line).map(|start| (start, offset)).or(last);
        (previous, offset) = (line, offset + line.len() + 1);
    }
    let ((id, mut header), offset) = last.expect("a record starts");
    let (format, record) = (dialect.format(id), &text[offset..]);
    if header.unfinished {
        format.finish(record, &mut header);
    }
    let mut resolver = Resolver::new(Clock { year: 2025, ..Clock::default() });
    let time = header
        .stamp
        .and_then(|stamp| resolver.resolve(stamp, None))
        .map_or("-".to_owned(), |time| time.to_string());
    let duration =
        header.duration.map_or("-".to_owned(), |nanos| nanos.as_millis_f64().to_string());
    let mut words = vec![time, header.level.map_or("-", Level::name).to_owned(), duration];
    words.push(format!("<{}>", format.message(record)));
    let _ = format.fields(record, &mut |name, value| {
        words.push(format!("{name}={}", value.to_value().to_text()));
        MORE
    });
    (id, words.join(" "))
}

fn samples(id: FormatId) -> &'static [Sample] {
    let dialect = Dialect { table: Some(table::Table::default()), ..Dialect::default() };
    if id == FormatId::Custom { &[] } else { dialect.format(id).samples() }
}

#[test]
fn each_sample_is_claimed_and_read_by_its_own_format() {
    let mut wrong = Vec::new();
    for id in FormatId::ALL {
        for sample in samples(id) {
            let lines: Vec<&str> = sample.text.split('\n').collect();
            let dialect = detect(&lines, Choice::Detect, id == FormatId::Syslog).unwrap().dialect;
            let (found, description) = describe(&dialect, sample.text);
            // A sample may leave out its last fields.
            let agrees = sample
                .reads_as
                .strip_suffix('…')
                .map_or(description == sample.reads_as, |start| description.starts_with(start));
            if (dialect.primary, found) != (id, id) || !agrees {
                wrong.push(format!(
                    "{}\n  wanted {id:?}: {}\n  got    {found:?}: {description}",
                    sample.text, sample.reads_as
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_detector_claims_the_samples_of_a_more_general_format() {
    let dialect = Dialect::default();
    for (at, id) in FormatId::ALL.into_iter().enumerate() {
        for line in samples(id).iter().flat_map(|sample| sample.text.lines()) {
            for earlier in FormatId::ALL[..at].iter().filter(|earlier| dialect.tries(**earlier)) {
                assert_eq!(
                    dialect.format(*earlier).header(line),
                    None,
                    "{earlier:?} claims {line}"
                );
            }
        }
    }
}
