// Spring bones and cloth in a world, and the same from the kernels.
#include "check.h"

enum { POINTS = 20, COLLIDERS = 17, COUNT = 9, LAST = COUNT - 1 };

int main(void) {
    SinewPack *pack = map("caped.sinew");
    uint32_t cape = find(pack, SINEW_NAME_SIMULATION, "cape");
    SinewSimulationInfo info;
    SinewCollider colliders[COLLIDERS];
    OK(sinew_simulation_info, pack, cape, &info, sizeof info);
    // The arm names no colliders, so those that fit the mesh follow the one of the rig file.
    FAILS(SHORT_BUFFER, "needs 17", sinew_pack_colliders, pack, colliders, 1);
    OK(sinew_pack_colliders, pack, colliders, COLLIDERS);
    SinewCollider back = colliders[0];
    CHECK(info.kind == SINEW_SIMULATION_CLOTH && info.point_count == POINTS && info.triangle_count == 24);
    CHECK(info.mesh == find(pack, SINEW_NAME_MESH, "cape") && info.vertices[0].share == 0 && info.vertices[4].share == 1);
    CHECK(find(pack, SINEW_NAME_COLLIDER, "back") == 0 && back.shape == SINEW_COLLIDER_SHAPE_CAPSULE && back.radius == 0.15f);
    FAILS(OUT_OF_RANGE, "simulation 2", sinew_simulation_info, pack, 2, &info, sizeof info);

    Scene scene;
    SinewDeformDef def;
    CHECK(sinew_deform_def_init(&def, sizeof def) == SINEW_OK);
    def.max_deformed = 1;
    prepare(&scene, pack, COUNT);
    scene.crowd.deform = &def;
    scene.crowd.output = SINEW_OUTPUT_MODEL;
    start(&scene);
    walk(&scene);
    SinewDynamics windy[COUNT], read;
    for (size_t i = 0; i < COUNT; i++) {
        CHECK(sinew_dynamics_init(&windy[i], sizeof *windy) == SINEW_OK);
        windy[i].wind[2] = -(float)i;
    }
    OK(sinew_world_set_dynamics, scene.world, scene.ids, COUNT, windy);
    OK(sinew_world_dynamics, scene.world, scene.ids[LAST], &read, sizeof read);
    CHECK(read.weight == 1 && read.wind[2] == -LAST);
    bool on = true;
    size_t offset, state_size, scratch_size;
    float points[COUNT][POINTS][3], own[POINTS][3], vertices[POINTS][6];
    OK(sinew_world_set_deformed, scene.world, &scene.ids[LAST], 1, &on);
    OK(sinew_world_mesh_offsets, scene.world, &scene.ids[LAST], 1, info.mesh, &offset);
    FAILS(INVALID, "wasn't simulated", sinew_world_simulated_points, scene.world, scene.ids, 1, cape, own[0], 3 * POINTS);

    OK(sinew_dynamics_sizes, pack, &state_size, &scratch_size);
    char *states = memset(aligned(COUNT * state_size), 0, COUNT * state_size);
    void *scratch = aligned(scratch_size);
    SinewPose *poses[COUNT];
    for (size_t i = 0; i < COUNT; i++) poses[i] = new_pose(pack);
    for (int frame = 1; frame <= 40; frame++) {
        step(&scene, 1.0 / 64);
        for (size_t i = 0; i < COUNT; i++) {
            OK(sinew_sample, pack, WALK, 0.01 * (double)i + frame / 64.0, SINEW_PLAYBACK_LOOP, poses[i]);
        }
        OK(sinew_dynamics_update, pack, 1.0 / 64, poses, COUNT, NULL, windy, NULL, states, COUNT * state_size, scratch, scratch_size);
    }
    FAILS(SHORT_BUFFER, "state", sinew_dynamics_update, pack, 0, poses, 2, NULL, NULL, NULL, states, state_size, scratch, scratch_size);

    SinewFrameStats stats;
    SinewMatrix3x4 model[JOINTS];
    OK(sinew_world_stats, scene.world, &stats, sizeof stats);
    CHECK(stats.dynamics_steps >= 4 * COUNT && stats.dynamics_resets == 0);
    OK(sinew_world_simulated_points, scene.world, scene.ids, COUNT, cape, points[0][0], 3 * POINTS);
    CHECK(points[LAST][POINTS - 1][2] < points[0][POINTS - 1][2] - 0.15f);
    OK(sinew_dynamics_points, pack, states + LAST * state_size, state_size, cape, own[0], 3 * POINTS);
    OK(sinew_local_to_model, pack, poses[LAST], model, JOINTS);
    OK(sinew_deform_cloth, pack, cape, &def, model, NULL, own[0], vertices, sizeof vertices, scratch, scratch_size);
    CHECK(near(own, points[LAST], sizeof own, 1e-4f) && near(model, scene.output + LAST * JOINTS, sizeof model, 1e-4f));
    CHECK(near(vertices, (char *)scene.output + offset, sizeof vertices, 1e-3f));
    CHECK(near(vertices[POINTS - 1], own[POINTS - 1], sizeof own[0], 1e-5f));

    // A teleport leaves the cape as it flies, and a reset hangs it up again.
    SinewMatrix3x4 aside = {{{1, 0, 0, 1}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    OK(sinew_world_teleport, scene.world, &scene.ids[LAST], 1, &aside);
    step(&scene, 1.0 / 64);
    OK(sinew_world_simulated_points, scene.world, &scene.ids[LAST], 1, cape, own[0], 3 * POINTS);
    CHECK(near(own, points[LAST], sizeof own, 0.03f));
    OK(sinew_world_reset_dynamics, scene.world, &scene.ids[LAST], 1);
    step(&scene, 1.0 / 64);
    OK(sinew_world_simulated_points, scene.world, &scene.ids[LAST], 1, cape, own[0], 3 * POINTS);
    CHECK(own[POINTS - 1][2] > points[LAST][POINTS - 1][2] + 0.15f);

    for (size_t i = 0; i < COUNT; i++) free(poses[i]);
    free(scratch);
    free(states);
    finish(&scene);
    OK(sinew_pack_close, pack);
    return 0;
}
