//! A column of integers in as few bytes as their range allows.

#[derive(Clone, Debug, Default)]
enum Offsets {
    /// Every value is the same.
    #[default]
    None,
    U8(Box<[u8]>),
    U16(Box<[u16]>),
    U32(Box<[u32]>),
    U64(Box<[u64]>),
}

/// Each value is `least + offset * scale`. The scale drops the zeros of times that were written in
/// milliseconds.
#[derive(Clone, Debug, Default)]
pub struct Packed {
    least: i64,
    scale: i64,
    offsets: Offsets,
}

impl Packed {
    pub fn new(values: &[i64]) -> Self {
        let (least, most) = values.iter().fold((i64::MAX, i64::MIN), |(least, most), value| {
            (least.min(*value), most.max(*value))
        });
        if least >= most {
            return Self { least, scale: 1, offsets: Offsets::None };
        }
        // Looking for a scale is not worth it for values that fit two bytes anyway.
        if most.abs_diff(least) <= u64::from(u16::MAX) {
            return Self::scaled::<1>(values, least, most);
        }
        // Each scale is a constant, because dividing by one is many times faster.
        if divides::<1_000_000_000>(values, least) {
            Self::scaled::<1_000_000_000>(values, least, most)
        } else if divides::<1_000_000>(values, least) {
            Self::scaled::<1_000_000>(values, least, most)
        } else if divides::<1000>(values, least) {
            Self::scaled::<1000>(values, least, most)
        } else {
            Self::scaled::<1>(values, least, most)
        }
    }

    fn scaled<const SCALE: u64>(values: &[i64], least: i64, most: i64) -> Self {
        let offsets = values.iter().map(|value| value.wrapping_sub(least) as u64 / SCALE);
        let offsets = match most.abs_diff(least) / SCALE {
            ..=0xFF => Offsets::U8(offsets.map(|offset| offset as u8).collect()),
            0x100..=0xFFFF => Offsets::U16(offsets.map(|offset| offset as u16).collect()),
            0x1_0000..=0xFFFF_FFFF => Offsets::U32(offsets.map(|offset| offset as u32).collect()),
            _ => Offsets::U64(offsets.collect()),
        };
        Self { least, scale: SCALE as i64, offsets }
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> i64 {
        let offset = match &self.offsets {
            Offsets::None => 0,
            Offsets::U8(offsets) => i64::from(offsets[at]),
            Offsets::U16(offsets) => i64::from(offsets[at]),
            Offsets::U32(offsets) => i64::from(offsets[at]),
            Offsets::U64(offsets) => offsets[at] as i64,
        };
        self.least.wrapping_add(offset.wrapping_mul(self.scale))
    }

    /// If each value takes one byte: those bytes, and what to add to one.
    pub fn as_bytes(&self) -> Option<(&[u8], i64)> {
        if let (Offsets::U8(offsets), 1) = (&self.offsets, self.scale) {
            Some((offsets, self.least))
        } else {
            None
        }
    }

    pub fn bytes(&self) -> usize {
        match &self.offsets {
            Offsets::None => 0,
            Offsets::U8(offsets) => size_of_val(&**offsets),
            Offsets::U16(offsets) => size_of_val(&**offsets),
            Offsets::U32(offsets) => size_of_val(&**offsets),
            Offsets::U64(offsets) => size_of_val(&**offsets),
        }
    }
}

fn divides<const SCALE: u64>(values: &[i64], least: i64) -> bool {
    values.iter().all(|value| (value.wrapping_sub(least) as u64).is_multiple_of(SCALE))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn values_come_back(values in prop::collection::vec(any::<i64>(), 0..20), shift in 0..64_u32, scale in prop::sample::select(&[1, 1000, 1_000_000][..])) {
            let values: Vec<i64> = values.iter().map(|value| (value >> shift).wrapping_mul(scale)).collect();
            let packed = Packed::new(&values);
            prop_assert_eq!((0..values.len()).map(|at| packed.get(at)).collect::<Vec<_>>(), values);
        }
    }
}
