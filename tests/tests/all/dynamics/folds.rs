//! Cloth against itself.

use std::collections::BTreeSet;

use sinew_tools::source::Character;

use super::*;

/// A curtain that is let go above the floor, and falls in a heap.
const HEAP: &str = "colliders.floor.shape = 'plane'
    [cloth.sheet]
    sheet = { corners = [[0, 1.7, 0], [0.6, 1.7, 0.03], [0, 0.2, 0.1], [0.6, 0.2, 0.1]], size = [10, 24] }
    pin = []
    friction = 0.6
    colliders = 'floor'";
/// A long strip that hangs from both ends, and that the wind blows one half of into the other.
const LOOP: &str = "[cloth.sheet]
    sheet = { corners = [[0, 2, 0], [0.5, 2, 0], [0, 2, 1.5], [0.5, 2, 1.5]], size = [8, 22] }
    pin = { min = [-1, 0, 0.7], max = [1, 3, 0.8] }";

/// Over three seconds, the mean count of edges that pass through a triangle.
fn crossings(scene: &str, keys: &str, backend: Backend) -> f64 {
    let character: Character = try_still(&format!("meshes = false\n{scene}\n{keys}")).unwrap().character;
    let triangles: &[[usize; 3]] = &character.dynamics.simulations[0].triangles;
    let edges = BTreeSet::from_iter(
        triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).map(|[a, b]| [a.min(b), a.max(b)]),
    );
    let side = |[a, b, c, d]: [DVec3; 4]| (b - a).cross(c - a).dot(d - a) > 0.0;
    let crosses = |[p, q]: [DVec3; 2], [a, b, c]: [DVec3; 3]| {
        p.distance_squared(a) < 0.1
            && side([a, b, c, p]) != side([a, b, c, q])
            && [[b, c], [c, a]].iter().all(|&[from, to]| side([p, q, from, to]) == side([p, q, a, b]))
    };
    with_actor(crowd(&Pack::open(&baked(&character)).unwrap(), 1), backend, |actor| {
        let count = |_| {
            actor.frames(6);
            let points: Vec<DVec3> = actor.points();
            let pairs = edges.iter().flat_map(|edge| triangles.iter().map(move |triangle| (edge, triangle)));
            let strangers = pairs.filter(|(edge, triangle)| edge.iter().all(|end| !triangle.contains(end)));
            strangers
                .filter(|(edge, triangle)| crosses(edge.map(|it| points[it]), triangle.map(|it| points[it])))
                .count()
        };
        (0..30).map(count).sum::<usize>() as f64 / 30.0
    })
}

#[test]
fn a_cloth_does_not_pass_through_itself() {
    for (name, scene) in [("heap", HEAP), ("loop", LOOP)] {
        let without: f64 = crossings(scene, "self_collision = false", Backend::detect());
        for backend in Backend::available() {
            let with: f64 = crossings(scene, "", backend);
            println!("{name} on {backend:?}: {with} crossings, and {without} without");
            assert!(without > 10.0 && with < 0.005 * without);
        }
    }
}
