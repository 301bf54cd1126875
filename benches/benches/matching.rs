//! Motion matching: how well it follows, one search against brute force, and a crowd's frame against the `locomotion`
//! scene. Then what each kind of warp adds. The sides of each ratio alternate, so that a busy machine slows all alike.

use std::hint::black_box;
use std::time::Instant;

use sinew_benches::{bake_scene, corpus_data};
use sinew_formats::records::LANES;
use sinew_formats::records::matching::Database;
use sinew_lanes::{Lanes, dispatch};
use sinew_runtime::{Backend, CrowdDef, Pack, PackBuffer, Play, Query, Row, WarpTarget};
use sinew_tools::profile::{ProfileOptions, Scene, Steering, percentile, with_scene};
use sinew_tools::{Result, builtin};

const CHARACTERS: u32 = 1000;
const ROUNDS: usize = 240;

/// Every row and its mirror image as floats, eight rows to a block. It is the layout that suits brute force best.
struct Plain {
    blocks: Vec<Row>,
    dimensions: usize,
}

impl Plain {
    fn new(database: &Database) -> Self {
        let dimensions: usize = database.dimensions.len();
        let slots = database.groups.iter().filter(|group| group.first_box != u32::MAX);
        let slots = slots
            .flat_map(|group| group.first_leaf as usize * 2..(group.first_leaf + group.leaves) as usize * 2);
        let block = |block: usize| {
            let rows: [Vec<u8>; LANES] =
                std::array::from_fn(|lane| database.components(LANES * block + lane).collect());
            (0..dimensions).map(move |at| Row(rows.each_ref().map(|row| row[at].into())))
        };
        let once: Vec<Row> = slots.flat_map(block).collect();
        Self { blocks: once.repeat(2), dimensions }
    }

    #[inline(always)]
    fn least_cost<L: Lanes>(&self, query: &Query) -> f32 {
        let mut least = L::splat(f32::MAX);
        for (half, side) in self.blocks.chunks(self.blocks.len() / 2).zip(&query.sides) {
            let side = side.map(f32::from);
            // Two blocks at a time hide the latency of the sums.
            for blocks in half.chunks_exact(2 * self.dimensions) {
                let ((first, second), mut sums) = (blocks.split_at(self.dimensions), [L::zero(); 2]);
                for ((first, second), &wanted) in first.iter().zip(second).zip(&side) {
                    let [a, b] = [L::load(first) - L::splat(wanted), L::load(second) - L::splat(wanted)];
                    sums = [a.mul_add(a, sums[0]), b.mul_add(b, sums[1])];
                }
                least = least.min(sums[0].min(sums[1]));
            }
        }
        bytemuck::cast::<L, [f32; LANES]>(least).into_iter().fold(f32::MAX, f32::min)
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    percentile(&values, 0.5)
}

fn searches(pack: &Pack, queries: &[Query]) {
    let tables = pack.graph().expect("a graph").tables().matching;
    let (database, backend) = (tables.database(&tables.matchers[0]).expect("a database"), Backend::detect());
    let plain = Plain::new(&database);
    let sides: [&dyn Fn(&Query) -> f32; 2] = [
        &|query| query.nearest(&database, backend).expect("a row").0 as f32,
        &|query| dispatch!(backend, L => plain.least_cost::<L>(query)),
    ];
    assert!(queries.iter().all(|query| sides[0](query) == sides[1](query)), "the search isn't exact");
    let time = |side: usize| {
        let start = Instant::now();
        queries.iter().for_each(|query| _ = black_box(sides[side](query)));
        start.elapsed().as_secs_f64() * 1e6 / queries.len() as f64
    };
    let (tree, brute): (Vec<f64>, Vec<f64>) = (0..7).map(|_| (time(0), time(1))).unzip();
    let (tree, brute, rows) = (median(tree), median(brute), database.row_count());
    println!("{rows} rows, {:.1} bytes each", database.bytes() as f64 / rows as f64);
    println!("one search, with no bound: {tree:.1} µs; brute force {brute:.0} µs; {:.1} times", brute / tree);
}

/// The median nanoseconds for each character, of both scenes.
fn frames(
    packs: [&Pack; 2],
    warp_targets: u32,
    prepare: impl Fn(&mut Scene) -> Result<()>,
) -> Result<[f64; 2]> {
    let mut options = ProfileOptions::default();
    (options.characters, options.warp_targets) = (CHARACTERS, warp_targets);
    with_scene(packs[0], &options, |first| {
        with_scene(packs[1], &options, |second| {
            let mut times: [Vec<f64>; 2] = Default::default();
            // In short runs, so that each has the caches to itself as a game's would.
            for round in 0..2 * ROUNDS {
                let side: usize = round / 8 % 2;
                let time = |scene: &mut Scene| prepare(scene).and_then(|()| scene.timed_frame());
                times[side]
                    .push(if side == 0 { time(first) } else { time(second) }? * 1e9 / f64::from(CHARACTERS));
            }
            Ok(times.map(median))
        })
    })
}

fn open(bytes: &PackBuffer) -> Pack<'_> {
    Pack::open(bytes).expect("a pack")
}

