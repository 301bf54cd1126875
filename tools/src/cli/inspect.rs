//! `sinew inspect`.

mod matching;

use std::path::PathBuf;

use serde_json::{Value, json};
use sinew_formats::{
    Clip, ClipKind, Contact, Event, EventRange, Mesh, Pack, RootTransform, Simulation, Skeleton,
};

use super::diagram::{self, Language};
use super::open;
use super::output::{self, Table, json_f32, printable};
use crate::Result;

/// List what a pack holds
#[derive(clap::Args)]
#[command(after_help = "Example:\n  sinew inspect hero.sinew --json")]
pub(super) struct Args {
    /// The pack
    pack: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the graph as a diagram
    #[arg(long, value_enum, value_name = "LANGUAGE", num_args = 0..=1, default_missing_value = "mermaid")]
    #[arg(conflicts_with = "json")]
    graph: Option<Language>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let mapped = open::pack(&args.pack)?;
    let pack: &Pack = mapped.pack();
    if let Some(language) = args.graph {
        return output::print(diagram::draw(pack, language).map_err(|error| error.in_file(&args.pack))?);
    }
    if args.json { output::print_json(&to_json(pack)) } else { output::print(to_text(pack)) }
}

fn kind(clip: Clip) -> &'static str {
    match clip.kind() {
        ClipKind::Additive => "additive",
        ClipKind::MeshAdditive => "mesh_additive",
        _ => "pose",
    }
}

fn to_json(pack: &Pack) -> Value {
    let skeleton: &Skeleton = pack.skeleton();
    let joints = skeleton.joints().map(|joint| json!({ "name": joint.name, "parent": joint.parent }));
    let sections = pack
        .sections()
        .iter()
        .map(|entry| json!({ "tag": entry.tag.to_string(), "version": entry.version, "bytes": entry.size }));
    json!({
        "bytes": pack.bytes().len(),
        "hash": format!("{:016x}", pack.hash()),
        "clips": Value::from_iter(pack.clips().map(|clip| clip_to_json(pack, clip))),
        "joints": Value::from_iter(joints),
        "curves": named(skeleton.curves().map(|curve| curve.name)),
        "meshes": Value::from_iter(pack.meshes().map(mesh_to_json)),
        "masks": named(pack.masks().map(|mask| mask.name())),
        "sockets": Value::from_iter(pack.sockets().map(|it| json!({ "name": it.name, "joint": it.joint }))),
        "streamed": pack.is_streamed(),
        "resident_bytes": resident_bytes(pack),
        "graph": pack.graph().map(diagram::to_json),
        "matching": matching::to_json(pack),
        "solvers": named(pack.ik().solvers().map(|solver| solver.name)),
        "colliders": named(pack.colliders().map(|collider| collider.name)),
        "bodies": named(pack.bodies().map(|body| body.name)),
        "constraints": named(pack.constraints().map(|constraint| constraint.name)),
        "simulations": Value::from_iter(pack.simulations().map(simulation_to_json)),
        "particles": named(pack.particle_system_names()),
        "fluids": Vec::from_iter(pack.fluid_names().zip(pack.fluid_tables().fluids).map(|(name, it)| {
            json!({ "name": name, "method": it.method().name(), "cells": it.cells, "cell_size": json_f32(it.cell_size), "max_particles": it.max_particles })
        })),
        "flock": pack.has_flock(),
        "live_retarget": pack.retargets(),
        "sections": Value::from_iter(sections),
    })
}

fn simulation_to_json(it: Simulation) -> Value {
    json!({ "name": it.name(), "kind": it.kind().name(), "rate": it.rate(), "tetrahedra": it.tetrahedra().len() })
}

fn describe_simulation(simulation: Simulation) -> String {
    let Some(lattice) = simulation.lattice() else { return printable(simulation.name()) };
    let (name, count, material) =
        (printable(simulation.name()), simulation.tetrahedra().len(), lattice.record.material);
    let (mass, modulus, hertz) =
        (lattice.record.volume * material.density, material.youngs_modulus, lattice.record.frequency);
    format!(
        "{name} ({count} tetrahedra, {mass:.1} kg, {modulus:.2e} Pa, {hertz:.1} Hz, {} steps a second)",
        simulation.rate()
    )
}

fn resident_bytes(pack: &Pack) -> usize {
    pack.resident_bytes().map(|bytes| bytes.len()).sum()
}

