//! What the clips of a matching node cover, and what they lack. It is behind `sinew inspect`.

use glam::{DVec2, DVec3, Vec3Swizzles};
use sinew_formats::records::matching::{Database, MatcherRecord, RunRecord};
use sinew_formats::{Clip, Pack};

/// Moments a second.
const RATE: f64 = 10.0;
/// Speeds are counted in bands of about this many leashes a second, which is half a metre a second for a person.
const BAND: f64 = 3.3;
/// In degrees a second: a turn, and a sharp one.
const TURNS: [f64; 2] = [30.0, 120.0];
/// Fewer seconds of something count as a lack of it.
const ENOUGH: f64 = 0.5;

/// One matching node. Mirror images count.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coverage {
    /// Its index in the graph.
    pub node: usize,
    /// The frames that it chooses from.
    pub rows: usize,
    /// Of its database.
    pub bytes: usize,
    /// The width of a band of speeds.
    pub band: f64,
    /// The seconds in each band, from standing up.
    pub speeds: Vec<f64>,
    /// The seconds of each kind of movement.
    pub movements: Vec<(&'static str, f64)>,
    /// How often it sets off from a stand.
    pub starts: usize,
    /// How often it comes to one.
    pub stops: usize,
}

/// The root's motion around one moment, in bands and in degrees a second.
#[derive(Clone, Copy)]
struct Moment {
    ahead: f64,
    left: f64,
    turn: f64,
}

impl Moment {
    fn speed(&self) -> f64 {
        self.ahead.hypot(self.left)
    }

    fn stands(&self) -> bool {
        self.speed() < 0.3
    }

    fn moves(&self) -> bool {
        self.speed() > 1.0
    }
}

type Movement = (&'static str, fn(&Moment) -> bool);

const MOVEMENTS: [Movement; 11] = [
    ("standing", |it| it.stands() && it.turn.abs() < TURNS[0]),
    ("going straight", |it| it.moves() && it.turn.abs() < TURNS[0] && it.ahead > it.left.abs()),
    ("turning left", |it| it.moves() && (TURNS[0]..TURNS[1]).contains(&it.turn)),
    ("turning right", |it| it.moves() && (TURNS[0]..TURNS[1]).contains(&-it.turn)),
    ("turning sharply left", |it| !it.stands() && it.turn >= TURNS[1]),
    ("turning sharply right", |it| !it.stands() && -it.turn >= TURNS[1]),
    ("turning left on the spot", |it| it.speed() < 0.5 && it.turn >= TURNS[0]),
    ("turning right on the spot", |it| it.speed() < 0.5 && -it.turn >= TURNS[0]),
    ("stepping left", |it| it.moves() && it.turn.abs() < TURNS[0] && it.left > it.ahead.abs()),
    ("stepping right", |it| it.moves() && it.turn.abs() < TURNS[0] && -it.left > it.ahead.abs()),
    ("going backward", |it| it.moves() && it.turn.abs() < TURNS[0] && -it.ahead > it.left.abs()),
];

impl Coverage {
    /// One for each matching node of the pack.
    pub fn of(pack: &Pack) -> Vec<Self> {
        let Some(tables) = pack.graph().map(|graph| graph.tables().matching) else { return Vec::new() };
        tables.matchers.iter().filter_map(|it| Some(Self::of_node(pack, it, &tables.database(it)?))).collect()
    }

    fn of_node(pack: &Pack, matcher: &MatcherRecord, database: &Database) -> Self {
        let band: f64 = rounded(BAND * f64::from(matcher.leash));
        let of_run = |run: &RunRecord| Some(moments(pack.clip(run.clip as usize)?, run, database, band));
        let mut runs: Vec<Vec<Moment>> = database.runs.iter().filter_map(of_run).collect();
        if database.record.is_mirrored != 0 {
            let image = |run: &Vec<Moment>| {
                run.iter().map(|it| Moment { left: -it.left, turn: -it.turn, ..*it }).collect()
            };
            runs.extend(runs.iter().map(image).collect::<Vec<Vec<Moment>>>());
        }
        let seconds = |holds: &dyn Fn(&Moment) -> bool| {
            runs.iter().flatten().filter(|it| holds(it)).count() as f64 / RATE
        };
        let bands: usize =
            runs.iter().flatten().map(|it| (it.speed() as usize).min(39) + 1).max().unwrap_or(0);
        let changes = |from_stand: bool| {
            let in_run = |run: &Vec<Moment>| {
                let clear =
                    Vec::from_iter(run.iter().filter(|it| it.stands() || it.moves()).map(Moment::stands));
                clear.windows(2).filter(|pair| *pair == [from_stand, !from_stand]).count()
            };
            runs.iter().map(in_run).sum()
        };
        Self {
            node: matcher.node.into(),
            rows: database.row_count(),
            bytes: database.bytes(),
            band,
            speeds: (0..bands).map(|band| seconds(&|it| (it.speed() as usize).min(39) == band)).collect(),
            movements: MOVEMENTS.iter().map(|(name, holds)| (*name, seconds(holds))).collect(),
            starts: changes(true),
            stops: changes(false),
        }
    }

    /// What a game may ask for and the clips don't show.
    pub fn lacks(&self) -> Vec<String> {
        let top: usize = self.speeds.iter().rposition(|&seconds| seconds >= ENOUGH).map_or(0, |it| it + 1);
        let speed = |band: usize| (band as f64 * self.band) as f32;
        let missing: Vec<usize> = (1..top).filter(|&band| self.speeds[band] < ENOUGH).collect();
        let gaps = missing
            .chunk_by(|band, next| band + 1 == *next)
            .map(|gap| format!("speeds from {} to {}", speed(gap[0]), speed(gap[0] + gap.len())));
        let movements = self.movements.iter().filter(|it| it.1 < ENOUGH).map(|it| it.0);
        let changes = [("starts", self.starts), ("stops", self.stops)]
            .into_iter()
            .filter(|it| it.1 == 0)
            .map(|it| it.0);
        gaps.chain([format!("speeds above {}", speed(top))])
            .chain(movements.chain(changes).map(String::from))
            .collect()
    }
}

/// To one significant digit.
fn rounded(value: f64) -> f64 {
    format!("{value:.0e}").parse().unwrap_or(value)
}

fn moments(clip: Clip, run: &RunRecord, database: &Database, band: f64) -> Vec<Moment> {
    const SPAN: f64 = 0.3;
    let forward = DVec2::from(database.record.forward.map(f64::from));
    let moment = |index: usize| {
        let from: f64 = run.start + index as f64 / RATE;
        let to: f64 = if run.loops != 0 { from + SPAN } else { (from + SPAN).min(run.end - 1e-9) };
        let step = clip.motion().root_delta(from, to);
        let velocity: DVec2 = DVec3::from(step.translation).xz() / ((to - from) * band);
        Moment {
            ahead: velocity.dot(forward),
            left: velocity.perp_dot(forward),
            turn: step.yaw.to_degrees() / (to - from),
        }
    };
    (0..(((run.end - run.start) * RATE) as usize).min(1 << 22)).map(moment).collect()
}
