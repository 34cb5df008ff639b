//! Telling a real difference between two sets of records from one that chance would make.

/// How surprising it is to see the share `seen` among `count` records where `usual` is usual.
pub fn surprise(seen: f64, usual: f64, count: f64) -> f64 {
    let term = |p: f64, q: f64| if p > 0.0 { p * (p / q.max(1e-9)).ln() } else { 0.0 };
    count * (term(seen, usual) + term(1.0 - seen, 1.0 - usual))
}

/// Fisher's exact test of whether a value is commoner in one sample ("here") than in another.
pub struct Fisher {
    here: usize,
    all: usize,
    ln_factorials: Vec<f64>,
}

impl Fisher {
    /// The sizes of the two samples.
    pub fn new(here: u64, elsewhere: u64) -> Self {
        let all = (here + elsewhere) as usize;
        let mut ln_factorials = vec![0.0; all + 1];
        for number in 2..=all {
            ln_factorials[number] = ln_factorials[number - 1] + (number as f64).ln();
        }
        Self { here: here as usize, all, ln_factorials }
    }

    fn ln_choose(&self, from: usize, chosen: usize) -> f64 {
        self.ln_factorials[from] - self.ln_factorials[chosen] - self.ln_factorials[from - chosen]
    }

    /// The chance that `seen` or more of a value's `total` records are here, if the place makes no
    /// difference.
    pub fn p_value(&self, seen: u64, total: u64) -> f64 {
        let total = (total as usize).min(self.all);
        let least = (seen as usize).max(total.saturating_sub(self.all - self.here));
        let chance = |here: usize| {
            let ways = self.ln_choose(self.here, here)
                + self.ln_choose(self.all - self.here, total - here);
            (ways - self.ln_choose(self.all, total)).exp()
        };
        (least..=total.min(self.here)).map(chance).sum()
    }

    /// The p-value that each of many values must reach, so that the chance of any false alarm is at
    /// most `risk`.
    ///
    /// This is Tarone's form of Bonferroni's correction: values too rare ever to reach it, such as
    /// ids, do not count.
    pub fn threshold(&self, totals: impl Iterator<Item = u64>, risk: f64) -> f64 {
        let best: Vec<f64> =
            totals.map(|total| self.p_value(total.min(self.here as u64), total)).collect();
        let testable =
            |tests: usize| best.iter().filter(|p_value| **p_value <= risk / tests as f64).count();
        let counts: Vec<usize> = (1..=best.len()).collect();
        let tests = counts.partition_point(|tests| testable(*tests) > *tests) + 1;
        risk / tests as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lady_tasting_tea_has_her_known_chances() {
        let cups = Fisher::new(4, 4);
        assert!((cups.p_value(4, 4) - 1.0 / 70.0).abs() < 1e-12);
        assert!((cups.p_value(3, 4) - 17.0 / 70.0).abs() < 1e-12);
    }
}
