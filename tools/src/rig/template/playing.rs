//! The part of a rig file that makes a character play: cycles, a graph, feet and colliders.

use std::fmt::Write;

use rayon::prelude::*;

use super::gaits::{self, Gait};
use super::stills;
use super::survey::{Body, Find, Survey};
use super::words::{clip_heading, list, quoted};
use crate::source::{Character, Clip};

/// What was found in the takes.
pub(super) struct Moves<'a> {
    /// Each with its name.
    clips: Vec<(&'static str, Find<'a>)>,
    gaits: Vec<Gait<'a>>,
    /// The phase of the jump at which it leaves the ground, if there is one.
    takeoff: Option<f64>,
}

impl<'a> Moves<'a> {
    /// `None` if there is neither an idle nor a gait. `is_own` tells the takes that came with the character.
    pub fn find(
        character: &'a Character,
        feet: &'a [usize],
        is_own: impl Fn(&Clip) -> bool + Sync,
    ) -> Option<Self> {
        let body = Body::new(&character.skeleton, feet)?;
        let surveys: Vec<Survey> =
            character.clips.par_iter().map(|take| body.survey(take, is_own(take))).collect();
        let gaits: Vec<Gait> = gaits::find(&body, &surveys);
        let standing = || {
            let Find { take, span, ref settings, .. } = gaits.first()?.find;
            let kept =
                settings.iter().copied().filter(|it| it.starts_with("loop") || it.starts_with("close_seam"));
            Some(Find {
                take,
                span,
                settings: kept.chain(["stand = true", "contacts = true"]).collect(),
                cost: 0.0,
            })
        };
        let idle: Find = stills::idle(&body, &surveys).or_else(standing)?;
        let (jump, takeoff) = stills::jump(&surveys).unzip();
        let clips = [("idle", idle)].into_iter().chain(jump.map(|jump| ("jump", jump)));
        Some(Self { clips: clips.collect(), gaits, takeoff })
    }

    fn all(&self) -> impl Iterator<Item = (&'static str, &Find<'a>)> {
        self.clips
            .iter()
            .map(|(name, find)| (*name, find))
            .chain(self.gaits.iter().map(|gait| (gait.name, &gait.find)))
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.all().map(|it| it.0).collect()
    }

    pub fn uses(&self, take: &Clip) -> bool {
        self.all().any(|(_, find)| find.take.name == take.name)
    }

    pub fn tables(&self) -> String {
        self.all().map(|(name, find)| table(name, find)).collect()
    }

    /// The idle alone, under another name.
    pub fn idle_table(&self, name: &str) -> String {
        table(name, &self.clips[0].1)
    }

    /// Unless something `locks_feet`, a dead blend would slide them.
    pub fn graph(&self, locks_feet: bool) -> String {
        let (mut parameters, mut states) = (String::new(), String::from("standing = \"idle\"\n"));
        let (mut transitions, mut tail) = (String::new(), String::new());
        let mut transition = |from: &[&str], to: &str, when: &str| {
            let from: String = if let [only] = from { quoted(only) } else { list(from.iter().copied()) };
            _ = writeln!(transitions, "    {{ from = {from}, to = \"{to}\", when = \"{when}\" }},");
        };
        let mut moves: Option<String> = None;
        if let Some(&Gait { velocity, passing, .. }) = self.gaits.first() {
            let slowest: f64 = velocity.length();
            let space: Space = self.space(slowest);
            transition(
                &["standing"],
                "moving",
                moves.insert(format!("{} > {:.2}", space.pace, 0.3 * slowest)),
            );
            transition(&["moving"], "standing", &format!("{} < {:.2}", space.pace, 0.2 * slowest));
            _ = writeln!(
                states,
                "moving = {{ play = \"gaits\", start = {passing:.2} }}  # with the feet side by side"
            );
            (parameters, tail) = (space.parameters, space.tables);
        }
        if let Some(takeoff) = self.takeoff {
            parameters += "jump = { type = \"trigger\", hold = 0.2 }\n";
            states += "jumping = \"jump\"\n";
            transition(&["standing"], "jumping", "jump");
            let in_air: &[&str] = &["jumping", "leaping"][..1 + usize::from(moves.is_some())];
            if let Some(moves) = moves {
                _ = writeln!(
                    states,
                    "leaping = {{ play = \"jump\", start = {takeoff:.2} }}  # with no wind-up"
                );
                transition(&["moving"], "leaping", "jump");
                transition(in_air, "moving", &format!("remaining < 0.3 && {moves}"));
            }
            transition(in_air, "standing", "remaining < 0.1");
        }
        format!(
            include_str!("playing.toml"),
            fade = if locks_feet { "dead" } else { "smooth" },
            parameters = parameters,
            states = states,
            transitions = transitions,
            tail = tail
        )
    }

