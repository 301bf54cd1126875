//! Cloth: its threads, its stretch and its collisions.

use sinew_tests::reference::dynamics::nearest;
use sinew_tests::{greater, lesser};
use sinew_tools::source::Character;
use sinew_tools::source::dynamics::{ColliderShape, Simulation, Weave};

use super::*;

/// A sheet of one metre square, level at first.
fn flag(size: usize, more: &str) -> String {
    format!(
        "[cloth.flag]\nsheet = {{ corners = [[0, 2, 0], [1, 2, 0], [0, 2, 1], [1, 2, 1]], size = [{size}, {size}] }}\n{more}"
    )
}

/// The most that a structural link is longer than at rest, as a share of that.
fn stretch(cloth: &Simulation, rest: &[DVec3], points: &[DVec3]) -> f64 {
    let structural = cloth.links.iter().filter(|link| link.spring == Weave::default().structural);
    structural
        .map(|link| points[link.points[0]].distance(points[link.points[1]]) / link.rest_length(rest) - 1.0)
        .fold(0.0, greater)
}

#[test]
fn a_grid_gets_structural_shear_and_bend_links() {
    let rig: Rig =
        try_still(&flag(5, "pin = []\nstiffness = { structural = 50, shear = 20, bend = 5 }")).unwrap();
    let cloth: &Simulation = &rig.character.dynamics.simulations[0];
    let rest: Vec<DVec3> = cloth.guides(&[]);
    for (stiffness, length, count) in [(50.0, 0.25, 40), (20.0, 0.25 * 2f64.sqrt(), 32), (5.0, 0.5, 30)] {
        let links = Vec::from_iter(cloth.links.iter().filter(|link| link.spring.stiffness == stiffness));
        assert!(
            links.len() == count && links.iter().all(|link| (link.rest_length(&rest) - length).abs() < 1e-9)
        );
    }
}

#[test]
fn a_tether_on_a_flat_cloth_is_a_straight_line() {
    let character: Character =
        try_still(&flag(9, "pin = { min = [0.99, 0, -1], max = [2, 3, 0.01] }")).unwrap().character;
    let (rest, bytes) = (character.dynamics.simulations[0].guides(&[]), baked(&character));
    let pack = Pack::open(&bytes).unwrap();
    for (point, place) in pack.simulation(0).unwrap().tables().points.iter().zip(&rest) {
        let (length, straight) = (f64::from(point.tethers[0].length), place.distance(rest[8]));
        assert!((length - straight).abs() < 1e-3, "{place}: {length} {straight}");
    }
}

#[test]
fn a_hanging_cloth_stretches_less_than_two_percent() {
    let corners = "pin = [{ max = [0.01, 3, 0.01] }, { min = [0.99, 0, -1], max = [2, 3, 0.01] }]";
    for (size, pins) in [(8, ""), (24, ""), (12, corners), (20, corners)] {
        let character: Character =
            try_still(&flag(size, &format!("colliders = []\n{pins}"))).unwrap().character;
        let cloth: &Simulation = &character.dynamics.simulations[0];
        acting(&baked(&character), |actor| {
            actor.frames(300);
            let (before, ()) = (actor.points(), actor.frames(10));
            let (most, hem) = (stretch(cloth, &cloth.guides(&[]), &before), before[size * size - 1]);
            println!("{size} x {size} {pins}: {:.2}%", 100.0 * most);
            assert!(most < 0.02 && (0.98..1.02).contains(&(2.0 - hem.y)), "{size} {pins}: {most} {hem}");
            assert!(apart(&before, &actor.points()) < 0.01);
        });
    }
}

