//! Recordings, reasons, edits of rig files, and textures.

mod edits;
mod looks;
mod recordings;
mod replays;
mod why;

use sinew_runtime::{Pack, PackBuffer};
use sinew_tools::{bake, rig};

const HERO: &str = "
sources = ['builtin:humanoid']
meshes = false
[clips]
idle = { loop = true }
walk = { loop = true, velocity = 'feet' }
wave = {}
[feet]
[graph]
base = 'body'
layers = [{ slot = 'action' }]
[graph.parameters]
speed = { type = 'float', range = [0, 2], smoothing = 0.2 }
greet = 'trigger'
tired = 'bool'
spare = 'trigger'
[graph.nodes.body]
states = { standing = 'idle', walking = 'walk', waving = 'wave' }
fade = 'inertialize'
transitions = [
    { from = 'standing', to = 'walking', when = 'speed > 0.5' },
    { from = 'walking', to = 'standing', when = 'speed < 0.2' },
    { from = 'standing', to = 'waving', when = 'greet && !tired' },
    { from = 'waving', to = 'standing', exit_time = 1 },
]
";
const FRAME: f64 = 1.0 / 60.0;

fn baked(text: &str) -> &'static Pack<'static> {
    let rig = rig::parse(text, &Default::default()).unwrap();
    let bytes: PackBuffer = bake::bake(&rig.character, &rig.options).unwrap().bytes;
    Box::leak(Box::new(Pack::open(Box::leak(Box::new(bytes))).unwrap()))
}
