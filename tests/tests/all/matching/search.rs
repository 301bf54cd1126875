//! The search against brute force, and the stored rows against the clips.

use proptest::prelude::*;
use sinew_formats::records::NONE;
use sinew_formats::records::matching::{Database, LEAF_ROWS};
use sinew_runtime::{Backend, CrowdDef, Pack, Query};
use sinew_tests::graphs::{assert_near, with_actor};
use sinew_tools::profile::{Random, Steering};

use super::{TAKES, USUAL, baked, status, steer, usual};

fn database<'a>(pack: &Pack<'a>) -> Database<'a> {
    let tables = pack.graph().unwrap().tables().matching;
    tables.database(&tables.matchers[0]).unwrap()
}

fn brute_force(database: &Database, query: &Query) -> Option<(i32, u32)> {
    let groups = database.groups.iter().filter(|group| group.first_box != NONE);
    let slots = groups
        .flat_map(|it| it.first_leaf as usize * LEAF_ROWS..(it.first_leaf + it.leaves) as usize * LEAF_ROWS);
    let costs = slots.flat_map(|slot| {
        (0..=database.record.is_mirrored).map(move |side| {
            let differences = database.components(slot).zip(query.sides[side as usize]);
            (
                differences.map(|(a, b)| (i32::from(a) - i32::from(b)).pow(2)).sum(),
                database.rows[slot].0 ^ side,
            )
        })
    });
    costs.min()
}

fn assert_exact(database: &Database, query: &Query) {
    let expected = brute_force(database, query);
    Backend::available().for_each(|backend| assert_eq!(query.nearest(database, backend), expected));
}

#[test]
fn real_queries_find_what_brute_force_finds() {
    let many_features = "features = [{ position = ['*Foot', 'Head', '*Leg'] }, { velocity = ['*Foot', 'Hips'] }, { trajectory = 'position' }]";
    let few_features =
        "mirrored = false\nfeatures = [{ position = 'LeftFoot' }, { trajectory = 'position', times = 0.5 }]";
    let tagged = "tags.fast = { clips = 'runs', forbid = 'flag' }";
    for settings in ["", many_features, few_features, tagged] {
        let bytes = baked(&format!("{TAKES}\n{settings}"));
        let pack = Pack::open(&bytes).unwrap();
        let queries: Vec<Query> = Steering::measure(CrowdDef::with_graph(&pack, 1), 8.0, 1).unwrap().queries;
        assert!(queries.len() >= 75);
        queries.iter().for_each(|query| assert_exact(&database(&pack), query));
    }
}

proptest! {
    #![proptest_config(sinew_tests::seeded(24))]

    #[test]
    fn so_does_any_query_however_far_off(seed: u64, spread in 1.0..1024.0_f64) {
        let (pack, mut random) = (usual(), Random(seed));
        let side = |_| std::array::from_fn(|at| if at < 28 { (128.0 + random.between(-spread, spread)) as i16 } else { 0 });
        assert_exact(&database(&pack), &Query { sides: std::array::from_fn(side) });
    }
}

#[test]
fn a_row_takes_at_most_40_bytes_and_its_image_no_more() {
    let sizes = ["true", "false"].map(|mirrored| {
        let bytes = baked(&format!("{TAKES}\nrate = 240\nmirrored = {mirrored}"));
        let database: Database = database(&Pack::open(&bytes).unwrap());
        (database.bytes(), database.row_count())
    });
    assert_eq!((sizes[0].0, sizes[0].1), (sizes[1].0, 2 * sizes[1].1));
    assert!(sizes[1].0 <= 40 * sizes[1].1, "{sizes:?}");
}

#[test]
fn a_trajectorys_cost_is_its_normalized_squared_distance_from_the_winners() {
    with_actor(&USUAL, |actor| {
        let (node, database) = (actor.graph().find_node("movement").unwrap(), database(actor.pack()));
        let names = Vec::from_iter(actor.graph().feature_names(node));
        let feature: usize = names.iter().position(|&name| name == "position in 1.00 s").unwrap();
        let scale = f64::from(database.dimensions[19].scale * database.record.step);
        // From a stand, the first search wants the closed form of the spring.
        steer(actor, 1.5, 2.0);
        let search = (0..).find_map(|_| status(actor.frames(1), node)?.search).unwrap();
        let share: f64 = super::following::share_travelled(1.0);
        let step =
            actor.pack().clip(search.clip).unwrap().motion().root_delta(search.time, search.time + 1.0);
        let [x, _, z] = step.translation;
        let miss: f64 = (1.5 * share - if search.mirrored { -x } else { x }).hypot(2.0 * share - z);

        let mut costs: Vec<f32> = vec![0.0; names.len()];
        actor.world.search_costs(actor.id, node, &mut costs).unwrap();
        assert_near(f64::from(costs[feature]).sqrt(), scale * miss, 0.08);
        assert_near(costs.iter().sum::<f32>().into(), search.cost.into(), 1e-5);
        assert!(search.jumped && names.len() == 12);
    });
}
