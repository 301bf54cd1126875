//! How far planted feet move over the ground, while two streams of a flock pass through each other.

use glam::Vec3A;
use sinew_runtime::{Matrix3x4, OutputKind};
use sinew_tests::corpus;
use sinew_tools::profile::{ProfileOptions, percentile, with_scene};
use sinew_tools::rig::RigOptions;
use sinew_tools::source::Event;

use super::*;

/// Of the joints that a foot rolls over, each in its own space.
type Sole<'a> = [(&'a str, Vec3); 2];

/// The metres that the left foot slid in each step, least first: the path of whichever end of its
/// sole moves less in each frame, for as long as its contact lasts. Also the closest that two came.
fn slides(mut character: Character, sole: Sole) -> (Vec<f64>, Vec<f32>) {
    let joints: [usize; 2] = sole.map(|(name, _)| character.skeleton.find_joint(name).unwrap());
    let contacts = character.clips.iter_mut().filter_map(|clip| {
        let contact = *clip.motion.contacts.iter().find(|contact| contact.joint == joints[0])?;
        Some((clip, contact))
    });
    for (clip, contact) in contacts {
        let moments = [("down", contact.start), ("up", contact.end % clip.duration)];
        clip.motion.events = moments.map(|(name, time)| Event::new(name, time)).into();
    }
    let bytes: PackBuffer = baked(&character);
    let (pack, mut options) = (Pack::open(&bytes).unwrap(), ProfileOptions::default());
    options.characters = 256;
    let mut crowd = flocking(&pack, options.characters);
    (crowd.max_events, crowd.output.kind) = (8, OutputKind::Model);
    let listed = joints.map(|joint| joint as u16);
    crowd.output.layout.joints = Some(&listed);

    with_world(&WorldDef::new(&[crowd]), |world, output| {
        with_scene(&pack, &options, |scene| Ok(world.take_over(&scene.world)?)).unwrap();
        let mut feet: Vec<([Vec2; 2], Option<f64>)> = vec![([Vec2::ZERO; 2], None); 256];
        let (mut steps, mut closest) = (Vec::new(), Vec::new());
        for frame in 0..360 {
            world.update(FRAME, output, &mut CallingThread).unwrap();
            for (id, (before, slid)) in world.characters().zip(&mut feet) {
                let matrices: &[Matrix3x4] = bytemuck::cast_slice(&output[world.output_range(id).unwrap()]);
                let now: [Vec2; 2] = [0, 1].map(|end| {
                    Affine3A::from(matrices[end]).transform_point3a(Vec3A::from(sole[end].1)).xz()
                });
                let heaviest = world.events_of(id).unwrap().max_by(|a, b| a.weight.total_cmp(&b.weight));
                match heaviest
                    .filter(|event| event.weight > 0.33)
                    .and_then(|event| pack.event_name(event.name))
                {
                    Some("down") => *slid = Some(0.0),
                    Some(_) => steps.extend(slid.take()),
                    None => slid.iter_mut().for_each(|slid| {
                        *slid += f64::from(now[0].distance(before[0]).min(now[1].distance(before[1])));
                    }),
                }
                *before = now;
            }
            closest.extend((frame % 30 == 0).then(|| gaps(world)).into_iter().flatten());
        }
        assert!(steps.len() > 400, "{} steps", steps.len());
        steps.sort_by(f64::total_cmp);
        closest.sort_by(f32::total_cmp);
        let millimetres = [0.5, 0.99, 1.0].map(|fraction| 1e3 * percentile(&steps, fraction));
        println!("{} steps slide {millimetres:.1?} mm: median, 99th percentile, worst", steps.len());
        println!(
            "nearest neighbours {:.2} m, first percentile {:.2} m",
            closest[0],
            closest[closest.len() / 100]
        );
        (steps, closest)
    })
}

#[test]
fn the_demos_feet_stay_put_and_nobody_walks_through_anybody() {
    let sole: Sole = [("LeftFoot", vec3(0.0, -0.08, -0.05)), ("LeftToeBase", Vec3::ZERO)];
    let (steps, gaps) = slides(character(builtin::FLOCK_RIG), sole);
    assert!(
        percentile(&steps, 0.5) < 0.01 && percentile(&steps, 0.99) < 0.03 && percentile(&steps, 1.0) < 0.1
    );
    assert!(gaps[0] > 0.35 && gaps[gaps.len() / 100] > 0.5);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn a_capture_without_turning_clips_flocks_too() {
    let folder = corpus();
    let text = "sources = 'gltf/Crowd67.glb'
        clips.walk = { loop = true, root_motion = true, contacts = true }
        graph = { clip = 'walk', speed = 'speed / 1.1', parameters.speed = { type = 'float', smoothing = 0.3 } }
        flock = {}";
    let mut options = RigOptions::default();
    options.source_dir = Some(folder.join("data"));
    let character: Character = rig::parse(text, &options).unwrap().character;
    let ankle: usize = character.clips[0].motion.contacts[0].joint;
    let names = [ankle, ankle + 1].map(|joint| character.skeleton.joints[joint].name.clone());
    let sole: Sole = names.each_ref().map(|name| (name.as_str(), Vec3::ZERO));
    let mut never_turning: Character = character.clone();
    never_turning.flock.as_mut().unwrap().turn_rate = 1e-6;
    let ((steps, gaps), (straight, _)) = (slides(character, sole), slides(never_turning, sole));
    assert!(percentile(&steps, 0.5) < percentile(&straight, 0.5) + 0.02 && gaps[0] > 0.35);
}
