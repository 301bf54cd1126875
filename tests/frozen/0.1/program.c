// A program of release 0.1. It goes on from a snapshot, and must find what the Rust test of this folder finds.
#include <math.h>
#include <sinew.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 3, FRAMES = 24, EVERY = 7 };

static SinewError error;

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "%s: %s\n", what, error.message);
    exit(1);
}

#define OK(function, ...) require(function(__VA_ARGS__, &error) == SINEW_OK, #function)

int main(void) {
    SinewPack *pack;
    SinewCrowdDef crowd;
    SinewWorldDef def;
    SinewWorld *world;
    SinewWorldInfo info;
    uint32_t joints;
    OK(sinew_pack_map, "small.sinew", NULL, &pack);
    OK(sinew_pack_count, pack, SINEW_NAME_JOINT, &joints);
    require(sinew_crowd_def_init(&crowd, sizeof crowd) == SINEW_OK, "crowd");
    require(sinew_world_def_init(&def, sizeof def) == SINEW_OK, "world");
    crowd.pack = pack;
    crowd.capacity = COUNT;
    crowd.root_motion = SINEW_ROOT_MOTION_APPLY;
    crowd.max_events = 4;
    crowd.max_interpolated = 1;
    def.crowds = &crowd;
    def.crowd_count = 1;
    OK(sinew_world_create, &def, &world);
    OK(sinew_world_info, world, &info, sizeof info);

    static unsigned char snapshot[1 << 16];
    FILE *saved = fopen("small.world", "rb"), *expected = fopen("small.expected", "r");
    require(saved && expected, "files");
    OK(sinew_world_restore, world, NULL, snapshot, fread(snapshot, 1, sizeof snapshot, saved));
    float *output = malloc(info.output_size);
    for (int frame = 0; frame < FRAMES; frame++) OK(sinew_world_update, world, 1.0 / 60, output, info.output_size, NULL);

    SinewCharacterId ids[COUNT];
    size_t offsets[COUNT];
    OK(sinew_world_characters, world, ids, COUNT);
    OK(sinew_world_output_offsets, world, ids, COUNT, offsets);
    for (int character = 0; character < COUNT; character++) {
        for (uint32_t index = 0; index < 12 * joints; index += EVERY) {
            float wanted, found = output[offsets[character] / sizeof(float) + index];
            require(fscanf(expected, "%f", &wanted) == 1 && fabsf(found - wanted) < 2e-3f, "a matrix differs");
        }
    }

    fclose(saved), fclose(expected), free(output);
    OK(sinew_world_destroy, world);
    OK(sinew_pack_close, pack);
    return 0;
}