    fn space(&self, slowest: f64) -> Space {
        let speed =
            |name: &str| self.gaits.iter().find(|gait| gait.name == name).map(|gait| gait.velocity.length());
        let forward = || self.gaits.iter().filter(|gait| gait.is_forward());
        let fastest: f64 = forward().map(|gait| gait.velocity.length()).fold(0.0, f64::max);
        let range = |name: &str, low: f64, high: f64| {
            format!("{name} = {{ type = \"float\", range = [{low:.2}, {high:.2}], smoothing = 0.6 }}\n")
        };
        // Without both sides, a plane has holes. The other directions stay clips that the graph can be given.
        let sideways: Option<f64> = speed("left").zip(speed("right")).map(|(left, right)| left.min(right));
        let mut tables = String::from(
            "\n# Each clip lies at its own velocity. Below the slowest, the steps slow down.\n[graph.nodes.gaits]\n",
        );
        let (parameters, pace) = if let Some(sideways) = sideways {
            _ = writeln!(
                tables,
                "space = {}\nby = [\"left\", \"speed\"]",
                list(self.gaits.iter().map(|gait| gait.name)).replacen(
                    '[',
                    "[{ play = \"idle\", at = [0, 0], sync = false }, ",
                    1
                )
            );
            (
                range("speed", speed("back").map_or(0.0, |it| -it), fastest)
                    + &range("left", -sideways, sideways),
                "length(left, speed)",
            )
        } else {
            let names: String = list(forward().map(|gait| gait.name));
            let node: String = if forward().count() > 1 {
                format!("space = {names}\nby = \"speed\"")
            } else {
                format!("play = {}", &names[1..names.len() - 1])
            };
            _ = writeln!(tables, "{node}\nspeed = \"clamp(speed / {slowest:.2}, 0.5, 1)\"");
            let usual: f64 = speed("walk").unwrap_or(slowest);
            _ = writeln!(
                tables,
                "\n# For crowds that steer themselves.\n[flock]\nspeed = {usual:.2}\nmax_speed = {:.2}",
                fastest.clamp(usual, 1.5 * usual)
            );
            (range("speed", 0.0, fastest), "speed")
        };
        Space { parameters, pace, tables }
    }
}

fn table(name: &str, find: &Find) -> String {
    let frames = find.span.map(|span| {
        let numbers = find.take.frame_numbers();
        let [first, last] = span.map(|time| {
            numbers.map_or((find.take.source_start + time) * 120.0, |it| it.frame_at(time)).round()
        });
        format!("{}frames = [{first}, {last}]", if numbers.is_some() { "" } else { "frame_rate = 120\n" })
    });
    let lines = [clip_heading(name), format!("take = {}", quoted(&find.take.name))].into_iter().chain(frames);
    format!("\n{}\n", Vec::from_iter(lines.chain(find.settings.iter().map(|&it| it.into()))).join("\n"))
}

/// The text for the gaits' blend space.
struct Space {
    parameters: String,
    /// An expression for how fast the character is asked to go.
    pace: &'static str,
    tables: String,
}
