//! Secrets that are the values of parsed fields. In a table, those stand far from their names.

use std::ops::Range;

use crate::engine::format::MORE;
use crate::engine::index::Record;

use super::names::SecretName;
use super::values::ValueReader;
use super::{Hit, harmless};

/// For a text that is the whole value of the field `name`.
pub fn find_in_value(name: &str, value: &str, hits: &mut Vec<Hit>) {
    if let Some(name) = SecretName::parse(name) {
        ValueReader { text: value, name, hits }.read_field(0..value.len());
    }
}

pub fn find_in_record(record: &Record, hits: &mut Vec<Hit>) {
    let text = record.text;
    let is_table = record.format.has_cells();
    let mut cells = Vec::new();
    let mut secret_fields = Vec::new();
    let _ = record.format.written_fields(text, &mut |name, value| {
        let secret_name =
            SecretName::parse(name).filter(|_| !harmless::is_working_directory(name, value.text));
        if (is_table || secret_name.is_some())
            && let Some(range) = place_of(value.text, text)
        {
            if is_table {
                cells.push(range.clone());
            }
            if let Some(secret_name) = secret_name {
                secret_fields.push((secret_name, range));
            }
        }
        MORE
    });

    // In a table, the delimiter ends a value that is not in quotes.
    for Hit { range, .. } in hits.iter_mut() {
        if let Some(cell) = cells.iter().find(|cell| cell.contains(&range.start)) {
            range.end = range.end.min(cell.end);
        }
    }
    for (name, range) in secret_fields {
        ValueReader { text, name, hits }.read_field(range);
    }
}

/// Where a field's value is in its record. Nearly always, it is a slice of the record's text.
fn place_of(value: &str, record: &str) -> Option<Range<usize>> {
    let offset = value.as_ptr().addr().wrapping_sub(record.as_ptr().addr());
    let is_borrowed = offset <= record.len() && value.len() <= record.len() - offset;
    if is_borrowed {
        return Some(offset..offset + value.len());
    }
    let start = record.find(value)?;
    Some(start..start + value.len())
}
