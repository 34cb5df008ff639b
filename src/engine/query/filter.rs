//! Filters, and which of a block's records pass one.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::compare::Test;
use super::needle::Needle;
use super::{Field, Key, Sort};
use crate::engine::base::expression::Expression;
use crate::engine::base::time::{Duration, Span};
use crate::engine::base::value::Value;
use crate::engine::index::{Attempt, Bits, Block};

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Filter {
    And(Vec<Filter>),
    Or(Vec<Filter>),
    Not(Box<Filter>),
    Text(Needle),
    Compare(Field, Test),
    /// Not later than a key in an order: what `head` comes to, once its last row is known.
    Until(Sort, Key),
}

impl Default for Filter {
    fn default() -> Self {
        Self::And(Vec::new())
    }
}

impl Filter {
    /// Cheap parts go first, so that a block with no candidates left is never read.
    pub fn all(mut parts: Vec<Self>) -> Self {
        parts.retain(|part| *part != Self::default());
        parts.sort_by_key(Self::cost);
        if parts.len() == 1 { parts.remove(0) } else { Self::And(parts) }
    }

    fn cost(&self) -> u8 {
        match self {
            Self::And(parts) | Self::Or(parts) => parts.iter().map(Self::cost).max().unwrap_or(0),
            Self::Not(inner) => inner.cost(),
            Self::Compare(
                Field::Source
                | Field::Level
                | Field::Duration
                | Field::Time
                | Field::Line
                | Field::Record,
                _,
            ) => 0,
            Self::Compare(Field::Trace, Test::Present) => 0,
            Self::Text(_) => 1,
            _ => 2,
        }
    }

    /// The `candidates` that pass.
    pub fn select(&self, block: &Block, candidates: &Bits) -> Attempt<Bits> {
        if candidates.is_empty() {
            return Ok(candidates.clone());
        }
        Ok(match self {
            Self::And(parts) => {
                parts.iter().try_fold(candidates.clone(), |left, part| part.select(block, &left))?
            }
            Self::Or(parts) => {
                let failing = parts.iter().try_fold(candidates.clone(), |left, part| {
                    Ok(left.without(&part.select(block, &left)?))
                })?;
                candidates.without(&failing)
            }
            Self::Not(inner) => candidates.without(&inner.select(block, candidates)?),
            Self::Text(needle) => {
                block.cached(needle, true, || needle.search(block))?.and(candidates)
            }
            Self::Compare(field, test) => compare(field, test, block, candidates)?,
            Self::Until(sort, last) => {
                let keys = sort.keys(block)?;
                candidates.filter(|at| keys.of(at) <= *last)
            }
        })
    }

    pub fn passes_row(&self, row: &[Value]) -> bool {
        match self {
            Self::And(parts) => parts.iter().all(|part| part.passes_row(row)),
            Self::Or(parts) => parts.iter().any(|part| part.passes_row(row)),
            Self::Not(inner) => !inner.passes_row(row),
            Self::Text(needle) => row.iter().any(|cell| needle.is_in(&cell.to_text())),
            Self::Compare(Field::Raw, test) => row.iter().any(|cell| test.passes(cell)),
            Self::Compare(field, test) => test.passes(&field.of_row(row)),
            Self::Until(..) => true,
        }
    }

    pub(super) fn highlights(&self, found: &mut Vec<Expression>) {
        match self {
            Self::And(parts) | Self::Or(parts) => {
                parts.iter().for_each(|part| part.highlights(found))
            }
            Self::Text(needle) => found.extend(needle.expression()),
            Self::Compare(Field::Raw | Field::Message, Test::Matches(regex)) => {
                found.push(regex.clone())
            }
            _ => {}
        }
    }
}

fn compare(field: &Field, test: &Test, block: &Block, candidates: &Bits) -> Attempt<Bits> {
    let index = block.index;
    Ok(match (field, test) {
        (Field::Trace, Test::Present) => candidates.filter(|at| index.is_trace(at)),
        (Field::Duration, Test::Order(relation, literal)) => {
            let bound = Duration::from_millis_f64(literal.number().unwrap_or(0.0));
            candidates.filter(|at| {
                index.duration(at).is_some_and(|duration| relation.holds(duration.cmp(&bound)))
            })
        }
        // A column of whole records would be a second copy of the block.
        (Field::Raw, _) => {
            block.text()?;
            let passes = |text: &str| {
                if let Test::Matches(regex) = test {
                    regex.is_match(text)
                } else {
                    test.passes(&text.into())
                }
            };
            candidates.filter(|at| block.record(at).is_ok_and(|record| passes(record.text)))
        }
        _ => {
            let values = field.values(block)?;
            match (values.by_code(|value| test.passes(&value)), values.bytes()) {
                (Some(passes), Some((bytes, code))) => candidates.filter_bytes(
                    bytes,
                    &std::array::from_fn(|byte| passes.get(code(byte) as usize) == Some(&true)),
                ),
                (Some(passes), None) => candidates.filter(|at| passes[values.code(at) as usize]),
                (None, _) => candidates.filter(|at| test.passes(&values.value(values.code(at)))),
            }
        }
    })
}

/// Which records a time range stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub enum Reach {
    /// Those that were logged in it.
    #[default]
    Inside,
    Outside,
    /// Those whose operation was under way in it. An operation is logged when it ends, which may be later.
    Overlapping,
}

/// Which records a job works on.
#[derive(Clone, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Selection {
    pub filter: Filter,
    pub range: Option<Span>,
    pub reach: Reach,
}

impl Selection {
    /// The filter's result is cached apart from the range, so zooming never searches again.
    pub fn of(&self, block: &Block) -> Attempt<Rc<Bits>> {
        let passing = block
            .cached(&self.filter, false, || self.filter.select(block, &Bits::all(block.len())))?;
        let Some(range) = self.range else { return Ok(passing) };
        Ok(Rc::new(match self.reach {
            Reach::Inside => passing.filter(|at| range.contains(block.sort_time(at))),
            Reach::Outside => passing.filter(|at| !range.contains(block.sort_time(at))),
            Reach::Overlapping => passing.filter(|at| {
                let operation =
                    Span::ending(block.sort_time(at), block.index.duration(at).unwrap_or_default());
                operation.start < range.end && range.start <= operation.end
            }),
        }))
    }
}
