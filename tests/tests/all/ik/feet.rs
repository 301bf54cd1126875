//! Walks over uneven ground, measured on the matrices that the world writes.

use std::io::Write;

use glam::{DAffine3, DQuat, DVec3, Vec3, Vec3Swizzles, dvec3};
use sinew_runtime::jobs::{CallingThread, Executor, Pool};
use sinew_runtime::{
    Backend, CharacterId, CrowdDef, Error, FootPlacement, FootStatus, GroundHit, Layer, OutputKind, Pack,
    PackBuffer, World, WorldDef,
};
use sinew_tests::fixture::{baked, matrices, with_world};
use sinew_tests::{corpus, greater, lesser};
use sinew_tools::render::{self, Caption, Figure};
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::Character;

const FRAME: f64 = 1.0 / 60.0;
const BUILT_IN: &str = "sources = ['builtin:humanoid']\nclips.walk = { loop = true, velocity = 'feet', contacts = true }\n[feet]";
const QUATERNIUS: &str = "sources = ['gltf/AnimationLibrary_Godot_Standard.gltf']
    clips.walk = { take = 'Walk_Loop', loop = true, velocity = 'feet', contacts = true }\n[feet]";
const FOX: &str = "sources = ['gltf/Fox.glb']\nscale = 0.01
    skeleton.feet = ['b_LeftHand_011', 'b_RightHand_08', 'b_LeftFoot02_018', 'b_RightFoot02_022']
    clips.walk = { take = 'Walk', loop = true, velocity = 'feet', contacts = true }
    [feet]
    legs = [
        ['b_LeftUpperArm_09', 'b_LeftForeArm_010', 'b_LeftHand_011'],
        ['b_RightUpperArm_06', 'b_RightForeArm_07', 'b_RightHand_08'],
        ['b_LeftLeg01_015', 'b_LeftLeg02_016', 'b_LeftFoot01_017', 'b_LeftFoot02_018'],
        ['b_RightLeg01_019', 'b_RightLeg02_020', 'b_RightFoot01_021', 'b_RightFoot02_022'],
    ]";

#[derive(Clone, Copy, Debug)]
enum Ground {
    /// Along Z, from `start` on.
    Stairs { rise: f64, tread: f64, start: f64 },
    /// Its rise along X and Z.
    Slope([f64; 2]),
}

impl Ground {
    const FLAT: Self = Self::Slope([0.0; 2]);
    const STAIRS: Self = Self::Stairs { rise: 0.15, tread: 0.3, start: 1.5 };

    fn height(self, at: DVec3) -> f64 {
        match self {
            Self::Stairs { rise, tread, start } => rise * ((at.z - start) / tread).ceil().max(0.0),
            Self::Slope([x, z]) => x * at.x + z * at.z,
        }
    }

    /// Where a game would put the character: on a ramp laid over the stairs.
    fn ramp(self, at: DVec3) -> DVec3 {
        match self {
            Self::Stairs { rise, tread, start } => at.with_y(rise * ((at.z - start) / tread + 0.5).max(0.0)),
            Self::Slope(_) => at.with_y(self.height(at)),
        }
    }

    /// The first phase, and the host's part. Returns how many characters were left out.
    fn answer(self, world: &mut World, executor: &mut dyn Executor) -> usize {
        let ground = world.query_ground(executor).unwrap();
        let normal: DVec3 =
            if let Self::Slope([x, z]) = self { dvec3(-x, 1.0, -z).normalize() } else { DVec3::Y };
        for (query, hit) in ground.queries.iter().zip(ground.hits) {
            let origin: DVec3 = Vec3::from(query.origin).as_dvec3();
            *hit = GroundHit {
                normal: normal.as_vec3().into(),
                distance: (origin.y - self.height(origin)) as f32,
            };
        }
        ground.left_out
    }
}

struct Walker {
    character: Character,
    bytes: PackBuffer,
}

struct Moment {
    pose: Vec<DAffine3>,
    feet: Vec<FootStatus>,
}

#[derive(Debug, Default)]
struct Figures {
    /// The deepest that any point of a sole or joint of a foot was under the ground.
    sunk: f64,
    /// The furthest that a toe moved along the ground during one contact.
    slid: f64,
    /// The highest that a planted sole's lowest point was above the ground, in the middle of its contact.
    hovered: f64,
    /// The largest change of an ankle's velocity from one frame to the next, as a distance.
    jerked: f64,
    /// The same for its rise alone, and for that of the pelvis.
    hitched: [f64; 2],
}

impl Figures {
    fn are_good(&self) -> bool {
        self.are_good_within(0.01)
    }

