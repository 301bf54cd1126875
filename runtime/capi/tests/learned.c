// A world weighs a learned morph as the kernels do, and the weight follows the pose.
#include "check.h"

int main(void) {
    SinewPack *pack = map("learned.sinew");
    CHECK(find(pack, SINEW_NAME_CURVE, "Body.muscle0") == 0);
    Scene scene;
    prepare(&scene, pack, 2);
    scene.crowd.curves = true;
    start(&scene);
    walk(&scene);

    SinewPose *pose = new_pose(pack);
    float lowest = 2, highest = -2;
    for (int frame = 1; frame <= 10; frame++) {
        float worlds, kernels;
        step(&scene, 0.1);
        OK(sinew_world_driven_curves, scene.world, &scene.ids[1], 1, &worlds, 1);
        OK(sinew_sample, pack, WALK, 0.01 + 0.1 * frame, SINEW_PLAYBACK_LOOP, pose);
        OK(sinew_drive, pack, pose);
        OK(sinew_pose_curves, pack, pose, 0, 1, &kernels);
        CHECK(near(&worlds, &kernels, sizeof worlds, 1e-3f));
        lowest = worlds < lowest ? worlds : lowest;
        highest = worlds > highest ? worlds : highest;
    }
    CHECK(highest - lowest > 0.05f);

    free(pose);
    finish(&scene);
    OK(sinew_pack_close, pack);
    return 0;
}
