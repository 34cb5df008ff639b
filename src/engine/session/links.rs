//! Finding the records in any file that tell of the same operation as a given one.

use super::{Scope, Session};
use crate::engine::base::Result;
use crate::engine::query::jobs::{Row, Rows};
use crate::engine::query::{Query, edit};
use crate::engine::systems::kubernetes::links::{self, Link};

/// A search that matches more than this was for too common a word to link anything.
const MOST_CANDIDATES: u64 = 100;
/// What links two records is in their first fields.
const CANDIDATE_BYTES: usize = 8192;

pub async fn of(session: &Session, scope: &Scope, row: &Row) -> Result<Vec<Link>> {
    let mut found: Vec<Link> = Vec::new();
    for search in links::searches(row) {
        let scope = Scope { range: Some(search.range), ..scope.clone() };
        let query = Query::parse(&edit::quoted(&search.text))?;
        let view = session.view(&scope, &query).await?;
        let job = Rows::clipped_to(CANDIDATE_BYTES);
        for other in view.rows(session, 0..MOST_CANDIDATES, job).await? {
            let is_new = other.id != row.id && found.iter().all(|link| link.row.id != other.id);
            if is_new {
                found.extend(Link::between(row, other));
            }
        }
    }
    Ok(found)
}
