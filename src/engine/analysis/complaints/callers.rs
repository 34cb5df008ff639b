//! Who sent the requests of each moment, by a sample that is the same however a log is split.

use std::collections::BTreeMap;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::engine::analysis::signals::Pointer;
use crate::engine::base::SourceId;
use crate::engine::base::time::Duration;
use crate::engine::format::{MORE, without_port};
use crate::engine::index::{Attempt, Bits, Block, Record};

/// Enough to tell that one client sent most of a bucket's records, where it does so in several.
const SAMPLE_SIZE: usize = 8;

/// Sets `client` if the field names one. Behind a proxy, the forwarded address is the client's.
pub(super) fn note_client(field: &str, value: &str, client: &mut Option<IpAddr>) {
    let address = || without_port(value.split(',').next()?.trim()).parse().ok();
    match field {
        "forwarded-for" => *client = address().or(*client),
        "client" | "ip" | "client_ip" | "remote_addr" if client.is_none() => *client = address(),
        _ => {}
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sampled {
    /// The records that draw the least are in the sample.
    lot: u64,
    pub pointer: Pointer,
    pub client: Option<IpAddr>,
}

/// By source, and by the number of the bucket of time.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ClientSamples(BTreeMap<(SourceId, i64), Vec<Sampled>>);

impl ClientSamples {
    pub fn of(block: &Block, selected: &Bits, step: Duration) -> Attempt<Self> {
        let timed: Vec<usize> =
            selected.iter().filter(|at| block.index.time(*at).is_some()).collect();
        let bucket_of = |at: &usize| block.sort_time(*at).bucket(step);
        let lot_of = |at: &usize| xxh3_64(&block.id(*at).record.to_le_bytes());

        let mut samples = Self::default();
        for stretch in timed.chunk_by(|a, b| bucket_of(a) == bucket_of(b)) {
            let mut lots: Vec<(u64, usize)> = stretch.iter().map(|at| (lot_of(at), *at)).collect();
            if lots.len() > SAMPLE_SIZE {
                lots.select_nth_unstable(SAMPLE_SIZE);
                lots.truncate(SAMPLE_SIZE);
            }
            let mut sample = Vec::new();
            for (lot, at) in lots {
                let client = client_of(&block.record(at)?);
                sample.push(Sampled { lot, pointer: Pointer::to(block, at), client });
            }
            samples.add((block.place.source, bucket_of(&stretch[0])), sample);
        }
        Ok(samples)
    }

    fn add(&mut self, place: (SourceId, i64), sample: Vec<Sampled>) {
        let known = self.0.entry(place).or_default();
        known.extend(sample);
        known.sort();
        known.truncate(SAMPLE_SIZE);
    }

    pub fn merge(&mut self, other: Self) {
        for (place, sample) in other.0 {
            self.add(place, sample);
        }
    }

    /// Each with the number of its bucket.
    pub fn of_source(&self, source: SourceId) -> impl Iterator<Item = (i64, &Sampled)> {
        let samples = self.0.range((source, i64::MIN)..=(source, i64::MAX));
        samples.flat_map(|((_, bucket), sample)| sample.iter().map(|one| (*bucket, one)))
    }
}

fn client_of(record: &Record) -> Option<IpAddr> {
    let mut client = None;
    let _ = record.fields(&mut |name, value| {
        note_client(name, value.text, &mut client);
        MORE
    });
    client
}
