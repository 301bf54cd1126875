// Recording a character, and saving that.
#include "check.h"

int main(void) {
    SinewPack *pack = map("hero.sinew");
    Scene scene;
    size_t size, later, written;
    prepare(&scene, pack, 2);
    scene.crowd.graph = true;
    scene.def.max_recorded = 1, scene.def.recording_size = 1 << 20;
    start(&scene);
    char *bytes = aligned(scene.def.recording_size + 32);
    FAILS(INVALID, "no frame has been recorded", sinew_world_save_recording, scene.world, bytes, 64, &size);
    OK(sinew_world_set_recorded, scene.world, scene.ids, 1, true);
    FAILS(FULL, "only 1 recorded", sinew_world_set_recorded, scene.world, scene.ids + 1, 1, true);
    step(&scene, 0.1);
    OK(sinew_world_save_recording, scene.world, NULL, 0, &size);

    // A frame in which nothing is set takes its seconds and two headers.
    step(&scene, 0.1);
    OK(sinew_world_save_recording, scene.world, NULL, 0, &later);
    CHECK(later == size + 24);
    OK(sinew_world_despawn, scene.world, scene.ids, 1);
    step(&scene, 0.1);
    FAILS(SHORT_BUFFER, "recording", sinew_world_save_recording, scene.world, bytes, size, &written);
    OK(sinew_world_save_recording, scene.world, bytes, later, &written);
    CHECK(written == later && memcmp(bytes, "SINEWREC", 8) == 0);
    free(bytes), finish(&scene);
    OK(sinew_pack_close, pack);
    return 0;
}
