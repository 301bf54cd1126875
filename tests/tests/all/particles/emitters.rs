//! When and where particles start, and when they end.

use sinew_runtime::{Detail, OutputKind, Playback};
use sinew_tests::corpus;
use sinew_tests::fixture::matrices;
use sinew_tools::builtin;
use sinew_tools::retarget::Plan;

use super::*;

/// They stay where they start.
const PRINTS: &str = "
[particles.prints]
emitters = [{ joint = 'LeftFoot', event = 'left' }, { joint = 'RightFoot', event = 'right', count = 3 }]
count = 10
speed = 0
gravity = [0, 0, 0]
lifetime = 99
";

static PRINTING: LazyLock<PackBuffer> = LazyLock::new(|| baked(&character(PRINTS)));

/// Checks that each footfall, and nothing else, starts its emitter's particles at its foot.
fn check_footfalls(bytes: &[u8], source: Option<&[u8]>, feet: [(&str, usize); 2]) {
    let (pack, source) = (Pack::open(bytes).unwrap(), source.map(|bytes| Pack::open(bytes).unwrap()));
    let mut crowds = [emitting(&pack, 9, 1000)];
    crowds[0].source = source.as_ref();
    (crowds[0].output.kind, crowds[0].max_events) = (OutputKind::Model, 4);
    with_world(&WorldDef::new(&crowds), |world, output| {
        walkers(world, 9);
        let mut expected: Vec<Vec3> = Vec::new();
        for _ in 0..100 {
            frames(world, output, 1);
            for event in world.events() {
                let (foot, count) =
                    feet[usize::from(world.source(0).unwrap().event_name(event.name) == Some("right"))];
                let foot =
                    matrices(world, output, event.character)[pack.skeleton().find_joint(foot).unwrap()];
                expected.extend(vec![foot.translation.as_vec3(); count]);
            }
            assert_eq!(living(world, 0).len(), expected.len());
        }
        assert!(expected.len() > 100);
        for (particle, place) in living(world, 0).into_iter().zip(expected) {
            assert!(place.distance(particle.position.into()) < 1e-3, "{particle:?}, not at {place}");
        }
    });
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn each_footfall_raises_its_particles_at_its_foot() {
    let feet = [("LeftFoot", 10), ("RightFoot", 3)];
    check_footfalls(&PRINTING, None, feet);

    let (source, mut child) = (character(""), builtin::body("child").unwrap());
    let plan = Plan::new(&source.skeleton, &child.skeleton, &Default::default()).unwrap();
    let text: String =
        format!("sources = 'builtin:child'\nlive_retarget.source = 'builtin:humanoid'{PRINTS}");
    child.particles = rig::parse(&text, &Default::default()).unwrap().character.particles;
    child.live_retarget = Some(plan.live(&source, &child.skeleton, true).unwrap());
    check_footfalls(&baked(&child), Some(&baked(&source)), feet);

    let folder = corpus();
    let feet = [("b_LeftFoot02_018", 10), ("b_RightFoot02_022", 3)];
    let text: String = "sources = 'gltf/Fox.glb'
        clips.Run = { loop = true, events = [{ name = 'left', time = 0.2 }, { name = 'right', time = 0.3 }] }"
        .to_owned()
        + &PRINTS.replace("LeftFoot", feet[0].0).replace("RightFoot", feet[1].0);
    let mut options = rig::RigOptions::default();
    options.source_dir = Some(folder.join("data"));
    check_footfalls(&baked(&rig::parse(&text, &options).unwrap().character), None, feet);
}

#[test]
fn blended_cycles_share_their_footfalls_and_a_shot_counts_in_full() {
    with_one(&PRINTING, |world, output, id| {
        world.set_layers(id, &[Layer::blend(0, 0.27), Layer::blend(1, 0.73).at_speed(22.0 / 32.0)]).unwrap();
        frames(world, output, 5 * 64);
        assert_eq!(living(world, 0).len(), 5 * 13);
        let mut shot = Layer::overlay(2, 0.05);
        shot.playback = Playback::Clamp;
        world.set_layers(id, &[shot]).unwrap();
        frames(world, output, 10);
        assert_eq!(living(world, 0).len(), 5 * 13 + 10);
    });
}

#[test]
fn a_mirrored_clip_fires_the_other_foot() {
    for (mirror, side) in [(false, 1.0), (true, -1.0)] {
        let bytes: PackBuffer =
            baked(&character(&format!("graph = {{ clip = 'walk', mirror = {mirror} }}{PRINTS}")));
        with_one(&bytes, |world, output, _| {
            frames(world, output, 20);
            let prints: Vec<Particle> = living(world, 0);
            assert!(prints.len() == 10 && prints.iter().all(|it| it.position[0] * side > 0.05), "{prints:?}");
        });
    }
}

#[test]
fn a_burst_fills_its_cone_evenly_and_each_particle_lives_its_own_time() {
    let text: &str = "[particles.spray]\njoint = 'Head'\ndirection = [0, 0, 2]\nspread = 60\nspeed = [1, 3]\nlifetime = [0.2, 1]";
    with_one(&baked(&character(text)), |world, output, id| {
        world.set_transform(id, Affine3A::from_rotation_y(std::f32::consts::FRAC_PI_2)).unwrap();
        world.emit_particles(id, 0, 0, 3000).unwrap();
        frames(world, output, 1);
        let born: Vec<Particle> = living(world, 0);
        let directions: Vec<Vec3> = born.iter().map(|it| Vec3::from(it.velocity).normalize()).collect();
        let mean_speed: f32 = born.iter().map(|it| Vec3::from(it.velocity).length()).sum::<f32>() / 3000.0;
        assert!(directions.iter().all(|direction| direction.x > 0.4999) && (mean_speed - 2.0).abs() < 0.04);
        assert!((directions.iter().sum::<Vec3>() / 3000.0).abs_diff_eq(Vec3::X * 0.75, 0.03));

        let lifetimes = |particles: &[Particle], age: f32| {
            let mut all: Vec<f32> = particles.iter().map(|it| it.lifetime).filter(|&it| it > age).collect();
            all.sort_by(f32::total_cmp);
            all
        };
        let mut age: f32 = 0.0;
        for _ in 0..61 {
            frames(world, output, 1);
            age += 1.0 / 60.0;
            assert!(lifetimes(&living(world, 0), 0.0) == lifetimes(&born, age), "at {age} s");
        }
        assert_eq!(living(world, 0), []);
    });
}

#[test]
fn a_character_off_screen_saves_up_no_particles() {
    let pack = Pack::open(&PRINTING).unwrap();
    let mut crowds = [emitting(&pack, 1, 1000)];
    crowds[0].detail = true;
    with_world(&WorldDef::new(&crowds), |world, output| {
        let (id, mut hidden) = (walkers(world, 1)[0], Detail::default());
        world.set_layers(id, &[Layer::blend(0, 1.0).at_speed(8.0)]).unwrap();
        hidden.on_screen = false;
        world.set_detail(id, hidden).unwrap();
        frames(world, output, 300);
        assert_eq!(living(world, 0), []);
        world.set_detail(id, Detail::default()).unwrap();
        frames(world, output, 1);
        assert!(living(world, 0).len() <= 3 * 13);
    });
}
