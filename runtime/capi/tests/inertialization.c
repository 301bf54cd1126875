// A transition starts on the old pose and ends on the new one, in a world and as a kernel.
#include "check.h"

static bool shows(const SinewPack *pack, const SinewPose *pose, const SinewPose *expected) {
    SinewMatrix3x4 models[2][JOINTS];
    OK(sinew_local_to_model, pack, pose, models[0], JOINTS);
    OK(sinew_local_to_model, pack, expected, models[1], JOINTS);
    return near(models[0], models[1], sizeof models[0], 1e-3f);
}

static void as_a_kernel(const SinewPack *pack) {
    SinewPose *earlier = new_pose(pack), *source = new_pose(pack), *target = new_pose(pack), *pose = new_pose(pack);
    OK(sinew_sample, pack, WALK, 0.08, SINEW_PLAYBACK_LOOP, earlier);
    OK(sinew_sample, pack, WALK, 0.1, SINEW_PLAYBACK_LOOP, source);
    OK(sinew_sample, pack, IDLE, 0, SINEW_PLAYBACK_LOOP, target);
    size_t size;
    SinewInertialization *transition;
    OK(sinew_inertialization_size, pack, &size);
    OK(sinew_inertialization_init, pack, aligned(size), size, &transition);
    SinewMovingPose from = {source, earlier, -0.02f}, to = {target, NULL, 0};
    OK(sinew_start_inertialization, pack, &from, &to, 0.4f, NULL, transition);
    for (int tenths = 0; tenths <= 4; tenths += 2) {
        OK(sinew_sample, pack, IDLE, 0, SINEW_PLAYBACK_LOOP, pose);
        OK(sinew_inertialize, pack, transition, (float)tenths / 10, pose);
        CHECK(shows(pack, pose, source) == (tenths == 0) && shows(pack, pose, target) == (tenths == 4));
    }
    FAILS(INVALID, "isn't a transition", sinew_inertialize, pack, (SinewInertialization *)source, 0, pose);
    free(earlier), free(source), free(target), free(pose), free(transition);
}

static void in_a_world(const SinewPack *pack) {
    Scene scene;
    prepare(&scene, pack, 2);
    scene.crowd.max_transitions = 1;
    start(&scene), walk(&scene), step(&scene, 0.1), step(&scene, 0.01);
    SinewLayer idle[] = {layer_of(IDLE, 1, 0), layer_of(IDLE, 1, 0)};
    OK(sinew_world_inertialize, scene.world, scene.ids, 1, 0.3f, SINEW_NONE);
    OK(sinew_world_set_layers, scene.world, scene.ids, 2, idle, 1);
    step(&scene, 0.01);
    CHECK(!near(scene.output, scene.output + JOINTS, scene.size / 2, 0.05f));
    step(&scene, 0.3);
    CHECK(near(scene.output, scene.output + JOINTS, scene.size / 2, 0));
    FAILS(OUT_OF_RANGE, "mask", sinew_world_inertialize, scene.world, scene.ids, 1, 0.3f, 7);
    finish(&scene);
}

int main(void) {
    SinewPack *pack = map("layers.sinew");
    as_a_kernel(pack);
    in_a_world(pack);
    OK(sinew_pack_close, pack);
    return 0;
}
