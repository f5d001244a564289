//! Line diffs against the `git` command, on generated texts.

use boardcache_testkit::{Project, seeds};
use fastrand::Rng;

use super::authorship::{authored, has_authored};
use super::lines::{self, Algorithm, Hunk};
use crate::base::Run;

pub fn flags(algorithm: Algorithm) -> [&'static str; 2] {
    match algorithm {
        Algorithm::Myers => ["--diff-algorithm=myers", "--indent-heuristic"],
        Algorithm::Histogram => ["--histogram", "--no-indent-heuristic"],
    }
}

/// The hunk of a header such as `@@ -3,2 +3 @@`.
pub fn hunk_of(header: &str) -> Hunk {
    let [removed, added] = [1, 2].map(|word| {
        let range = &header.split(' ').nth(word).expect("a range")[1..];
        let (start, count) = range.split_once(',').unwrap_or((range, "1"));
        let [start, count] = [start, count].map(|number| number.parse::<usize>().expect("a number"));
        let start = start - usize::from(count > 0);
        start..start + count
    });
    Hunk { removed, added }
}

/// Few distinct lines make many equally good diffs, and past 64 repeats the histogram falls back on Myers.
pub fn random_line(rng: &mut Rng, variety: u32) -> String {
    let common = ["\n", "}\n", "  }\n", "\treturn\n", "    x()\r\n", " \n"];
    match rng.u32(..variety) {
        pick @ 0..6 => common[pick as usize].into(),
        pick => format!("{}line {pick}\n", "  ".repeat(pick as usize % 3)),
    }
}

pub fn edited(rng: &mut Rng, lines: &[String], variety: u32) -> Vec<String> {
    let mut lines = lines.to_vec();
    for _ in 0..rng.usize(1..6) {
        let at = rng.usize(..=lines.len());
        let end = (at + rng.usize(..5)).min(lines.len());
        let from = rng.usize(..=lines.len());
        let copied = lines[from..(from + rng.usize(..8)).min(lines.len())].to_vec();
        lines.splice(
            at..end,
            if rng.bool() { copied } else { (0..rng.usize(..4)).map(|_| random_line(rng, variety)).collect() },
        );
    }
    lines
}

#[test]
fn line_diffs_are_those_of_git() {
    let (project, run) = (Project::new(), Run::new(1));
    for seed in seeds(8) {
        let mut rng = Rng::with_seed(seed);
        let pairs = (0..250).map(|index| {
            let (variety, length) = ([2, 4, 8, 30, 2000][index % 5], [6, 40, 600][index % 3]);
            let before: Vec<_> = (0..rng.usize(..length)).map(|_| random_line(&mut rng, variety)).collect();
            let mut texts = [edited(&mut rng, &before, variety).concat(), before.concat()];
            texts.iter_mut().filter(|_| rng.u8(..8) == 0).for_each(|text| _ = text.pop());
            ["old", "new"]
                .iter()
                .zip(&texts)
                .for_each(|(side, text)| project.write(format!("{side}/{index:03}"), text));
            texts
        });
        let pairs: Vec<_> = pairs.collect();
        for algorithm in [Algorithm::Myers, Algorithm::Histogram] {
            let output = project
                .run(&[&["diff", "--no-index", "--text", "-U0"], &flags(algorithm)[..], &["old", "new"]].concat());
            let (mut expected, mut file) = (vec![Vec::new(); pairs.len()], 0);
            for line in String::from_utf8_lossy(&output.stdout).lines() {
                file = line.strip_prefix("+++ b/new/").map_or(file, |index| index.parse().expect("an index"));
                expected[file].extend(line.starts_with("@@ ").then(|| hunk_of(line)));
            }
            assert!(expected.iter().filter(|hunks| !hunks.is_empty()).count() > 200);
            for (index, ([old, new], expected)) in pairs.iter().zip(expected).enumerate() {
                let actual = lines::diff_each(&run, algorithm, &[old.as_bytes()], new.as_bytes()).unwrap().remove(0);
                assert_eq!(actual, expected, "seed {seed}, pair {index}, {algorithm:?}");
            }
        }
    }
}

#[test]
fn the_shortcut_for_merges_whose_sides_are_apart_agrees_with_the_diffs() {
    let (run, mut clean) = (Run::new(1), 0);
    for seed in seeds(8) {
        let mut rng = Rng::with_seed(seed);
        for round in 0..2000 {
            let variety = [2, 4, 8, 30][round % 4];
            let mut part = |most| Vec::from_iter((0..rng.usize(..most)).map(|_| random_line(&mut rng, variety)));
            let (top, middle, bottom) = (part(8), part(5).concat(), part(8));
            let [new_top, new_bottom] = [&top, &bottom].map(|lines| edited(&mut rng, lines, variety).concat());
            let [first, second, result] =
                [(&top.concat(), &new_bottom), (&new_top, &bottom.concat()), (&new_top, &new_bottom)]
                    .map(|(top, bottom)| format!("{top}{middle}{bottom}").into_bytes());
            let is_clean = authored(&run, Algorithm::Myers, &[&first, &second], &result).unwrap().is_empty();
            assert_eq!(has_authored(&run, &[&first, &second], &result).unwrap(), !is_clean, "seed {seed}, {round}");
            clean += usize::from(is_clean);
        }
    }
    assert!(clean > 0);
}
