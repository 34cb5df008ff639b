//! Sources whose blocks come from a [`Feed`], and are dropped once they have been used.

use super::inventory::{File, Source};
use super::{Input, Loader, read, settle};
use crate::engine::base::SourceId;
use crate::engine::base::time::Instant;
use crate::engine::index::Status;
use crate::engine::input::{Event, Feed, Stored};

impl Loader {
    /// Adds a source with no records yet.
    pub fn add_feed(&self, input: Input) -> Feed {
        let request = self.request(input);
        let file = request.file;
        self.change(|inventory| {
            let source = Source::new(request.member(), Status::Open, 0);
            inventory.sources.insert(SourceId { file, member: 0 }, source);
            inventory.files.insert(file, File::new(request.clone(), file));
        });
        Feed::new(request)
    }

    /// Appends a block of `feed`, and drops the earlier ones but for `kept_records` of them.
    pub async fn append(
        &self,
        id: SourceId,
        feed: &Feed,
        block: Stored,
        modified: Instant,
        kept_records: u64,
    ) {
        self.change(|inventory| {
            let Some(source) = inventory.sources.get_mut(&id) else { return };
            source.status = Status::Reading;
            source.member.modified = modified;
            source.producer = feed.layout.producer.clone().into();
            source.layout = Some(feed.layout.clone());
            let unneeded = unneeded_blocks(source, kept_records);
            inventory.release_first(id, unneeded);
        });
        let end = Event::End { bytes: 0, hash: None, warnings: Vec::new() };
        read::read_events(self, id.file, vec![Event::Block(block), end]).await;
        settle::settle_clocks(self).await;
    }
}

/// The last block always stays, since the next may take its date or its time from it.
fn unneeded_blocks(source: &Source, kept_records: u64) -> usize {
    let mut left = source.records();
    let unneeded = source.ready().take_while(|(_, summary)| {
        left -= summary.records;
        left >= kept_records.max(1)
    });
    unneeded.count()
}
