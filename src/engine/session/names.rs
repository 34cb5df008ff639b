//! Giving each source a name of its own.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::input::Member;

/// Names that clash get more of their paths, one folder at a time, and at last a number.
pub fn unique(members: &[&Member]) -> Vec<String> {
    let mut starts: Vec<usize> = members.iter().map(|member| member.name_start).collect();
    let name = |member: &'_ Member, start: usize| member.path.get(start..).unwrap_or(&member.path).to_owned();
    loop {
        let mut paths = FxHashMap::<&str, FxHashSet<&str>>::default();
        for (member, start) in members.iter().zip(&starts) {
            paths.entry(member.path.get(*start..).unwrap_or_default()).or_default().insert(&member.path);
        }
        let mut grew = false;
        for (member, start) in members.iter().zip(&mut starts) {
            if *start > 0 && paths[member.path.get(*start..).unwrap_or_default()].len() > 1 {
                *start =
                    member.path.get(..*start - 1).and_then(|folders| folders.rfind('/')).map_or(0, |slash| slash + 1);
                grew = true;
            }
        }
        if !grew {
            break;
        }
    }
    let (mut taken, mut counts) = (FxHashSet::default(), FxHashMap::<String, u32>::default());
    let number = |(member, start): (&&Member, usize)| {
        let plain = name(member, start);
        let count = counts.entry(plain.clone()).or_insert(1);
        let mut candidate = plain.clone();
        while !taken.insert(candidate.clone()) {
            *count += 1;
            candidate = format!("{plain} ({count})");
        }
        candidate
    };
    members.iter().zip(starts).map(number).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clash_gets_more_of_the_path_or_a_number() {
        let members = ["x/a/e.log", "x/b/e.log", "x/k.log", "p.log", "p.log"].map(|path| Member {
            path: path.to_owned(),
            name_start: path.rfind('/').map_or(0, |slash| slash + 1),
            ..Member::default()
        });
        assert_eq!(unique(&members.each_ref()), ["a/e.log", "b/e.log", "k.log", "p.log", "p.log (2)"]);
    }
}