fn warps() -> Result<()> {
    let bake = |graph: &str| {
        bake_scene(&format!(
            "sources = 'builtin:actor'\nmeshes = false\n[clips]\nwalks = {{}}\nstop.events = [{{ name = 'all', times = [0, 3] }}]\n\
             [feet]\n[graph]\nparameters.amount = {{ type = 'float', range = [0.7, 1.3] }}\n{graph}"
        ))
    };
    let (walk, slot) = ("clip = 'walks'\nplayback = 'loop'", "slot = 'action'\nbase = 'walks'");
    let gaits = [bake(walk)?, bake(&format!("{walk}\nstride = 'amount'\ndirection = '200 * (amount - 1)'"))?];
    let [plain, warped] = frames(gaits.each_ref().map(open).each_ref(), 0, |_| Ok(()))?;
    println!(
        "stride and direction, with placed feet: {warped:.0} ns against {plain:.0}; {:.2} times",
        warped / plain
    );

    let slots = [bake(slot)?, bake(&format!("{slot}\nname = 'warped'"))?];
    let [plain, warped] = frames(slots.each_ref().map(open).each_ref(), 1, |scene| {
        let (range, is_warped) = (
            scene.world.event_id(0, "all")?,
            scene.world.source(0)?.graph().and_then(|it| it.find_node("warped")).is_some(),
        );
        for &id in &scene.characters {
            if scene.world.slot(id, 0)?.is_none_or(|slot| slot.time > 2.5) {
                scene.world.play(id, 0, &Play::new(1))?;
            }
            scene.world.set_warp_target(
                id,
                range,
                is_warped.then(|| WarpTarget::at([1.0, 0.0, 3.0]).facing([1.0, 0.0, 0.0])),
            )?;
        }
        Ok(())
    })?;
    println!(
        "a slot's clip warped onto a target: {warped:.0} ns against {plain:.0}; {:.2} times",
        warped / plain
    );
    Ok(())
}

fn main() -> Result<()> {
    let stand_in: String = builtin::MATCHING_RIG.split("[flock]").take(1).collect();
    let bytes = [
        if corpus_data().is_some() { include_str!("../scenes/matching.toml") } else { &stand_in },
        include_str!("../scenes/locomotion.toml"),
    ];
    let bytes: [PackBuffer; 2] = [bake_scene(bytes[0])?, bake_scene(bytes[1])?];
    let [matching, locomotion] = bytes.each_ref().map(open);

    let steering = Steering::measure(CrowdDef::with_graph(&matching, 1), 120.0, 1)?;
    println!(
        "a planted toe: {:.1} cm/s; a low one: {:.1} cm/s",
        100.0 * steering.planted_toe_speed,
        100.0 * steering.low_toe_speed
    );
    println!(
        "from the controller: {:.1} cm; to 75% of a change: {:.2} s; {:.1} jumps a second",
        100.0 * steering.distance,
        steering.response,
        steering.jumps
    );
    searches(&matching, &steering.queries);
    let [matched, blended] = frames([&matching, &locomotion], 0, |_| Ok(()))?;
    println!(
        "a frame of {CHARACTERS}: {matched:.0} ns each; locomotion {blended:.0} ns; {:.2} times",
        matched / blended
    );
    warps()
}
