// A ragdoll reacts to a hit, falls on the host's ground, and gets up. A motor turns a wheel.
#include "check.h"

static SinewRagdoll ragdoll_of(const Scene *scene) {
    SinewRagdoll ragdoll;
    OK(sinew_world_ragdolls, scene->world, scene->ids, 1, &ragdoll, sizeof ragdoll);
    return ragdoll;
}

static void run(Scene *scene, int frames) {
    for (int frame = 0; frame < frames; frame++) step(scene, 1.0 / 60);
}

static void check_data(const SinewPack *pack) {
    SinewBodyInfo shin;
    SinewConstraintInfo knee;
    bool meet;
    uint32_t thigh = find(pack, SINEW_NAME_BODY, "LeftUpLeg"), body = find(pack, SINEW_NAME_BODY, "LeftLeg");
    OK(sinew_body_info, pack, body, &shin, sizeof shin);
    CHECK(shin.shape == SINEW_BODY_SHAPE_CAPSULE && shin.is_ragdoll && shin.mass > 1 && shin.mass < 10);
    CHECK(shin.joint == find(pack, SINEW_NAME_JOINT, "LeftLeg"));
    OK(sinew_constraint_info, pack, find(pack, SINEW_NAME_CONSTRAINT, "LeftLeg"), &knee, sizeof knee);
    CHECK(knee.kind == SINEW_CONSTRAINT_PIN && knee.bodies[0] == thigh && knee.bodies[1] == body);
    CHECK(fabsf(knee.limits[0][1] - knee.limits[0][0] - 2.356f) < 0.01f);
    OK(sinew_bodies_meet, pack, thigh, body, &meet);
    CHECK(!meet);
    OK(sinew_bodies_meet, pack, find(pack, SINEW_NAME_BODY, "RightLeg"), body, &meet);
    CHECK(meet);
    FAILS(OUT_OF_RANGE, "body", sinew_body_info, pack, 99, &shin, sizeof shin);
}

static void lower_the_ground(const Scene *scene) {
    const float heights[4] = {-1, -1, -1, -1};
    SinewObstacle obstacles[2];
    for (int i = 0; i < 2; i++) CHECK(sinew_obstacle_init(&obstacles[i], sizeof *obstacles) == SINEW_OK);
    obstacles[1].kind = SINEW_OBSTACLE_HEIGHT_FIELD;
    obstacles[1].points[0][0] = obstacles[1].points[0][2] = -4;
    obstacles[1].spacing[0] = obstacles[1].spacing[1] = 8;
    obstacles[1].columns = obstacles[1].rows = 2;
    obstacles[1].heights = heights;
    FAILS(INVALID, "no normal", sinew_world_set_obstacles, scene->world, obstacles, 2);
    obstacles[0].points[1][1] = 1;
    OK(sinew_world_set_obstacles, scene->world, obstacles, 2);
    obstacles[0].points[0][1] = -9;
    OK(sinew_world_move_obstacle, scene->world, 0, &obstacles[0]);
}

int main(void) {
    SinewPack *pack = map("ragdoll.sinew");
    check_data(pack);
    Scene scene;
    prepare(&scene, pack, 2);
    scene.crowd.max_ragdolls = 1;
    scene.def.max_heights = 4;
    start(&scene);
    walk(&scene);

    const float chest[3] = {0, 1.3f, 0.1f}, blow[3] = {0, 0, -60}, none = 0;
    OK(sinew_world_push, scene.world, scene.ids[0], SINEW_NONE, chest, blow);
    run(&scene, 10);
    CHECK(ragdoll_of(&scene).mode == SINEW_RAGDOLL_POWERED && ragdoll_of(&scene).weight == 1);
    FAILS(FULL, "ragdolls", sinew_world_set_ragdoll, scene.world, &scene.ids[1], 1, SINEW_RAGDOLL_LIMP);
    run(&scene, 80);
    CHECK(ragdoll_of(&scene).mode == SINEW_RAGDOLL_OFF && ragdoll_of(&scene).weight == 0);

    lower_the_ground(&scene);
    OK(sinew_world_set_ragdoll, scene.world, scene.ids, 1, SINEW_RAGDOLL_POWERED);
    OK(sinew_world_set_ragdoll_strengths, scene.world, scene.ids, 1, find(pack, SINEW_NAME_BODY, "LeftArm"), &none);
    OK(sinew_world_set_ragdoll_holds, scene.world, scene.ids, 1, &none);
    size_t landings = 0;
    for (int frame = 0; frame < 60; frame++) {
        SinewImpact impacts[12];
        size_t count;
        run(&scene, 1);
        OK(sinew_world_impacts, scene.world, scene.ids, 1, impacts, sizeof *impacts, 12, &count);
        for (size_t i = 0; i < count; i++) {
            if (impacts[i].other_character.generation != 0) continue;
            CHECK(impacts[i].other == 1 && fabsf(impacts[i].point[1] + 1) < 0.01f && impacts[i].impulse > 0);
            landings++;
        }
    }
    CHECK(landings >= 2);
    OK(sinew_world_set_ragdoll, scene.world, scene.ids, 1, SINEW_RAGDOLL_LIMP);
    OK(sinew_world_set_motor, scene.world, scene.ids, 1, find(pack, SINEW_NAME_CONSTRAINT, "axle"), 3, 100);
    run(&scene, 360);
    CHECK(ragdoll_of(&scene).is_asleep && ragdoll_of(&scene).position[1] < -0.5f);

    SinewBodyPose wheel;
    OK(sinew_world_bodies, scene.world, scene.ids, 1, find(pack, SINEW_NAME_BODY, "wheel"), &wheel, sizeof wheel);
    CHECK(wheel.is_simulated && fabsf(wheel.spin[2] - 3) < 0.01f);

    SinewMatrix3x4 transform;
    OK(sinew_world_get_up, scene.world, scene.ids[0], IDLE, 0.2f);
    OK(sinew_world_transforms, scene.world, scene.ids, 1, &transform);
    CHECK(fabsf(transform.rows[1][3] + 1) < 0.01f);
    run(&scene, 15);
    CHECK(ragdoll_of(&scene).weight == 0);

    finish(&scene);
    OK(sinew_pack_close, pack);
    return 0;
}
