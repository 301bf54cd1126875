//! The `HIERARCHY` section.

use glam::DVec3;
use sinew_source::limits::{MAX_JOINTS, check_count};
use sinew_source::text::finite_number;
use sinew_source::{Result, Transform};

use super::words::Words;
use crate::scene::Node;

/// One column of the motion.
#[derive(Clone, Copy)]
pub(super) struct Channel {
    pub node: usize,
    pub kind: Kind,
    pub axis: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Position,
    Rotation,
    Scale,
}

/// The joints, parents first, and the channels in column order. Stops after the word `MOTION`.
pub(super) fn read(words: &mut Words) -> Result<(Vec<Node>, Vec<Channel>)> {
    words.expect("HIERARCHY")?;
    let (mut nodes, mut channels) = (Vec::<Node>::new(), Vec::<Channel>::new());
    let mut open: Option<usize> = None;
    loop {
        let word: Option<&str> = words.next_word();
        match (word.map(str::to_ascii_uppercase).as_deref(), open) {
            (Some("ROOT"), None) | (Some("JOINT"), _) => {
                check_count(nodes.len() + 1, MAX_JOINTS, "joints").map_err(|error| words.locate(error))?;
                nodes.push(Node { is_joint: true, ..Node::new(words.name(), open, Transform::IDENTITY) });
                words.expect("{")?;
                open = Some(nodes.len() - 1);
            }
            (Some("OFFSET"), Some(node)) => nodes[node].rest.translation = vector(words)?,
            (Some("CHANNELS"), Some(node)) => {
                for _ in 0..words.parse("the number of channels", |word| word.parse::<usize>().ok())? {
                    channels.push(words.parse("a channel such as Xrotation", |word| channel(word, node))?);
                }
            }
            (Some("END" | "ENDSITE"), Some(_)) => skip_end_site(words)?,
            (Some("}"), Some(node)) => open = nodes[node].parent,
            (Some("MOTION") | None, None) if !nodes.is_empty() => return Ok((nodes, channels)),
            (_, Some(node)) => {
                let wanted = format!("OFFSET, CHANNELS, JOINT, End Site or the }} of {:?}", nodes[node].name);
                return Err(words.unexpected(&wanted, word));
            }
            (_, None) => return Err(words.unexpected(if nodes.is_empty() { "ROOT" } else { "MOTION" }, word)),
        }
    }
}

fn vector(words: &mut Words) -> Result<DVec3> {
    let mut number = || words.parse("a number", finite_number);
    Ok(DVec3::new(number()?, number()?, number()?))
}

fn channel(word: &str, node: usize) -> Option<Channel> {
    let word: String = word.to_ascii_lowercase();
    let (axis, kind) = word.split_at_checked(1)?;
    let kind: Kind = match kind {
        "position" => Kind::Position,
        "rotation" => Kind::Rotation,
        "scale" => Kind::Scale,
        _ => return None,
    };
    Some(Channel { node, kind, axis: "xyz".find(axis)? })
}

/// An end site has no channels and carries nothing, so it isn't a joint.
fn skip_end_site(words: &mut Words) -> Result<()> {
    words.name();
    words.expect("{")?;
    if words.accept("OFFSET") {
        vector(words)?;
    }
    words.expect("}")
}