/// Runs with stops and turns, and gives how far outside the capsules the free points and the whole
/// surface stay at worst, and how near the nearest point is in most frames.
fn clearances(character: &Character, speed: f64) -> [f64; 3] {
    let (cloth, rest) = (&character.dynamics.simulations[0], character.skeleton.rest_model());
    let is_free = |point: &usize| !cloth.points[*point].pinned;
    acting(&baked(character), |actor| {
        let (mut transform, mut of_surface, mut of_points) = (DAffine3::IDENTITY, f64::INFINITY, Vec::new());
        for frame in 0..400 {
            let (seconds, time) = ([1.0 / 60.0, 1.0 / 45.0, 1.0 / 144.0][frame % 3], frame as f64 / 60.0);
            let step =
                DAffine3::from_translation(DVec3::Z * speed * seconds * (0.5 - 0.5 * (1.5 * time).cos()));
            transform = transform * DAffine3::from_rotation_y(2.0 * seconds * time.sin()) * step;
            actor.frame_to(seconds, transform);
            let (joints, points) = (actor.joints(), actor.points());
            let capsules =
                character.dynamics.colliders.iter().filter(|it| it.shape != ColliderShape::Plane).map(|it| {
                    let carry: DAffine3 =
                        transform.inverse() * joints[it.joint.unwrap()] * rest[it.joint.unwrap()].inverse();
                    (it.ends.map(|end| carry.transform_point3(end)), it.radius)
                });
            let capsules: Vec<([DVec3; 2], f64)> = capsules.collect();
            let clearance = |at: DVec3| {
                let each = capsules
                    .iter()
                    .map(|&(ends, radius)| at.distance(ends[0].lerp(ends[1], nearest(at, ends))) - radius);
                each.fold(f64::INFINITY, lesser)
            };
            of_points.push(
                (0..points.len()).filter(is_free).map(|it| clearance(points[it])).fold(f64::INFINITY, lesser),
            );
            for triangle in cloth.triangles.iter().filter(|it| it.iter().all(is_free)) {
                let [a, b, c] = triangle.map(|point| points[point]);
                let samples = [a.midpoint(b), b.midpoint(c), c.midpoint(a), (a + b + c) / 3.0];
                of_surface = samples.map(clearance).into_iter().fold(of_surface, lesser);
            }
        }
        of_points.sort_by(f64::total_cmp);
        println!("points {:.4}, surface {of_surface:.4}, radius {:.4}", of_points[0], cloth.points[0].radius);
        [of_points[0], of_surface, of_points[200] - cloth.points[0].radius]
    })
}

#[test]
fn a_cape_stays_out_of_a_runners_capsules() {
    let [points, surface, usual] = clearances(&cape().character, 4.0);
    assert!(points > 0.0 && surface > 0.0 && usual < 1e-3, "{points} {surface} {usual}");
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn knights_cape_stays_out_of_his_capsules() {
    let corpus = sinew_tests::corpus();
    let mut options = RigOptions::default();
    options.source_dir = Some(corpus.join("data"));
    let mut rig: Rig =
        rig::parse(include_str!("../../../../benches/scenes/knight-cape.toml"), &options).unwrap();
    rig.character.clips.retain(|clip| clip.name == "run");
    let [points, surface, usual] = clearances(&rig.character, 3.0);
    assert!(points > 0.0 && surface > 0.0 && usual < 1e-3, "{points} {surface} {usual}");
}

#[test]
fn pins_follow_the_skin_and_other_points_keep_within_their_max_distance() {
    let rig: Rig = rig::parse(
        &CAPE.replace("[cloth.cape]", "[cloth.cape]\nmax_distance = 0.05").replace("colliders = \"*\"", ""),
        &RigOptions::default(),
    )
    .unwrap();
    let cloth: &Simulation = &rig.character.dynamics.simulations[0];
    assert!(cloth.points.iter().any(|point| point.pinned && point.anchors.len() > 1));
    acting(&baked(&rig.character), |actor| {
        let end: DAffine3 = actor.run(50);
        let guides = cloth.guides(&Vec::from_iter(actor.joints().iter().map(|joint| end.inverse() * joint)));
        let gaps =
            Vec::from_iter(guides.iter().zip(actor.points()).map(|(guide, point)| guide.distance(point)));
        assert!(gaps[..12].iter().all(|&gap| gap < 1e-5) && gaps.iter().any(|&gap| gap > 0.049), "{gaps:?}");
    });
}

#[test]
fn friction_holds_a_cloth_on_a_slope() {
    let slid = |friction: f64| {
        let slope = "colliders.slope = { shape = 'plane', offset = [0, 1.9, 0], normal = [0.3, 1, 0] }";
        let text =
            format!("{slope}\n{}", flag(4, &format!("pin = []\ncolliders = 'slope'\nfriction = {friction}")));
        acting(&still(&text), |actor| {
            actor.frames(60);
            let (before, ()) = (actor.points(), actor.frames(60));
            apart(&before, &actor.points())
        })
    };
    assert!(slid(0.0) > 1.0 && slid(0.6) < 0.02, "{} {}", slid(0.0), slid(0.6));
}
