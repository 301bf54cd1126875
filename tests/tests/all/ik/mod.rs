//! Inverse kinematics. Every pose is judged in `f64`, from its local transforms alone.

mod aim;
mod feet;
mod iterative;
mod knees;
mod limits;
mod rig_file;
mod steps;
mod two_bone;
mod world;

use glam::{DAffine3, DQuat, DVec3};
use sinew_runtime::{Backend, IkCharacter, IkKernels, IkResult, IkTarget, LocalPose, Pack, PackBuffer, Row};
use sinew_tests::fixture::{baked, random_rotation, random_vector};
use sinew_tests::reference::Pose;
use sinew_tools::profile::Random;
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::ik::{IkMethod, Solver};
use sinew_tools::source::{Character, Joint, Skeleton, Transform};

const ITERATIVE: [IkMethod; 3] = [IkMethod::Ccd, IkMethod::Fabrik, IkMethod::Jacobian];

/// Joint 0 is the chain's parent, joint 1 its first, and each bone leads to one more.
fn chain(bones: &[DVec3]) -> Character {
    let joint = |(index, &translation): (usize, &DVec3)| {
        Joint::new(
            format!("joint{index}"),
            index.checked_sub(1),
            Transform { translation, ..Transform::IDENTITY },
        )
    };
    Character::new(Skeleton::new([DVec3::ZERO; 2].iter().chain(bones).enumerate().map(joint).collect()))
}

/// Bones of 0.1 to 0.5 in any pose, some mirrored or scaled, under a parent that is turned, mirrored
/// and unevenly scaled.
fn random_chain(random: &mut Random, bones: usize) -> Character {
    let bone = |_| direction(random) * random.between(0.1, 0.5);
    let mut character: Character = chain(&(0..bones).map(bone).collect::<Vec<DVec3>>());
    for joint in &mut character.skeleton.joints {
        joint.rest.rotation = random_rotation(random, 3.1);
        if random.between(0.0, 1.0) < 0.3 {
            joint.rest.scale = random_vector(random, 1.0).signum() * random.between(0.8, 1.25);
        }
    }
    let parent: &mut Transform = &mut character.skeleton.joints[0].rest;
    parent.translation = random_vector(random, 1.0);
    parent.scale = (DVec3::ONE + random_vector(random, 0.3)) * random_vector(random, 1.0).signum();
    character
}

fn direction(random: &mut Random) -> DVec3 {
    random_vector(random, 1.0).normalize_or(DVec3::X)
}

/// From joint 1 to the last.
fn whole_chain(character: &Character, method: IkMethod) -> Solver {
    Solver::new("chain", method, &(1..character.skeleton.joints.len()).collect::<Vec<usize>>())
}

fn at(position: DVec3) -> IkTarget {
    IkTarget::model(position.as_vec3())
}

/// The built-in humanoid, with `text` added to its rig file.
fn humanoid(text: &str) -> sinew_tools::Result<Character> {
    let rig = rig::parse(&format!("sources = [\"builtin:humanoid\"]\n{text}"), &RigOptions::default())?;
    Ok(rig.character)
}

/// A baked character whose first solver is tried on its rest pose.
struct Rigged {
    character: Character,
    bytes: PackBuffer,
}

struct Solved {
    local: LocalPose,
    joints: Vec<Transform>,
    model: Vec<DAffine3>,
    results: Vec<IkResult>,
}

impl Rigged {
    fn new(mut character: Character, solver: Solver) -> Self {
        character.ik.solvers.push(solver);
        Self { bytes: baked(&character), character }
    }