fn named<'a>(names: impl Iterator<Item = &'a str>) -> Value {
    names.map(|name| json!({ "name": name })).collect()
}

fn mesh_to_json(mesh: Mesh) -> Value {
    json!({
        "name": mesh.name(),
        "vertices": mesh.vertex_count(),
        "triangles": mesh.triangle_count(),
        "primitives": mesh.primitives().len(),
        "joints": mesh.skin().len(),
        "influences": mesh.influences_per_vertex(),
        "skinning": if mesh.skinning() == Default::default() { "linear" } else { "dual_quaternion" },
        "shares_binds": mesh.shares_binds(),
        "morphs": mesh.morphs().len(),
        "cache_frames": mesh.cache_frames(),
    })
}

fn mesh_text(mesh: Mesh) -> String {
    let counts = [
        (mesh.triangle_count(), "triangle"),
        (mesh.influences_per_vertex(), "influence"),
        (mesh.morphs().len(), "morph target"),
        (mesh.cache_frames(), "cached frame"),
    ];
    let counts = counts
        .iter()
        .filter(|it| it.0 > 0)
        .map(|&(count, what)| format!(", {}", output::counted(count, what)));
    format!("{}: {} vertices{}", printable(mesh.name()), mesh.vertex_count(), counts.collect::<String>())
}

fn clip_to_json(pack: &Pack, clip: Clip) -> Value {
    let motion = clip.motion();
    let event = |event: &Event| json!({ "name": pack.event_name(event.name), "time": event.time });
    let contact = |contact: &Contact| {
        let foot = pack.skeleton().joints().nth(contact.joint as usize).map(|joint| joint.name);
        json!({ "foot": foot, "start": contact.start, "end": contact.end })
    };
    let RootTransform { translation, yaw } = motion.root_transform(clip.duration());
    let root = json!({ "translation": translation, "yaw_degrees": yaw.to_degrees() });
    json!({
        "name": clip.name(),
        "duration": clip.duration(),
        "source_start": clip.source_start(),
        "frames": clip.frame_count(),
        "kind": kind(clip),
        "loop": clip.is_looping(),
        "bytes": clip.bytes(),
        "tolerance": json_f32(clip.record().tolerance),
        "max_error": json_f32(clip.max_error()),
        "max_error_between_keys": json_f32(clip.record().max_error_between_keys),
        "root_motion": motion.has_root_motion().then_some(root),
        "velocity": motion.travel_velocity().map(json_f32),
        "events": Value::from_iter(motion.events().iter().map(event)),
        "markers": Value::from_iter(motion.markers().iter().map(event)),
        "ranges": Value::from_iter(motion.ranges().iter().map(|it| json!({ "name": pack.event_name(it.name), "start": it.start, "end": it.end }))),
        "sections": Value::from_iter(motion.sections().map(|it| json!({ "name": it.name, "start": it.start, "next": it.next }))),
        "contacts": Value::from_iter(motion.contacts().iter().map(contact)),
    })
}

fn to_text(pack: &Pack) -> String {
    let skeleton: &Skeleton = pack.skeleton();
    let parts = [
        format!("{} bytes, hash {:016x}", pack.bytes().len(), pack.hash()),
        list("joints", indented_joints(skeleton)),
        list("curves", skeleton.curves().map(|curve| printable(curve.name)).collect()),
        list("meshes", pack.meshes().map(mesh_text).collect()),
        list("masks", pack.masks().map(|mask| printable(mask.name())).collect()),
        list("parameters", pack.graph().map_or(Vec::new(), diagram::parameter_lines)),
        list("slots", pack.graph().iter().flat_map(|graph| graph.slot_names()).map(printable).collect()),
        list("inputs", pack.graph().iter().flat_map(|graph| graph.input_names()).map(printable).collect()),
        list("sockets", pack.sockets().map(|socket| printable(socket.name)).collect()),
        list("solvers", pack.ik().solvers().map(|solver| printable(solver.name)).collect()),
        list("colliders", pack.colliders().map(|collider| printable(collider.name)).collect()),
        list(
            "bodies",
            pack.bodies().map(|it| format!("{} ({:.1} kg)", printable(it.name), it.mass)).collect(),
        ),
        list(
            "constraints",
            pack.constraints().map(|it| format!("{} ({})", printable(it.name), it.kind.name())).collect(),
        ),
        list("simulations", pack.simulations().map(describe_simulation).collect()),
        list("particles", pack.particle_system_names().map(printable).collect()),
        list(
            "fluids",
            pack.fluid_names()
                .zip(pack.fluid_tables().fluids)
                .map(|(name, it)| {
                    let [x, y, z] = it.cells;
                    format!(
                        "{} ({}, {x} x {y} x {z} cells of {}, room for {} particles)",
                        printable(name),
                        it.method().name(),
                        it.cell_size,
                        it.max_particles
                    )
                })
                .collect(),
        ),
        if pack.is_streamed() {
            format!("streams its clips, with {} bytes resident", resident_bytes(pack))
        } else {
            String::new()
        },
        String::from(if pack.has_flock() { "walks in a flock" } else { "" }),
        String::from(if pack.retargets() { "plays another pack's clips, retargeted live" } else { "" }),
        matching::to_text(pack),
        clip_table(pack),
        list("motion", pack.clips().filter_map(|clip| motion_text(pack, clip)).collect()),
    ];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<String>>().join("\n\n")
}

