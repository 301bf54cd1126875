//! The same falls in Sinew and in Box3D, ten frames of each in turn: `cargo bench --features box3d --bench beside_box3d`.
//!
//! Box3D gets the same capsules, masses, pairs, friction and starting velocities, and its usual four substeps. Its swing
//! limits are cones, as wide as Sinew's are on average. Sinew's time includes posing, and Box3D's doesn't.

use std::time::Instant;

use box3d::{Body, BodyDef, FilterJointDef, RevoluteJointDef, ShapeDef, SphericalJointDef, Transform};
use glam::{Quat, Vec3};
use sinew_benches::bake_scene;
use sinew_runtime::{BodyPose, BodyShape, Constraint, ConstraintKind, Pack, RigidBody};
use sinew_tools::Result;
use sinew_tools::profile::{FRAME_SECONDS, Falls, ProfileOptions, Scene, percentile, with_scene};
use sinew_tools::source::rigid::Shape;

fn vector(vector: impl Into<[f32; 3]>) -> box3d::Vec3 {
    let [x, y, z] = vector.into();
    box3d::Vec3::new(x, y, z)
}

fn rotation(rotation: Quat) -> box3d::Quat {
    box3d::Quat::new(vector(rotation.xyz()), rotation.w)
}

fn add_body<'w>(world: &'w box3d::World, body: &RigidBody, pose: &BodyPose) -> Body<'w> {
    let BodyShape::Capsule { half_length, radius } = body.shape else {
        panic!("{} isn't a capsule", body.name)
    };
    let mut def = BodyDef::dynamic_at(vector(pose.position));
    def.rotation = rotation(Quat::from_array(pose.rotation));
    (def.linear_velocity, def.angular_velocity) = (vector(pose.velocity), vector(pose.spin));
    let volume = Shape::Capsule { half_length: half_length.into(), radius: radius.into() }.volume() as f32;
    let (added, half) = (world.create_body(def), Vec3::X * half_length);
    let shape = ShapeDef { density: body.mass / volume, friction: body.friction, ..ShapeDef::default() };
    // Dropping a shape or a joint would remove it.
    std::mem::forget(added.create_capsule(vector(-half), vector(half), radius, shape));
    added
}

/// Gives the anchor in each body. Box3D's joints turn about Z.
fn add_joint<'w>(
    world: &'w box3d::World,
    it: &Constraint,
    bodies: &[Body<'w>],
    poses: &[BodyPose],
) -> [Vec3; 2] {
    let ([first, second], turn) = (it.bodies, |body: usize| Quat::from_array(poses[body].rotation));
    let apart: Vec3 = Vec3::from(poses[second].position) - Vec3::from(poses[first].position);
    let anchors: [Vec3; 2] =
        [turn(first).inverse() * (apart + turn(second) * Vec3::from(it.anchor)), it.anchor.into()];
    let ([twist, about_y, about_z], middle) = (it.limits, |[low, high]: [f32; 2]| low.midpoint(high));
    let leans: [Quat; 2] =
        [Quat::from_scaled_axis(Vec3::new(0.0, middle(about_y), middle(about_z))), Quat::IDENTITY];
    let [frame_a, frame_b] = [0, 1].map(|side| {
        let frame: Quat =
            Quat::from_array(it.frames[side]) * leans[side] * Quat::from_rotation_arc(Vec3::Z, Vec3::X);
        Transform::new(vector(anchors[side]), rotation(frame.normalize()))
    });
    if it.kind == ConstraintKind::Pin {
        let mut def = RevoluteJointDef::new(&bodies[first], &bodies[second]);
        (def.base.local_frame_a, def.base.local_frame_b) = (frame_a, frame_b);
        (def.enable_limit, [def.lower_angle, def.upper_angle]) = (true, twist);
        (def.enable_motor, def.max_motor_torque) = (true, it.friction);
        std::mem::forget(world.create_revolute_joint(def));
    } else {
        let mut def = SphericalJointDef::new(&bodies[first], &bodies[second]);
        (def.base.local_frame_a, def.base.local_frame_b) = (frame_a, frame_b);
        (def.enable_cone_limit, def.cone_angle) =
            (true, 0.25 * (about_y[1] - about_y[0] + about_z[1] - about_z[0]));
        (def.enable_twist_limit, [def.lower_twist_angle, def.upper_twist_angle]) = (true, twist);
        (def.enable_motor, def.max_motor_torque) = (true, it.friction);
        std::mem::forget(world.create_spherical_joint(def));
    }
    anchors
}

