//! Small logs for the tests of charts.

use futures::executor::block_on;

use crate::engine::query::{Query, Search, Table};
use crate::engine::session::{Options, Scope};
use crate::engine::testing::Engine;

pub struct Logs(Engine);

impl Logs {
    /// A record for each text of fields, one a second.
    pub fn with(fields: impl Iterator<Item = String>) -> Self {
        let mut log = String::new();
        for (second, fields) in fields.enumerate() {
            let time = format!("2025-03-07T09:{:02}:{:02}Z", second / 60, second % 60);
            log += &format!("time={time} level=info msg=baked {fields}\n");
        }
        Self(Engine::with(&[("oven.log", log)], Options::default(), 1, usize::MAX))
    }

    pub fn table(&self, query: &str) -> Table {
        let query = Query::parse(query).unwrap();
        block_on(self.0.0.table(&self.0.scope(), &query)).unwrap()
    }

    pub fn count(&self, search: &Search) -> u64 {
        let scope = Scope { range: search.range, ..self.0.scope() };
        let query = Query::parse(&search.query).unwrap();
        block_on(self.0.0.view(&scope, &query)).unwrap().total
    }
}
