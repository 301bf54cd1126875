//! Rig files whose fluids can't work.

use super::*;

#[test]
fn each_mistake_is_named_with_its_line() {
    let cases = [
        ("pbf", "cell_size = 0.001", "1,024 on a side"),
        ("pbf", "cell_size = -1", "above 0"),
        ("pbf", "max_particles = 5", "which it starts with"),
        ("pbf", "viscosity = 1000", "raise `rate`"),
        ("pbf", "buoyancy = 1", "the method \"pbf\" has no `buoyancy`"),
        ("pbf", "start = -1", "seconds, or false"),
        ("pbf", "mesh = true", "there is no mesh"),
        ("apic", "friction = 2", "from 0 to 1"),
        ("apic", "rate = 1", "from 15 to 1,000"),
        ("apic", "emitters = [{ speed = 0 }]", "a speed above 0"),
        ("apic", "emitters = [{ joint = 'hand' }]", "hand"),
        ("smoke", "velocity = [1, 0, 0]", "has no `velocity`"),
        ("smoke", "color = [255, 0, 0]", "from 0 to 1"),
        ("mpm", "youngs_modulus = 1e9", "at most"),
        ("mpm", "diffusivity = 5", "at most"),
        ("mpm", "poissons_ratio = 0.5", "0.45"),
    ];
    for (method, key, cause) in cases {
        let message: String = try_bake(&tank(method, [1.0; 3], [0.5; 3], key)).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains("line 5"), "{key}: {message}");
    }
    let texts = [
        ("[fluids.it]", "needs a `fill`"),
        ("[fluids.it]\nmethod = 'sph'", "pbf"),
        (&tank("pbf", [1.0, -1.0, 1.0], [0.5; 3], ""), "above its `min`"),
        (&tank("pbf", [1.0; 3], [0.5, 0.01, 0.5], "cell_size = 0.1"), "fills nothing"),
        (&tank("pbf", [1.0; 3], [1.0; 3], "cell_size = 0.01"), "2,000,000 is the most"),
    ];
    for (text, cause) in texts {
        let message: String = try_bake(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}
