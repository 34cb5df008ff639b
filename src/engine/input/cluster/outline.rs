//! Text that is laid out as `Key: value`, with what belongs to a key indented below it.

/// A line of the text, with its number.
pub type Line<'t> = (u32, &'t str);

#[derive(Clone, Copy, Default)]
pub struct Outline<'l, 't>(pub &'l [Line<'t>]);

#[derive(Clone, Copy, Default)]
pub struct Item<'l, 't> {
    pub key: &'t str,
    /// What follows the key on its line.
    pub value: &'t str,
    pub below: Outline<'l, 't>,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

impl<'l, 't> Outline<'l, 't> {
    /// Those at its outermost level.
    pub fn items(self) -> impl Iterator<Item = Item<'l, 't>> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let ((_, line), later) = rest.split_first()?;
            let is_below =
                |(_, other): &&Line| other.trim().is_empty() || indent(other) > indent(line);
            let (below, after) = later.split_at(later.iter().take_while(is_below).count());
            rest = after;
            let (key, value) = line.split_once(':').unwrap_or((line, ""));
            Some(Item { key: key.trim(), value: value.trim(), below: Outline(below) })
        })
    }

    pub fn find(self, key: &str) -> Option<Item<'l, 't>> {
        self.items().find(|item| item.key == key)
    }

    pub fn has(self, key: &str) -> bool {
        self.find(key).is_some()
    }

    /// Empty if there is no such key, or it says `<none>`.
    pub fn value(self, key: &str) -> &'t str {
        let value = self.find(key).unwrap_or_default().value;
        if matches!(value, "<none>" | "<unset>") { "" } else { value }
    }

    pub fn below(self, key: &str) -> Self {
        self.find(key).unwrap_or_default().below
    }

    pub fn text(self) -> String {
        let lines: Vec<&str> = self.0.iter().map(|(_, line)| line.trim_end()).collect();
        lines.join("\n").trim_end().to_owned()
    }
}