    fn are_good_within(&self, slide: f64) -> bool {
        self.sunk < 0.01 && self.slid < slide && self.hitched[0] < 0.03 && self.hitched[1] < 0.02
    }
}

impl Walker {
    fn new(text: &str, options: &RigOptions) -> Self {
        let character: Character = rig::parse(text, options).unwrap().character;
        Self { bytes: baked(&character), character }
    }

    fn from_corpus(text: &str) -> Self {
        let mut options = RigOptions::default();
        options.source_dir = Some(corpus().join("data"));
        Self::new(text, &options)
    }

    fn with_crowd<R>(
        &self,
        [capacity, slots]: [u32; 2],
        change: impl FnOnce(&mut WorldDef),
        test: impl FnOnce(&mut World, &mut [u8], &[CharacterId]) -> R,
    ) -> R {
        let pack = Pack::open(&self.bytes).unwrap();
        let mut crowds = [CrowdDef::new(&pack, capacity)];
        (crowds[0].max_grounded, crowds[0].output.kind) = (slots, OutputKind::Model);
        let mut def = WorldDef::new(&crowds);
        change(&mut def);
        with_world(&def, |world, output| {
            let ids: Vec<CharacterId> = (0..capacity).map(|_| world.spawn(0).unwrap()).collect();
            for (index, &id) in ids.iter().enumerate() {
                world.set_layers(id, &[Layer::blend(0, 1.0).at_time(0.13 * index as f64)]).unwrap();
                world.set_foot_placement(id, FootPlacement::FULL).unwrap();
            }
            test(world, output, &ids)
        })
    }

    /// Frame number `frame` of a walk at the clip's travel velocity.
    fn step(
        &self,
        world: &mut World,
        output: &mut [u8],
        ground: Ground,
        frame: usize,
        executor: &mut dyn Executor,
    ) -> usize {
        let place: DVec3 = ground.ramp(self.character.clips[0].travel_velocity() * frame as f64 * FRAME);
        world.advance(FRAME, executor).unwrap();
        for slot in 0..world.character_count() {
            let id: CharacterId = world.characters().nth(slot).unwrap();
            world.set_transform(id, DAffine3::from_translation(place).as_affine3a()).unwrap();
        }
        let left_out: usize = ground.answer(world, executor);
        world.evaluate(output, executor).unwrap();
        left_out
    }

    fn walk(&self, ground: Ground, placement: FootPlacement, backend: Backend) -> Vec<Moment> {
        self.with_crowd(
            [1, 1],
            |def| def.backend = backend,
            |world, output, ids| {
                world.set_foot_placement(ids[0], placement).unwrap();
                let moment = |frame: usize| {
                    self.step(world, output, ground, frame, &mut CallingThread);
                    let feet = (0..).map_while(|foot| world.foot(ids[0], foot).ok());
                    Moment { pose: matrices(world, output, ids[0]), feet: feet.collect() }
                };
                (0..420).map(moment).collect()
            },
        )
    }

    /// The sole is the floor under the ankle and under each joint below it in the rest pose, carried by those joints.
    fn measure(&self, ground: Ground, walk: &[Moment]) -> Figures {
        let (skeleton, mut figures) = (&self.character.skeleton, Figures::default());
        let rest: Vec<DAffine3> = skeleton.rest_model();
        for (foot, leg) in self.character.ik.feet.as_ref().unwrap().legs.iter().enumerate() {
            let (ankle, toe) = (leg.joints[2], leg.toe.unwrap_or(leg.joints[2]));
            let clearance = |moment: &Moment| {
                let under = |joint: usize| {
                    (moment.pose[joint] * rest[joint].inverse())
                        .transform_point3(rest[joint].translation.with_y(0.0))
                };
                let points =
                    skeleton.subtree(ankle).flat_map(|joint| [moment.pose[joint].translation, under(joint)]);
                points.map(|point| point.y - ground.height(point)).fold(f64::INFINITY, lesser)
            };
            figures.sunk = walk.iter().map(|moment| -clearance(moment)).fold(figures.sunk, greater);
            let contacts: Vec<&[Moment]> =
                walk.split(|moment| moment.feet[foot].contact < 0.5).filter(|run| run.len() > 3).collect();
            assert!(contacts.len() >= 4, "foot {foot} was planted only {} times", contacts.len());
            for contact in contacts {
                let slide = |moment: &Moment| {
                    moment.pose[toe].translation.xz().distance(contact[0].pose[toe].translation.xz())
                };
                figures.slid = contact.iter().map(slide).fold(figures.slid, greater);
                figures.hovered = greater(figures.hovered, clearance(&contact[contact.len() / 2]));
            }
            let jerk = |run: &[Moment]| {
                (run[0].pose[ankle].translation + run[2].pose[ankle].translation)
                    .distance(2.0 * run[1].pose[ankle].translation)
            };
            figures.jerked = walk.windows(3).map(jerk).fold(figures.jerked, greater);
            for (worst, joint) in
                figures.hitched.iter_mut().zip([ankle, skeleton.joints[leg.joints[0]].parent.unwrap()])
            {
                let heights = walk
                    .array_windows()
                    .map(|run: &[Moment; 3]| run.each_ref().map(|it| it.pose[joint].translation.y));
                *worst = heights.map(|[a, b, c]| (a + c - 2.0 * b).abs()).fold(*worst, greater);
            }
        }
        figures
    }