fn list(title: &str, lines: Vec<String>) -> String {
    if lines.is_empty() {
        String::new()
    } else {
        format!("{title} ({})\n  {}", lines.len(), lines.join("\n  "))
    }
}

fn indented_joints(skeleton: &Skeleton) -> Vec<String> {
    const DEEPEST: usize = 40;
    let mut depths: Vec<usize> = Vec::new();
    let line = |joint: sinew_formats::Joint| {
        let depth: usize = joint.parent.map_or(0, |parent| DEEPEST.min(depths[parent] + 1));
        depths.push(depth);
        "  ".repeat(depth) + &printable(joint.name)
    };
    skeleton.joints().map(line).collect()
}

fn clip_table(pack: &Pack) -> String {
    let mut table = Table::new(&["clip", ">seconds", ">frames", ">bytes", ">max error", "kind"]);
    for clip in pack.clips() {
        let (seconds, error) = (format!("{:.3}", clip.duration()), format!("{:.2e}", clip.max_error()));
        let kind = format!("{}{}", kind(clip), if clip.is_looping() { ", loop" } else { "" });
        table.row(&[&clip.name(), &seconds, &clip.frame_count(), &clip.bytes(), &error, &kind]);
    }
    if pack.clips().len() == 0 { "no clips".into() } else { table.to_string() }
}

/// `None` for a clip that has only poses.
/// A long take has hundreds of footsteps. The JSON lists them all.
fn abridged(mut items: Vec<String>) -> Vec<String> {
    const MOST: usize = 16;
    if items.len() > MOST {
        let more: usize = items.split_off(MOST / 2).len();
        items.push(format!("and {more} more"));
    }
    items
}

fn motion_text(pack: &Pack, clip: Clip) -> Option<String> {
    let motion = clip.motion();
    let event =
        |event: &Event| format!("{} at {:.3}", pack.event_name(event.name).unwrap_or_default(), event.time);
    let foot = |contacts: &[Contact]| {
        let name = pack.skeleton().joints().nth(contacts[0].joint as usize).map_or("", |joint| joint.name);
        let spans = contacts.iter().map(|contact| format!("{:.3}-{:.3}", contact.start, contact.end));
        format!("{name} {}", abridged(spans.collect()).join(" "))
    };
    let ([x, y, z], yaw) =
        (motion.travel_velocity(), motion.root_transform(clip.duration()).yaw.to_degrees());
    let travel = || format!("({x:.3}, {y:.3}, {z:.3}) a second, turning {yaw:.1} degrees in all");
    let range = |it: &EventRange| {
        format!("{} {:.3}-{:.3}", pack.event_name(it.name).unwrap_or_default(), it.start, it.end)
    };
    let lines: [(&str, Vec<String>); 6] = [
        ("velocity", motion.has_root_motion().then(travel).into_iter().collect()),
        ("events", abridged(motion.events().iter().map(event).collect())),
        ("ranges", motion.ranges().iter().map(range).collect()),
        ("sections", motion.sections().map(|it| format!("{} at {:.3}", it.name, it.start)).collect()),
        ("markers", motion.markers().iter().map(event).collect()),
        ("contacts", motion.contacts().chunk_by(|a, b| a.joint == b.joint).map(foot).collect()),
    ];
    let lines = lines.iter().filter(|(_, items)| !items.is_empty());
    let text: String =
        lines.map(|(title, items)| format!("\n    {title:9}{}", printable(&items.join(", ")))).collect();
    (!text.is_empty()).then(|| printable(clip.name()) + &text)
}
