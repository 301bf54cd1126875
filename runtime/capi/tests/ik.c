// IK in a world and as kernels, and feet on the ground.
#include "check.h"

// More than one batch of eight.
#define COUNT 11

static SinewIkTarget at(float x, float y, float z) {
    return (SinewIkTarget){.position = {x, y, z}, .weight = 1, .space = SINEW_IK_SPACE_WORLD};
}

static void a_world_reports_each_target(const SinewPack *pack) {
    uint32_t arm = find(pack, SINEW_NAME_EFFECTOR, "arm");
    SinewEffectorInfo effector;
    OK(sinew_effector_info, pack, arm, &effector, sizeof effector);
    CHECK(effector.joint == find(pack, SINEW_NAME_JOINT, "LeftHand") && fabsf(effector.outer_reach - 0.545f) < 1e-3f);

    Scene scene;
    prepare(&scene, pack, 4);
    scene.crowd.output = SINEW_OUTPUT_MODEL;
    start(&scene), walk(&scene);
    SinewIkTarget targets[] = {at(0.3f, 1.3f, 0.3f), at(9, 1, 0), at(NAN, 0, 0), {.weight = 0}}, read;
    SinewIkResult results[4];
    OK(sinew_world_set_ik_targets, scene.world, scene.ids, 4, arm, targets);
    OK(sinew_world_ik_targets, scene.world, &scene.ids[1], 1, arm, &read);
    step(&scene, 0.1);
    OK(sinew_world_ik_results, scene.world, scene.ids, 4, arm, results, sizeof *results);
    CHECK(results[0].status == SINEW_IK_ARRIVED && results[1].status == SINEW_IK_TOO_FAR && results[1].distance > 8);
    CHECK(results[2].status == SINEW_IK_INVALID && results[3].status == SINEW_IK_OFF && read.position[0] == 9);
    CHECK(fabsf(scene.output[effector.joint].rows[1][3] - 1.3f) < 1e-3f);
    FAILS(OUT_OF_RANGE, "effector 3", sinew_world_ik_results, scene.world, scene.ids, 4, 3, results, sizeof *results);
    finish(&scene);
}

static void kernels_take_any_number_of_poses(const SinewPack *pack) {
    uint32_t hands = find(pack, SINEW_NAME_SOLVER, "hands"), neck = find(pack, SINEW_NAME_JOINT, "Neck");
    SinewSolverInfo solver;
    size_t size;
    OK(sinew_solver_info, pack, hands, &solver, sizeof solver);
    OK(sinew_ik_scratch_size, pack, &size);
    CHECK(solver.method == SINEW_IK_METHOD_JACOBIAN && solver.first_effector == 1 && solver.effector_count == 2);

    void *scratch = aligned(size);
    SinewPose *poses[COUNT];
    SinewMatrix3x4 transforms[COUNT], model[JOINTS];
    SinewIkTarget targets[2 * COUNT];
    SinewIkResult results[2 * COUNT];
    for (int i = 0; i < COUNT; i++) {
        OK(sinew_sample, pack, IDLE, 0, SINEW_PLAYBACK_LOOP, poses[i] = new_pose(pack));
        transforms[i] = (SinewMatrix3x4){{{1, 0, 0, (float)i}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
        targets[2 * i] = at((float)i + 0.3f, 1.1f + 0.01f * (float)i, 0.2f);
        targets[2 * i + 1] = at((float)i - 0.3f, 1.1f, 0.2f);
    }
    OK(sinew_ik_solve, pack, hands, poses, COUNT, transforms, targets, results, sizeof *results, scratch, size);
    for (int i = 0; i < COUNT; i++) {
        OK(sinew_local_to_model, pack, poses[i], model, JOINTS);
        CHECK(results[2 * i].status == SINEW_IK_ARRIVED && results[2 * i + 1].iterations > 0);
        CHECK(fabsf(model[find(pack, SINEW_NAME_JOINT, "LeftHand")].rows[1][3] - targets[2 * i].position[1]) < 3e-3f);
    }

    SinewTransform turned = {{0, 0.15f, 0}, {0.6f, 0, 0, 0.8f}, {1, 1, 1}};
    OK(sinew_pose_set_joints, pack, poses[COUNT - 1], neck, 1, &turned);
    OK(sinew_ik_clamp, pack, poses, COUNT, scratch, size);
    OK(sinew_pose_joints, pack, poses[COUNT - 1], neck, 1, &turned);
    CHECK(fabsf(turned.rotation[0]) < 0.1f);
    FAILS(SHORT_BUFFER, "scratch", sinew_ik_clamp, pack, poses, COUNT, scratch, size - 1);
    FAILS(INVALID, "repeats", sinew_ik_clamp, pack, ((SinewPose *[]){poses[0], poses[0]}), 2, scratch, size);
    for (int i = 0; i < COUNT; i++) free(poses[i]);
    free(scratch);
}

static void feet_stand_on_what_the_rays_hit(const SinewPack *pack) {
    Scene scene;
    prepare(&scene, pack, 2);
    scene.crowd.graph = true;
    scene.crowd.max_grounded = 1;
    scene.crowd.output = SINEW_OUTPUT_MODEL;
    start(&scene);
    OK(sinew_world_set_foot_placement, scene.world, scene.ids, 2, ((SinewFootPlacement[]){{1, 1}, {1, 1}}));
    for (int frame = 0; frame < 60; frame++) {
        SinewGroundQueries rays;
        OK(sinew_world_advance, scene.world, 1.0 / 60, NULL);
        OK(sinew_world_query_ground, scene.world, NULL, &rays, sizeof rays);
        CHECK(rays.count >= 2 && rays.left_out == 1 && rays.queries[0].direction[1] == -1);
        for (size_t i = 0; i < rays.count; i++) rays.hits[i] = (SinewGroundHit){{0, 1, 0}, rays.queries[i].origin[1] - 0.1f};
        OK(sinew_world_evaluate, scene.world, scene.output, scene.size, NULL);
    }
    uint32_t ankle = find(pack, SINEW_NAME_JOINT, "RightFoot");
    CHECK(fabsf(scene.output[ankle].rows[1][3] - scene.output[JOINTS + ankle].rows[1][3] - 0.1f) < 5e-3f);
    SinewFootStatus foot;
    OK(sinew_world_feet, scene.world, scene.ids, 1, find(pack, SINEW_NAME_FOOT, "RightFoot"), &foot, sizeof foot);
    CHECK(foot.locked && foot.contact == 1 && foot.time_to_footfall == 0);
    finish(&scene);
}

int main(void) {
    SinewPack *rigged = map("rigged.sinew"), *hero = map("hero.sinew");
    a_world_reports_each_target(rigged);
    kernels_take_any_number_of_poses(rigged);
    feet_stand_on_what_the_rays_hit(hero);
    OK(sinew_pack_close, rigged);
    OK(sinew_pack_close, hero);
    return 0;
}
