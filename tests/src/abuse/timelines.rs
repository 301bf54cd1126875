//! The scenes of `sinew simulate` and the scripts of `sinew play`.

use std::sync::LazyLock;

use sinew_runtime::Pack;
use sinew_tools::cli::{try_scene, try_script};
use sinew_tools::rig::{self, RigOptions};

use crate::fixture::baked;

const MOST_FRAMES: usize = 8;
/// Each character of a scene is a table, and takes its time.
const MOST_TABLES: usize = 24;

/// With a little of all that a scene or a script can name.
static PACK: LazyLock<Pack> = LazyLock::new(|| {
    let text = "sources = ['builtin:humanoid']
        meshes = false
        skeleton.strip = ['LeftHand/**', 'RightHand/**']
        masks.top.subtrees = ['Spine1']
        clips.walk = { loop = true, velocity = 'feet', events = [{ name = 'arrive', times = [0, 0.5] }] }
        clips.wave.sections = [{ name = 'raise' }, { name = 'hold', time = 0.4, next = 'hold' }]
        bodies.crate = { shape = 'box', size = [0.4, 0.4, 0.4], position = [0, 0.2, 1] }
        soft_bodies.jelly = { shape = 'box', size = [0.3, 0.3, 0.3], position = [1, 0.2, 0], tetrahedra = 40, youngs_modulus = 2e4 }
        fluids.water = { tank = { min = [-1, 0, 0], max = [-0.4, 0.6, 0.4] }, fill = { min = [-1, 0, 0], max = [-0.6, 0.2, 0.4] }, cell_size = 0.2 }
        [ragdoll]
        [graph]
        slot = 'action'
        base = 'movement'
        parameters = { speed = 'float', count = 'int', greet = 'trigger' }
        [graph.nodes.movement]
        states = { walking = { clip = 'walk', speed = 'speed' }, waving = 'wave' }
        transitions = [{ from = 'walking', to = 'waving', when = 'greet' }]";
    let character = rig::parse(text, &RigOptions::default()).unwrap().character;
    Pack::open(Box::leak(Box::new(baked(&character)))).unwrap()
});

/// Reads the keys of a `[scene]`, and simulates its first frames.
pub fn scene(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    text.matches('{').count() + text.matches("[[").count() <= MOST_TABLES
        && try_scene(&PACK, &text, MOST_FRAMES).is_ok()
}

/// Reads a script, and plays its first frames.
pub fn script(bytes: &[u8]) -> bool {
    try_script(&PACK, &String::from_utf8_lossy(bytes), MOST_FRAMES).is_ok()
}

pub(super) fn scenes() -> Vec<Vec<u8>> {
    let obstacles = "seconds = 1
        rate = 30
        ground = false
        obstacles = [
            { shape = 'plane', position = [0, 0, 0], normal = [0, 1, 0.1], grip = 0.5 },
            { shape = 'triangle', corners = [[0, 0.1, 0], [2, 0.1, 0], [0, 0.3, 2]], velocity = [1, 0, 0] },
            { shape = 'sphere', radius = 0.3, position = [0.1, 0.5, 0] },
            { shape = 'capsule', radius = 0.1, ends = [[-1, 0, 0], [1, 0, 0]] },
            { shape = 'box', size = [1, 0.2, 1], position = [0, 0, 1], rotation = [10, 0, 5] },
        ]";
    let characters = "ground = 'bumps'
        characters = [
            { position = [0, 1, 0], rotation = [0, 90, 0], push = { body = 'crate', impulse = [5, 0, 0] } },
            { clip = 'walk', ragdoll = 'powered', hold = 0.5, strength.Head = 0.2, push = { point = [0, 1, 0], impulse = [0, 0, 40] } },
        ]";
    [obstacles, characters, "ground = 'stairs'\nrate = 8"].map(Vec::from).into()
}

pub(super) fn scripts() -> Vec<Vec<u8>> {
    let slots = "duration = 2
        rate = 10
        steps = [
            { time = 0, set = { speed = 2, count = 3 }, over = 0.3, warp = { range = 'arrive', position = [1, 0, 2], facing = [1, 0, 0] } },
            { time = 0.1, play = { slot = 'action', clip = 'wave', fade_in = 0.1, start = 0.2, rate = 1.5, ending = 'hold', mask = 'top' } },
            { time = 0.2, jump = { slot = 'action', section = 'hold' }, time_scale = 0.5, set.greet = true },
            { time = 0.4, stop = { slot = 'action', fade_out = 0.1 }, state.movement = 'walking', inertialize = 0.2 },
        ]";
    let ragdoll = "rate = 20
        steps = [
            { time = 0, ragdoll = 'limp', push = { point = [0, 1, 0], impulse = [30, 0, 0] } },
            { time = 0.2, get_up = { slot = 'action', face_down = 'wave', face_up = 'walk', fade = 0.1 } },
        ]";
    [slots, ragdoll].map(Vec::from).into()
}
