//! Random file operations give the same tree through preview and apply as when run directly, and
//! undo gives back the original.

use crate::machine::{Machine, as_each_user};
use aish_testkit::model_server::run;
use fastrand::Rng;

/// `AISH_TEST_SEEDS` asks for more.
const SEEDS: u64 = 20;

fn path(rng: &mut Rng) -> String {
    let name = |rng: &mut Rng| ["a", "b", "c", "'d e'"][rng.usize(..4)];
    let depth = [1, 1, 2, 2, 3][rng.usize(..5)];
    (0..depth).map(|_| name(rng)).collect::<Vec<_>>().join("/")
}

/// Links lead only downward, so that nothing can reach out of the tree.
fn operation(rng: &mut Rng) -> String {
    let (first, second, number) = (path(rng), path(rng), rng.u32(..1000));
    match rng.usize(..20) {
        0..3 => format!("mkdir -p {first}"),
        3..6 => format!("echo {number} > {first}"),
        6 => format!("echo {number} >> {first}"),
        7 => format!("[ -f {first} ] && truncate -s {number} {first}"),
        8 => format!("rm {first}"),
        9 => format!("rm -r {first}"),
        10 => format!("rm -r {first}; mkdir {first}"),
        11 | 12 => format!("mv -T {first} {second}"),
        13 => format!("cp -PT {first} {second}"),
        14 => format!("ln -sT {second} {first}"),
        15 => format!("ln -T {first} {second}"),
        16 | 17 => format!("chmod {} {first}", ["700", "755", "750", "1777"][rng.usize(..4)]),
        18 => format!("sed -i s/1/one/ {first}"),
        _ => format!("printf '\\0{number}' > {first}"),
    }
}

fn script(rng: &mut Rng, length: usize) -> String {
    (0..length).map(|_| operation(rng) + "\n").collect::<String>() + "true"
}

/// Whether the change was applied, and not refused.
fn check(machine: &Machine, seed: u64) -> bool {
    let mut rng = Rng::with_seed(seed);
    let (setup, change) = (script(&mut rng, 40), script(&mut rng, 15) + "; touch ran");
    machine.sh(&format!("rm -rf ./* $TOP/outside/copy ~/.aish/undo; set +e\n{setup}\ncp -a . $TOP/outside/copy; cd $TOP/outside/copy\n{change}"));
    let before = machine.tree(".");
    machine.install("change", &change);
    let asked = machine.ask("yolo", [run("change")]);
    let context = format!("seed {seed}:\n{change}\nin\n{before}");
    let is_applied = !asked.stderr.contains("other hard links");
    if is_applied {
        assert_eq!(machine.tree("."), machine.tree("$TOP/outside/copy"), "{context}");
        machine.sh("aish :undo");
    }
    assert_eq!(machine.tree("."), before, "{context}");
    is_applied
}

#[test]
fn preview_and_apply_match_running_directly_and_undo_restores() {
    let seeds = std::env::var("AISH_TEST_SEEDS").map_or(SEEDS, |count| count.parse().unwrap());
    as_each_user(|machine| {
        let applied = (0..seeds).filter(|&seed| check(&machine, seed)).count() as u64;
        assert!(applied * 4 >= seeds * 3, "only {applied} of {seeds} could be previewed");
    });
}
