//! Terrain, steering and pulling.

use sinew_tools::render::Terrain;

use super::*;

#[test]
fn planted_feet_lie_on_the_steps_and_on_the_slope() {
    for terrain in [Terrain::Stairs, Terrain::Slope] {
        let mut player = on_graph(BUILTIN);
        let asset: Arc<Asset> = player.actor.asset().clone();
        let (foot, mut worst) = (joint(&asset, "LeftFoot"), 0.0f32);
        player.actor.set_footing(Footing { terrain, places_feet: true }).unwrap();
        // Far enough to need a new patch of ground.
        for frame in 0..420 {
            player.advance(FRAME).unwrap();
            let place: Vec3 = player.actor.joints[foot].translation();
            let is_locked: bool =
                player.actor.stage.read(|world| world.foot(player.actor.id, 0).unwrap().locked);
            let depth: f32 = player.actor.ground.as_ref().unwrap().height(place) - place.y;
            worst = worst.max(if is_locked && frame > 30 {
                depth + asset.rest[foot].translation().y
            } else {
                0.0
            });
        }
        assert!(
            player.actor.transform.translation.y > 2.0 && worst < 0.02,
            "{terrain:?}: the ankle sinks by {worst}"
        );
    }
}

#[test]
fn the_keys_turn_the_character_and_set_its_speed() {
    let mut player = on_graph(BUILTIN);
    for _ in 0..120 {
        player.steer(Wish { way: Vec3::NEG_X, runs: true }, FRAME as f32).and(player.advance(FRAME)).unwrap();
    }
    assert!(player.actor.transform.transform_vector3(Vec3::Z).abs_diff_eq(Vec3::NEG_X, 0.01));
    assert!(player.controls[0] == 4.0 && player.actor.transform.translation.x < -4.0);
    player.fire(0).and(player.advance(FRAME)).unwrap();
    assert!(player.history.now().reasons[0].text.contains("none to waving"));
}

#[test]
fn a_pull_brings_a_ragdoll_and_a_soft_body_to_the_pointer() {
    let jelly = "[soft_bodies.jelly]\nshape = 'box'\nsize = [0.4, 0.4, 0.4]\nposition = [0, 0.2, 0]";
    for text in [BUILTIN, jelly] {
        let mut player = ClipPlayer::new(&baked(text), None).unwrap();
        let _ = player.actor.set_ragdoll(RagdollMode::Limp);
        player.advance(FRAME).unwrap();
        let goal: Vec3 = player.actor.grips()[0].1 + Vec3::new(1.5, 0.3, 0.0);
        for _ in 0..180 {
            let (grip, place) = player.actor.grips()[0];
            player.actor.pull(grip, place, goal, FRAME as f32).and(player.advance(FRAME)).unwrap();
        }
        let place: Vec3 = player.actor.grips()[0].1;
        assert!(place.distance(goal) < 0.4, "{place} {goal}");
    }
}

#[test]
fn a_mirrored_clip_plants_the_other_foot() {
    let [plain, mirrored] = [false, true].map(|mirror| {
        let clips = "sources = 'builtin:humanoid'\nclips.walk = { loop = true, contacts = true }";
        let mut player = on_graph(&format!("{clips}\ngraph = {{ play = 'walk', mirror = {mirror} }}"));
        (0..15).for_each(|_| player.advance(FRAME).unwrap());
        Vec::from_iter(player.history.now().contacts.iter().map(|it| it.1))
    });
    assert!(plain[0] != plain[1] && mirrored == [plain[1], plain[0]], "{plain:?} {mirrored:?}");
}