    /// One pose for each run of targets, all in one call.
    fn solve_on(&self, backend: Backend, targets: &[IkTarget]) -> Vec<Solved> {
        let pack = Pack::open(&self.bytes).unwrap();
        let (kernels, stride) = (IkKernels::with_backend(&pack, backend), pack.ik().effectors().len());
        let mut poses: Vec<LocalPose> = vec![LocalPose::new(pack.skeleton()); targets.len() / stride];
        let mut characters: Vec<IkCharacter> = poses.iter_mut().map(IkCharacter::new).collect();
        let mut results: Vec<IkResult> = vec![IkResult::default(); targets.len()];
        // Scratch may hold anything.
        let mut scratch: Vec<Row> = vec![Row([f32::NAN; 8]); kernels.scratch_rows()];
        kernels.solve(0, &mut characters, targets, &mut results, &mut scratch).unwrap();
        let solved = |(local, results): (LocalPose, &[IkResult])| {
            let joints: Vec<Transform> = Pose::read(pack.skeleton(), &local).joints;
            Solved {
                model: self.character.skeleton.local_to_model(&joints),
                local,
                joints,
                results: results.to_vec(),
            }
        };
        poses.into_iter().zip(results.chunks(stride)).map(solved).collect()
    }

    fn solve(&self, target: IkTarget) -> Solved {
        self.solve_on(Backend::detect(), &[target]).remove(0)
    }

    /// Each target with its pose, on every back end.
    fn solve_everywhere(&self, targets: &[DVec3]) -> Vec<(DVec3, Solved)> {
        let asked: Vec<IkTarget> = targets.iter().copied().map(at).collect();
        Backend::available()
            .flat_map(|backend| targets.iter().copied().zip(self.solve_on(backend, &asked)))
            .collect()
    }

    fn rest(&self) -> Solved {
        self.solve_on(Backend::detect(), &vec![IkTarget::OFF; self.character.ik.solvers[0].effectors.len()])
            .remove(0)
    }

    /// The model pose after `turn` has been applied to each joint that the solver moves.
    fn posed(&self, mut turn: impl FnMut(usize) -> DQuat) -> Vec<DAffine3> {
        let mut joints: Vec<Transform> = self.character.skeleton.rest_pose().joints;
        for &joint in &self.character.ik.solvers[0].joints {
            joints[joint].rotation = turn(joint) * joints[joint].rotation;
        }
        self.character.skeleton.local_to_model(&joints)
    }

    fn reachable(&self, random: &mut Random) -> DVec3 {
        self.posed(|_| random_rotation(random, 3.1)).last().unwrap().translation
    }
}

impl Solved {
    fn result(&self) -> IkResult {
        self.results[0]
    }

    fn place(&self, joint: usize) -> DVec3 {
        self.model[joint].translation
    }

    fn end(&self) -> DVec3 {
        self.place(self.model.len() - 1)
    }

    /// The result tells the truth, rotations have unit length, and no bone has changed its length.
    #[track_caller]
    fn assert_honest(&self, rest: &Self, target: DVec3) {
        let (result, distance) = (self.result(), self.end().distance(target));
        let noise: f64 = 2e-5 * (1.0 + target.length());
        assert!(
            (f64::from(result.distance) - distance).abs() < noise,
            "{result:?}, but it is {distance} away"
        );
        assert_eq!(result.arrived(), result.distance <= 0.001, "{result:?}");
        for (joint, rest) in self.joints.iter().zip(&rest.joints) {
            assert!((joint.rotation.length() - 1.0).abs() < 1e-5, "{joint:?}");
            assert_eq!((joint.translation, joint.scale), (rest.translation, rest.scale));
        }
    }

    /// The furthest that any joint has moved or turned.
    fn change_from(&self, other: &Self) -> f64 {
        let numbers = |pose: &Self| pose.model.iter().flat_map(DAffine3::to_cols_array).collect::<Vec<f64>>();
        numbers(self).iter().zip(numbers(other)).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
    }
}

/// The largest change of the pose between neighbours on a path of targets.
fn largest_step(rigged: &Rigged, path: impl Iterator<Item = IkTarget>) -> f64 {
    let poses: Vec<Solved> = rigged.solve_on(Backend::detect(), &path.collect::<Vec<IkTarget>>());
    poses.windows(2).map(|pair| pair[0].change_from(&pair[1])).max_by(f64::total_cmp).unwrap()
}
