//! The steps of a planned query.

use serde::{Deserialize, Serialize};

use super::{Expr, Filter, Grouping, Named, Sort, Stored};
use crate::engine::base::units::plural;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    Where(Filter),
    Sort(Sort),
    Head(u64),
    /// The stages after this one work on its table, and name its columns.
    Group(Grouping),
    /// It changes no row. It marks where the rows are counted in which the formula has no value.
    Eval(Named),
    Relate(Relate),
    Context {
        records: u64,
        around: Filter,
    },
}

/// A stage that judges each row by the others that have the same keys.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub struct Relate {
    pub action: Action,
    pub keys: Vec<Named>,
    /// The column that puts a table's rows in the order of time. Without one, they stay as they
    /// are.
    pub time: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq, Hash, Serialize, Deserialize)]
pub enum Action {
    Dedup,
    Related,
    /// What is subtracted.
    Delta(Named),
}

impl Relate {
    pub fn operand(&self) -> Option<&Expr> {
        match &self.action {
            Action::Delta(of) => Some(&of.expr),
            Action::Dedup | Action::Related => None,
        }
    }
}

impl Stage {
    /// See [`Expr::bind`].
    pub fn bound(&self, deltas: &[Stored]) -> Self {
        let mut stage = self.clone();
        let mut exprs = Vec::new();
        match &mut stage {
            Self::Where(expr) | Self::Eval(Named { expr, .. }) => exprs.push(expr),
            Self::Context { around, .. } => exprs.push(around),
            Self::Sort(sort) => exprs.extend(sort.0.iter_mut().map(|field| &mut field.expr)),
            Self::Head(_) => {}
            Self::Group(Grouping { keys, aggregates }) => {
                exprs.extend(keys.iter_mut().map(|key| &mut key.expr));
                exprs.extend(aggregates.iter_mut().filter_map(|call| call.argument.as_mut()));
            }
            Self::Relate(Relate { action, keys, .. }) => {
                exprs.extend(keys.iter_mut().map(|key| &mut key.expr));
                if let Action::Delta(of) = action {
                    exprs.push(&mut of.expr);
                }
            }
        }
        for expr in exprs {
            expr.bind(deltas);
        }
        stage
    }

    /// A filter for the rows that lack a value which the stage needs, if it needs any.
    pub fn lacking(&self) -> Option<Filter> {
        let needed = match self {
            Self::Eval(computed) => vec![computed.expr.clone().where_present()],
            Self::Relate(relate) => {
                let keys = relate.keys.iter().map(|key| key.expr.clone().where_present());
                keys.chain(relate.operand().map(|of| of.clone().where_operand())).collect()
            }
            _ => return None,
        };
        Some(Filter::Not(Box::new(Filter::And(needed))))
    }

    /// A sentence about so many rows that pass [`Self::lacking`]. `noun` is what a row is called.
    pub fn note(&self, lacking: u64, noun: &str) -> Option<String> {
        if lacking == 0 {
            return None;
        }
        let rows = plural(lacking, noun);
        match self {
            Self::Eval(Named { name, .. }) => Some(format!(
                "{name} is null in {rows}, where a value is missing or does not suit the formula."
            )),
            Self::Relate(Relate { action, keys, .. }) => {
                let mut needed: Vec<String> = keys.iter().map(|key| key.name.clone()).collect();
                let stage = match action {
                    Action::Dedup => "dedup leaves out",
                    Action::Related => "related leaves out",
                    Action::Delta(of) => {
                        needed.push(format!("a usable {}", of.name));
                        "delta passes over"
                    }
                };
                Some(format!("{stage} {rows} without {}.", needed.join(" or ")))
            }
            _ => None,
        }
    }
}
