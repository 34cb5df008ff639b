//! Dividing a batch's rows by the codes of their keys, without making a value for each row.

use rustc_hash::FxHashMap;

use crate::engine::index::Bits;
use crate::engine::query::evaluate::Values;

/// Up to so many pairs of a group and a code are looked up in an array, which is then 1 MiB. More
/// go into a hash map, which is slower, but need not be cleared.
const MOST_ARRAY_SLOTS: usize = 1 << 18;

/// Stands for the group of a pair that no row has had yet.
const UNSEEN: u32 = u32::MAX;

/// Groups are numbered from zero. Two of them may have equal keys, if those have different codes.
pub struct Partition<'a> {
    pub rows: &'a Bits,
    /// The group of each of the rows, in order.
    groups: Vec<u32>,
    /// For each group, its first row and how many rows it has.
    pub first_rows: Vec<usize>,
    pub sizes: Vec<u64>,
}

impl<'a> Partition<'a> {
    pub fn new(rows: &'a Bits, keys: &[Values]) -> Self {
        let mut partition = Self {
            rows,
            groups: vec![0; rows.count()],
            first_rows: rows.iter().take(1).collect(),
            sizes: Vec::new(),
        };
        for key in keys {
            partition.divide_by(key);
        }
        partition.sizes = vec![0; partition.first_rows.len()];
        for group in &partition.groups {
            partition.sizes[*group as usize] += 1;
        }
        partition
    }

    /// Each row, with its group.
    #[inline(always)]
    pub fn members(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.iter().zip(&self.groups).map(|(row, group)| (row, *group as usize))
    }

    /// Makes a new group for each pair of an old group and a code of `key`.
    fn divide_by(&mut self, key: &Values) {
        let old_groups = self.first_rows.len();
        let array_width =
            key.dense_codes().filter(|codes| codes.saturating_mul(old_groups) <= MOST_ARRAY_SLOTS);
        let mut array = vec![UNSEEN; array_width.unwrap_or(0) * old_groups];
        let mut map = FxHashMap::default();
        self.first_rows.clear();
        for (row, group) in self.rows.iter().zip(&mut self.groups) {
            let code = key.code(row);
            let new_group = match array_width {
                Some(width) => &mut array[*group as usize * width + code as usize],
                None => map.entry((*group, code)).or_insert(UNSEEN),
            };
            if *new_group == UNSEEN {
                *new_group = self.first_rows.len() as u32;
                self.first_rows.push(row);
            }
            *group = *new_group;
        }
    }
}
