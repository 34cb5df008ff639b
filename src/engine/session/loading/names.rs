//! Giving each source a name of its own.

use rustc_hash::{FxHashMap, FxHashSet};

/// Each path comes with the place in it where its name starts. Names that clash get more of their
/// paths, one folder at a time, and at last a number.
pub fn unique(mut paths: Vec<(&str, usize)>) -> Vec<String> {
    while lengthen_clashing(&mut paths) {}
    let mut taken = FxHashSet::default();
    let mut counts = FxHashMap::<&str, u32>::default();
    let mut names = Vec::new();
    for (path, start) in paths {
        let plain = name(path, start);
        let count = counts.entry(plain).or_insert(1);
        let mut candidate = plain.to_owned();
        while !taken.insert(candidate.clone()) {
            *count += 1;
            candidate = format!("{plain} ({count})");
        }
        names.push(candidate);
    }
    names
}

fn name(path: &str, start: usize) -> &str {
    path.get(start..).unwrap_or(path)
}

/// Whether any name got longer.
fn lengthen_clashing(paths: &mut [(&str, usize)]) -> bool {
    let mut by_name = FxHashMap::<&str, FxHashSet<&str>>::default();
    for (path, start) in paths.iter() {
        by_name.entry(name(path, *start)).or_default().insert(path);
    }
    let mut grew = false;
    for (path, start) in paths {
        if *start > 0 && by_name[name(path, *start)].len() > 1 {
            let folders = path.get(..*start - 1).unwrap_or_default();
            *start = folders.rfind('/').map_or(0, |slash| slash + 1);
            grew = true;
        }
    }
    grew
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clash_gets_more_of_the_path_or_a_number() {
        let paths =
            vec![("x/a/e.log", 4), ("x/b/e.log", 4), ("x/k.log", 2), ("p.log", 0), ("p.log", 0)];
        assert_eq!(unique(paths), ["a/e.log", "b/e.log", "k.log", "p.log", "p.log (2)"]);
    }
}
