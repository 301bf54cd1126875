//! Saying why two skeletons can't be matched, with a map to fill in.

use sinew_source::Error;
use sinew_source::names::Name;

use crate::body::{Body, Part};
use crate::figure::Figure;

/// The most joints that are listed of a skeleton.
const LISTED: usize = 200;

pub(super) fn refusal(figures: [&Figure; 2], bodies: [&Body; 2], named: &[Option<usize>]) -> Error {
    let trouble = |(which, (figure, body)): (&str, (&Figure, &Body))| {
        let missing: Vec<String> = body.missing().into_iter().map(|(part, side)| part.words(side)).collect();
        if !missing.is_empty() {
            Some(format!("no joint of the {which} was found for: {}", missing.join(", ")))
        } else {
            (!body.is_humanoid(figure))
                .then(|| format!("the {which} isn't built or doesn't stand like a humanoid"))
        }
    };
    let troubles = ["source", "target"].into_iter().zip(figures.into_iter().zip(bodies)).filter_map(trouble);
    let [source, target] = figures;
    let quoted = |name: &str| serde_json::Value::from(name).to_string();
    let is_humanoid: bool = bodies[1].is_humanoid(target);
    let line = |joint: usize| {
        let role =
            bodies[1].part_of(joint).filter(|(part, _)| !matches!(part, Part::Finger(..) | Part::Palm));
        let guess: Option<usize> = role.and_then(|(part, side)| bodies[0].get(part, side)).or(named[joint]);
        let note: String = role.map(|(part, side)| format!("  # {}", part.words(side))).unwrap_or_default();
        let is_wanted: bool =
            if is_humanoid { role.is_some() } else { !Name::read(target.name(joint)).is_helper };
        let (to, from) = (quoted(target.name(joint)), quoted(guess.map_or("", |it| source.name(it))));
        is_wanted.then(|| format!("\n    map.{to} = {from}{note}"))
    };
    let lines: String = (0..named.len()).filter_map(line).take(LISTED).collect();
    let joints: Vec<String> = source.skeleton.joints.iter().take(LISTED).map(|it| quoted(&it.name)).collect();
    Error::new(format!("the skeletons can't be matched: {}", Vec::from_iter(troubles).join("; "))).with_help(
        format!(
            "give each of these joints of the target its source, or delete its line. The lines go in the rig \
        file's table, or in a file for --map:{lines}\n  the source has {}",
            joints.join(", ")
        ),
    )
}
