//! Events across a matching node's jumps.

use std::sync::LazyLock;

use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{Pack, PackBuffer, WorldDef};
use sinew_tests::fixture::with_world;
use sinew_tests::graphs::{FRAME, full_crowd, with_actor};
use sinew_tools::profile::Random;

use super::{TAKES, baked, status, steer};

static STEPPING: LazyLock<PackBuffer> = LazyLock::new(|| {
    let clips = ["strolls", "walks", "jogs", "runs", "mixed"].map(|name| format!("{name}.events = 'feet'"));
    baked(&format!("{TAKES}\n[clips]\n{}", clips.join("\n")))
});

#[test]
fn footsteps_alternate_across_jumps() {
    for rate in [30, 60, 144] {
        with_actor(&STEPPING, |actor| {
            let (mut random, mut heading) = (Random(3), 0.0_f32);
            let (mut steps, mut jumps): (Vec<(usize, bool)>, usize) = (Vec::new(), 0);
            for frame in 0..120 * rate {
                if frame % rate == 0 {
                    heading += random.between(-1.0, 1.0) as f32;
                    let speed = random.between(1.0, 2.8) as f32;
                    steer(actor, speed * heading.sin(), speed * heading.cos());
                }
                actor.step(1.0 / rate as f64);
                let events = actor.events().into_iter().zip(actor.world.events());
                steps.extend(events.map(|(name, event)| (frame, (name == "LeftFoot") != event.mirrored)));
                jumps += usize::from(
                    status(actor, 0)
                        .and_then(|it| it.search)
                        .is_some_and(|it| it.jumped && it.seconds_ago == 0.0),
                );
            }
            assert!(jumps > 100 && steps.len() > 200, "{jumps} jumps, {} steps", steps.len());
            let repeats = Vec::from_iter(steps.windows(2).filter(|pair| pair[0].1 == pair[1].1));
            assert!(repeats.is_empty(), "at {rate} Hz, {} of {}: {repeats:?}", repeats.len(), steps.len());
        });
    }
}

#[test]
fn the_checksum_is_the_same_whether_or_not_events_are_reported() {
    let pack = Pack::open(&STEPPING).unwrap();
    let [heard, unheard] = [64, 0].map(|max_events| {
        let (mut crowds, mut checksums) = ([full_crowd(&pack, 1)], Vec::new());
        crowds[0].max_events = max_events;
        with_world(&WorldDef::new(&crowds), |world, _| {
            let id = world.spawn(0).unwrap();
            world
                .set_parameter(id, pack.graph().unwrap().find_parameter("velocity_x").unwrap(), 2.0)
                .unwrap();
            for _ in 0..300 {
                world.advance(FRAME, &mut CallingThread).unwrap();
                checksums.push(world.checksum());
            }
        });
        checksums
    });
    assert_eq!(heard, unheard);
}
