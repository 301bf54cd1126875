// A crowd that plays another pack's clips.
#include "check.h"

// How far one walks in half a second. `hips` gets their height then.
static float stride(const SinewPack *pack, const SinewPack *source, float *hips) {
    Scene scene;
    SinewRootMotion moved;
    prepare(&scene, pack, 9);
    scene.crowd.source = source;
    scene.crowd.output = SINEW_OUTPUT_MODEL;
    scene.crowd.root_motion = SINEW_ROOT_MOTION_REPORT;
    start(&scene), walk(&scene), step(&scene, 0.5);
    OK(sinew_world_root_motion, scene.world, scene.ids, 1, &moved);
    *hips = scene.output[find(pack, SINEW_NAME_JOINT, "Hips")].rows[1][3];
    if (source) CHECK(sinew_pack_close((SinewPack *)source, &error) != SINEW_OK);
    finish(&scene);
    return moved.translation[2];
}

int main(void) {
    SinewPack *adult = map("layers.sinew"), *child = map("child.sinew");
    float tall, small, share = stride(child, adult, &small) / stride(adult, NULL, &tall);
    CHECK(share > 0.5f && share < 0.7f && fabsf(small / tall - share) < 0.01f);

    Scene scene;
    prepare(&scene, child, 1);
    scene.crowd.source = child;
    FAILS(INVALID, "another skeleton", sinew_world_create, &scene.def, &scene.world);
    OK(sinew_pack_close, adult);
    OK(sinew_pack_close, child);
    return 0;
}
