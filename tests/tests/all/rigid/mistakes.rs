//! Bad settings get a message or are mended, and never explode.

use super::*;

const BALL: &str = "[bodies.ball]\nshape = 'sphere'\nradius = 0.1\n";

#[test]
fn each_mistake_is_named_with_its_line() {
    let link = |settings: &str| format!("{BALL}[constraints.link]\nbody = 'ball'\n{settings}");
    let ragdoll = |settings: &str| format!("{HUMAN}[ragdoll]\n{settings}");
    let cases: [(String, u32, &str); 19] = [
        (format!("{BALL}mass = 0"), 4, "animated = true"),
        (format!("{BALL}mass = 1\ndensity = 2"), 5, "not both"),
        (format!("{BALL}mass = 1e-9"), 1, "its mass must be"),
        (format!("{BALL}size = [1, 1, 1]"), 4, "a sphere has no `size`"),
        (format!("{BALL}animated = true\nvelocity = [1, 0, 0]"), 5, "an animated body has no `velocity`"),
        (format!("{BALL}restitution = 2"), 4, "from 0 to 1"),
        ("[bodies.flat]\nshape = 'box'\nsize = [1, 0, 1]".into(), 1, "sizes must be from 1 mm"),
        ("[bodies.it]\nshape = 'cube'".into(), 2, "\"sphere\" or \"capsule\" or \"box\""),
        (link("type = 'pin'\nanchor = [0, 1, 0]"), 4, "\"axis\" is missing"),
        (link("type = 'ball'"), 4, "\"anchor\" is missing"),
        (link("type = 'fixed'\nto = 'ball'"), 4, "to itself"),
        (link("type = 'fixed'\nto = 'bal'"), 7, "did you mean \"ball\""),
        (link("type = 'prismatic'\naxis = [1, 0, 0]\nrange = [1, -1]"), 8, "ends before it starts"),
        (link("type = 'ball'\nanchor = [0, 1, 0]\nswing = 170"), 4, "150 degrees"),
        (format!("{HUMAN}[bodies.Head]\nshape = 'sphere'\nradius = 1"), 3, "joint = \"Head\""),
        (ragdoll("mass = 0"), 4, "above 0"),
        (ragdoll("parts.Hips = false"), 3, "root"),
        (ragdoll("parts.Hips.swing = 10"), 4, "no constraint"),
        (ragdoll("parts.'*Eye'.mass = 1"), 4, "none of these joints has a part"),
    ];
    for (text, line, words) in cases {
        let error: String = try_bake(&text).map(drop).expect_err(&text).to_string();
        assert!(error.contains(words) && error.contains(&format!("line {line}")), "{text}\n{error}");
    }
}

#[test]
fn one_body_too_many_is_refused() {
    let text = |count: u32| {
        String::from_iter((0..count).map(|it| {
            format!(
                "bodies.b{it} = {{ shape = 'box', size = [1, 1, 1], position = [{}, {}, 0] }}\n",
                it % 20,
                f64::from(it / 20) + 0.5
            )
        }))
    };
    assert!(try_bake(&text(241)).map(drop).unwrap_err().to_string().contains("240 bodies"));
    trial(&baked(&text(240)), |it| {
        it.run(0.5);
        assert!(it.place("b239").distance(DVec3::new(19.0, 11.5, 0.0)) < 0.05, "{}", it.place("b239"));
    });
}

#[test]
fn a_limit_that_the_rest_pose_breaks_is_widened() {
    let baked: Baked = try_bake(&format!("{HUMAN}[ragdoll.parts.LeftLeg]\nrange = [30, 90]")).unwrap();
    assert!(
        baked
            .warnings
            .iter()
            .any(|it| it.to_string().contains("\"LeftLeg\": the rest pose is outside its limits"))
    );
    trial(&baked.bytes, |it| {
        let limits: [f32; 2] = it.pack().constraints().find(|it| it.name == "LeftLeg").unwrap().limits[0];
        assert_near((limits[1] - limits[0]).to_degrees().into(), 90.0, 0.01);
    });
}

#[test]
fn bodies_that_start_in_one_another_are_eased_apart() {
    for shape in [
        "shape = 'sphere', radius = 0.2",
        "shape = 'box', size = [0.4, 0.4, 0.4]",
        "shape = 'capsule', radius = 0.2, ends = [[0, 0, 0], [0.3, 0, 0]]",
    ] {
        let baked: Baked = try_bake(&format!(
            "physics.gravity = [0, 0, 0]\nbodies = {{ a = {{ {shape} }}, b = {{ {shape} }} }}"
        ))
        .unwrap();
        assert!(baked.warnings[0].to_string().contains("400 mm deep in \"a\""), "{}", baked.warnings[0]);
        trial(&baked.bytes, |it| {
            it.world.set_obstacles(&[]).unwrap();
            let speeds: Vec<f64> = it.watch(1.5, |it| wide(it.body("a").velocity).length());
            assert!(most(speeds.iter().copied()) < 0.15, "{shape}: {speeds:.3?}");
            assert!(
                (0.39..0.7).contains(&it.place("a").distance(it.place("b"))),
                "{shape}: {}",
                it.place("a")
            );
        });
    }
}

#[test]
fn ragdolls_that_start_in_one_another_or_in_the_ground_do_not_explode() {
    trial(&RAGDOLL, |it| {
        let ids =
            Vec::from_iter([it.id].into_iter().chain([0.0, 0.0, -0.9].map(|y| it.spawn_at(Vec3::Y * y))));
        ids.iter().for_each(|&id| it.world.set_ragdoll(id, RagdollMode::Limp).unwrap());
        let highest = |it: &mut Trial| most(ids.iter().map(|&id| it.joint_of(id, "Hips").translation.y));
        let heights: Vec<f64> = it.watch(8.0, highest);
        // The buried one lifts the others by its depth, and they coast on for half a metre at most.
        assert!(most(heights.iter().copied()) < 1.0 + 0.9 + 0.5, "{heights:.1?}");
        assert!(ids.iter().all(|&id| wide(it.world.ragdoll(id).unwrap().velocity).length() < 0.3));
    });
}

#[test]
fn calls_that_cannot_work_say_why() {
    let says = |result: Result<(), sinew_runtime::Error>, words: &str| {
        let error: String = result.unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    };
    trial(&RAGDOLL, |it| {
        says(it.world.set_ragdoll_hold(it.id, 0.5), "the ragdoll is off");
        says(it.world.push(it.id, Some(14), None, [0.0; 3]), "body");
        says(it.world.push(it.id, None, None, [f32::NAN; 3]), "isn't finite");
        it.set(RagdollMode::Limp);
        says(it.world.get_up(it.id, 0, 0.3), "hasn't started");
        let mirrored: CharacterId = it.spawn_at(Vec3::ZERO);
        it.world.set_transform(mirrored, Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0))).unwrap();
        says(it.world.set_ragdoll(mirrored, RagdollMode::Limp), "mirrors");
    });
    trial(&baked(BALL), |it| says(it.world.set_ragdoll(it.id, RagdollMode::Limp), "no [ragdoll]"));
    let pack = Pack::open(&RAGDOLL).unwrap();
    trial_in(&WorldDef::new(&[CrowdDef::new(&pack, 1)]), |it| {
        says(it.world.set_ragdoll(it.id, RagdollMode::Limp), "max_ragdolls at 0")
    });
}