struct Ragdoll<'w> {
    bodies: Vec<Body<'w>>,
    anchors: Vec<[Vec3; 2]>,
    peak_gap: f64,
}

impl<'w> Ragdoll<'w> {
    fn new(world: &'w box3d::World, pack: &Pack, poses: &[BodyPose]) -> Self {
        let bodies: Vec<Body> =
            pack.bodies().zip(poses).map(|(body, pose)| add_body(world, &body, pose)).collect();
        for (own, body) in pack.bodies().enumerate() {
            for other in (0..own)
                .filter(|&other| !body.meets(other) && pack.constraints().all(|it| it.bodies != [other, own]))
            {
                std::mem::forget(
                    world.create_filter_joint(FilterJointDef::new(&bodies[other], &bodies[own])),
                );
            }
        }
        Self {
            anchors: pack.constraints().map(|it| add_joint(world, &it, &bodies, poses)).collect(),
            bodies,
            peak_gap: 0.0,
        }
    }

    fn look(&mut self, pack: &Pack) {
        for (constraint, anchors) in pack.constraints().zip(&self.anchors) {
            let [first, second] = [0, 1].map(|side| {
                let Transform { p, q } = self.bodies[constraint.bodies[side]].transform();
                Vec3::new(p.x, p.y, p.z) + Quat::from_xyzw(q.v.x, q.v.y, q.v.z, q.s) * anchors[side]
            });
            self.peak_gap = self.peak_gap.max(first.distance(second).into());
        }
    }
}

fn race(pack: &Pack, scene: &mut Scene) -> Result<()> {
    (0..2).try_for_each(|_| scene.frame())?;
    let (before, world) = (box3d::byte_count(), box3d::World::new(vector([0.0, -9.81, 0.0])));
    world.set_sleeping_enabled(false);
    let ground = world.create_body(BodyDef::static_at(vector([60.0, -1.0, 60.0])));
    let _floor =
        ground.create_box(vector([100.0, 1.0, 100.0]), ShapeDef { friction: 0.6, ..ShapeDef::default() });
    let poses =
        |id| Vec::from_iter((0..pack.bodies().len()).filter_map(|body| scene.world.body(id, body).ok()?));
    let mut ragdolls: Vec<Ragdoll> =
        scene.characters.iter().map(|&id| Ragdoll::new(&world, pack, &poses(id))).collect();
    let mut seconds = [0.0; 2];
    for _ in 0..Falls::FRAMES / 10 {
        seconds[0] += (0..10).map(|_| scene.timed_frame()).sum::<Result<f64>>()?;
        for _ in 0..10 {
            let start = Instant::now();
            world.step(FRAME_SECONDS as f32, 4);
            seconds[1] += start.elapsed().as_secs_f64();
            ragdolls.iter_mut().for_each(|ragdoll| ragdoll.look(pack));
        }
    }
    let [ours, theirs] = seconds.map(|it| it * 1e6 / (Falls::FRAMES as usize * ragdolls.len()) as f64);
    let mut gaps: Vec<f64> = ragdolls.iter().map(|it| 1e3 * it.peak_gap).collect();
    gaps.sort_by(f64::total_cmp);
    let (bytes, [median, worst]) = (
        (box3d::byte_count() - before) as usize / ragdolls.len(),
        [0.5, 1.0].map(|it| percentile(&gaps, it)),
    );
    println!(
        "  {ours:.1} µs against {theirs:.1}: {:.3}. Box3D has {bytes} bytes each, and peak gaps of {median:.0} and {worst:.0} mm",
        ours / theirs
    );
    Ok(())
}

fn main() -> Result<()> {
    let bytes = bake_scene(include_str!("../scenes/ragdoll.toml"))?;
    let (pack, mut options) = (Pack::open(&bytes).expect("a pack"), ProfileOptions::default());
    for (characters, pile) in [(256, 1), (160, 10)] {
        (options.characters, options.pile) = (characters, pile);
        println!("{characters} in piles of {pile}:");
        (0..3).try_for_each(|_| with_scene(&pack, &options, |scene| race(&pack, scene)))?;
    }
    Ok(())
}