    /// Writes the picture to `target/tmp`, and reports the figures.
    fn show(&self, name: &str, ground: Ground) -> Figures {
        let walk: Vec<Moment> = self.walk(ground, FootPlacement::FULL, Backend::detect());
        let (figures, skeleton) = (self.measure(ground, &walk), &self.character.skeleton);
        let joints = skeleton.joints.iter().zip(skeleton.rest_model());
        let figure = Figure::new(
            joints.map(|(joint, model)| (joint.name.as_str(), joint.parent, model.as_affine3a())),
        );
        let poses: Vec<Vec<_>> =
            walk.iter().map(|moment| moment.pose.iter().map(DAffine3::as_affine3a).collect()).collect();
        let detail: String = format!(
            "under the ground by {:.1} mm, sliding by {:.1} mm",
            1e3 * figures.sunk,
            1e3 * figures.slid
        );
        let height = |point: Vec3| ground.height(point.as_dvec3()) as f32;
        let picture =
            render::trail(&figure, &poses[..330], 47, &height, Caption { title: name, detail: &detail })
                .unwrap();
        std::fs::write(format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR")), picture.to_png().unwrap())
            .unwrap();
        writeln!(std::io::stderr(), "{name}: {figures:.4?}").ok();
        figures
    }

    /// Returns the largest jerk of all the walks.
    fn assert_walks_anywhere(&self, name: &str) -> f64 {
        let mut jerked: f64 = 0.0;
        let down = Ground::Stairs { rise: -0.15, tread: 0.3, start: 1.5 };
        let grounds = [("flat", Ground::FLAT), ("stairs", Ground::STAIRS), ("downstairs", down)];
        let slopes = [("across", [0.36, 0.0]), ("uphill", [0.0, 0.36]), ("downhill", [0.2, -0.3])];
        let all = grounds.into_iter().chain(slopes.map(|(name, slope)| (name, Ground::Slope(slope))));
        for figures in
            Vec::from_iter(all.map(|(place, ground)| self.show(&format!("{name}-{place}"), ground)))
        {
            assert!(figures.are_good(), "{figures:?}");
            jerked = greater(jerked, figures.jerked);
        }
        // Wherever the steps fall, on every back end.
        for (shift, backend) in (0..20).zip(Vec::from_iter(Backend::available()).into_iter().cycle()) {
            let rise: f64 = if shift < 10 { 0.17 } else { -0.17 };
            let ground = Ground::Stairs { rise, tread: 0.28, start: 1.0 + 0.028 * f64::from(shift) };
            let figures: Figures = self.measure(ground, &self.walk(ground, FootPlacement::FULL, backend));
            // Going down, a heel that lands against the riser is held there, and the toe rolls forward from it.
            assert!(figures.are_good_within(if rise > 0.0 { 0.01 } else { 0.02 }), "{ground:?}: {figures:?}");
            jerked = greater(jerked, figures.jerked);
        }
        let unplaced: Vec<Moment> =
            self.walk(Ground::STAIRS, FootPlacement { weight: 1e-6, lock: 0.0 }, Backend::detect());
        assert!(
            self.measure(Ground::STAIRS, &unplaced).sunk > 0.1,
            "the measure must see a foot that isn't placed"
        );
        writeln!(std::io::stderr(), "{name}: the largest jerk is {jerked:.3}").ok();
        jerked
    }
}

fn built_in() -> Walker {
    Walker::new(BUILT_IN, &RigOptions::default())
}

#[test]
fn the_built_in_humanoid_neither_sinks_nor_slides() {
    built_in().assert_walks_anywhere("humanoid");
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn the_quaternius_humanoid_neither_sinks_nor_slides() {
    // A foot that popped onto a step instead of clearing it would jerk by the step's whole rise.
    assert!(Walker::from_corpus(QUATERNIUS).assert_walks_anywhere("quaternius") < 0.6 * 0.17);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn a_quadruped_pitches_with_the_slope() {
    let fox = Walker::from_corpus(FOX);
    let (hill, steps) = (Ground::Slope([0.1, 0.35]), Ground::Stairs { rise: 0.05, tread: 0.25, start: 0.8 });
    for figures in [fox.show("fox-uphill", hill), fox.show("fox-stairs", steps)] {
        assert!(figures.sunk < 0.01 && figures.slid < 0.01, "{figures:?}");
    }
    let legs = &fox.character.ik.feet.as_ref().unwrap().legs;
    let [level, climbing] = [Ground::FLAT, hill].map(|ground| {
        let pose: Vec<DAffine3> = fox.walk(ground, FootPlacement::FULL, Backend::detect()).remove(200).pose;
        let back: DVec3 = pose[legs[0].joints[0]].translation - pose[legs[2].joints[0]].translation;
        back.y.atan2(back.z)
    });
    assert!((climbing - level - 0.35f64.atan()).abs() < 0.15, "it pitches by {}", climbing - level);
}

#[test]
fn a_planted_sole_takes_the_slope_and_the_pelvis_drops_to_the_lower_foot() {
    let (walker, slope) = (built_in(), Ground::Slope([0.36, 0.0]));
    let [level, tilted] =
        [Ground::FLAT, slope].map(|ground| walker.walk(ground, FootPlacement::FULL, Backend::detect()));
    let ankle: usize = walker.character.skeleton.find_joint("LeftFoot").unwrap();
    let turn = DQuat::from_rotation_z(0.36f64.atan());
    for (level, tilted) in level.iter().zip(&tilted) {
        assert!(tilted.pose[ankle].y_axis.distance(turn * level.pose[ankle].y_axis) < 1e-3);
        assert!((0.02..0.06).contains(&(level.pose[0].translation.y - tilted.pose[0].translation.y)));
    }
    assert!(walker.measure(slope, &tilted).hovered < 0.01);
}

#[test]
fn the_next_footfall_is_foretold() {
    let walk: Vec<Moment> = built_in().walk(Ground::FLAT, FootPlacement::FULL, Backend::detect());
    for (frame, moment) in walk[..200].iter().enumerate() {
        let frames: usize = walk[frame..].iter().position(|later| later.feet[0].locked).unwrap();
        assert!((f64::from(moment.feet[0].time_to_footfall) - frames as f64 * FRAME).abs() < 1.01 * FRAME);
    }
}

#[test]
fn slots_go_to_the_lowest_ids_and_the_rest_stay_as_animated() {
    let walker: Walker = built_in();
    let run = |slots: u32, workers: u32| {
        walker.with_crowd(
            [40, slots],
            |def| def.max_workers = workers,
            |world, output, ids| {
                let (mut pool, mut left_out) = (Pool::new(workers as usize).unwrap(), 0);
                world.set_foot_placement(ids[2], FootPlacement::default()).unwrap();
                let counted = allocation_counter::measure(|| {
                    (0..20).for_each(|frame| {
                        left_out = walker.step(world, output, Ground::Slope([0.3, 0.0]), frame, &mut pool)
                    })
                });
                assert_eq!((left_out, counted.count_total), (39 - slots.min(39) as usize, 0));
                let placed: Vec<_> = ids.iter().map(|&id| matrices(world, output, id)).collect();
                world.evaluate(output, &mut pool).unwrap();
                (placed, Vec::from_iter(ids.iter().map(|&id| matrices(world, output, id))))
            },
        )
    };
    let ((all, animated), (some, _)) = (run(40, 1), run(21, 3));
    assert!(all[2] == animated[2] && all[22] != animated[22]);
    assert!(some[..22] == all[..22] && some[22..] == animated[22..]);
}

#[test]
fn a_higher_priority_comes_before_a_lower_id() {
    let walker: Walker = built_in();
    walker.with_crowd(
        [6, 3],
        |_| (),
        |world, _, ids| {
            [(5, 2), (3, 1)].into_iter().for_each(|(index, it)| world.set_priority(ids[index], it).unwrap());
            let ground = world.query_ground(&mut CallingThread).unwrap();
            let mut askers = Vec::from_iter(ground.queries.iter().map(|ray| ray.slot()));
            askers.dedup();
            assert_eq!((askers, ground.left_out), (vec![0, 3, 5], 3));
        },
    );
}

#[test]
fn a_snapshot_replays_the_same_steps() {
    let walker: Walker = built_in();
    walker.with_crowd(
        [3, 3],
        |_| (),
        |world, output, _| {
            let mut walk = |world: &mut World, frames: std::ops::Range<usize>| {
                frames.for_each(|frame| {
                    _ = walker.step(world, output, Ground::STAIRS, frame, &mut CallingThread)
                });
                output.to_vec()
            };
            walk(world, 0..100);
            let mut snapshot: Vec<u8> = vec![0; world.snapshot_size()];
            world.snapshot(&mut snapshot).unwrap();
            let first: Vec<u8> = walk(world, 100..105);
            world.restore(&snapshot).unwrap();
            assert!(walk(world, 100..105) == first);
        },
    );
}

#[test]
fn misses_nonsense_and_teleports_leave_a_sound_pose() {
    let walker: Walker = built_in();
    walker.with_crowd(
        [1, 1],
        |_| (),
        |world, output, ids| {
            let nonsense = [f32::NAN, f32::INFINITY, -1.0, 1e9]
                .map(|distance| GroundHit { normal: [f32::NAN; 3], distance });
            for (index, hit) in nonsense.into_iter().chain([GroundHit::MISS]).enumerate() {
                world.advance(FRAME, &mut CallingThread).unwrap();
                world
                    .set_transform(ids[0], glam::Affine3A::from_translation(Vec3::splat(20.0 * index as f32)))
                    .unwrap();
                world.query_ground(&mut CallingThread).unwrap().hits.fill(hit);
                world.evaluate(output, &mut CallingThread).unwrap();
                let placed: Vec<DAffine3> = matrices(world, output, ids[0]);
                world.evaluate(output, &mut CallingThread).unwrap();
                let moved = placed
                    .iter()
                    .zip(matrices(world, output, ids[0]))
                    .map(|(a, b)| a.translation.distance(b.translation));
                assert!(moved.max_by(f64::total_cmp).unwrap() < 0.005, "{hit:?}");
            }
            world.set_transform(ids[0], glam::Affine3A::from_scale(Vec3::ZERO)).unwrap();
            Ground::FLAT.answer(world, &mut CallingThread);
            world.evaluate(output, &mut CallingThread).unwrap();
            assert!(matrices(world, output, ids[0]).iter().all(DAffine3::is_finite));
            walker.step(world, output, Ground::FLAT, 0, &mut CallingThread);
            assert!(matrices(world, output, ids[0]).iter().all(DAffine3::is_finite));
            assert_eq!(
                world.set_foot_placement(ids[0], FootPlacement { weight: 2.0, lock: 0.0 }),
                Err(Error::BadWeight(2.0))
            );
        },
    );
}

#[test]
fn a_short_teleport_lets_go_of_the_ground() {
    let walker: Walker = built_in();
    let [from, to] = [0.0, 0.3].map(|x| glam::Affine3A::from_translation(Vec3::X * x));
    let [teleported, born_there] = [from, to].map(|start| {
        walker.with_crowd(
            [1, 1],
            |_| (),
            |world, output, ids| {
                for transform in [start, to] {
                    world.advance(0.0, &mut CallingThread).unwrap();
                    world.teleport(ids[0], transform).unwrap();
                    Ground::FLAT.answer(world, &mut CallingThread);
                    world.evaluate(output, &mut CallingThread).unwrap();
                }
                assert!((0..2).any(|foot| world.foot(ids[0], foot).unwrap().locked));
                matrices(world, output, ids[0])
            },
        )
    });
    assert!(teleported == born_there);
}

#[test]
fn a_ray_names_the_crowd_and_the_slot_that_ask() {
    let walker: Walker = built_in();
    let pack = Pack::open(&walker.bytes).unwrap();
    let mut crowds = [CrowdDef::new(&pack, 3); 2];
    crowds.iter_mut().for_each(|crowd| crowd.max_grounded = 1);
    with_world(&WorldDef::new(&crowds), |world, _| {
        let ids: [CharacterId; 4] = [0, 1, 1, 1].map(|crowd| world.spawn(crowd).unwrap());
        [ids[0], ids[3]]
            .into_iter()
            .for_each(|id| world.set_foot_placement(id, FootPlacement::FULL).unwrap());
        world.advance(FRAME, &mut CallingThread).unwrap();
        let ground = world.query_ground(&mut CallingThread).unwrap();
        let mut askers = Vec::from_iter(ground.queries.iter().map(|ray| (ray.crowd(), ray.slot())));
        askers.dedup();
        assert_eq!(askers, [(0, 0), (1, 2)]);
    });
}
