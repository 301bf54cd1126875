// Plays the first clip of a pack for half a second, and prints the skinning matrices.
#include <sinew.h>
#include <stdio.h>
#include <stdlib.h>

static SinewError error;

static void check(SinewStatus status) {
    if (status == SINEW_OK) return;
    fprintf(stderr, "sinew: %s\n", error.message);
    exit(1);
}

int main(int argc, char **argv) {
    SinewPack *pack;
    check(sinew_pack_map(argc > 1 ? argv[1] : "hero.sinew", NULL, &pack, &error));

    SinewCrowdDef crowd;
    sinew_crowd_def_init(&crowd, sizeof crowd);
    crowd.pack = pack;
    SinewWorldDef def;
    sinew_world_def_init(&def, sizeof def);
    def.crowds = &crowd;
    def.crowd_count = 1;
    SinewWorld *world;
    check(sinew_world_create(&def, &world, &error));

    SinewCharacterId hero;
    SinewLayer layer;
    sinew_layer_init(&layer, sizeof layer);
    check(sinew_world_spawn(world, 0, &hero, 1, &error));
    check(sinew_world_set_layers(world, &hero, 1, &layer, 1, &error));

    SinewWorldInfo info;
    check(sinew_world_info(world, &info, sizeof info, &error));
    SinewMatrix3x4 *matrices = malloc(info.output_size);
    check(sinew_world_update(world, 0.5, matrices, info.output_size, NULL, &error));
    uint32_t joints;
    check(sinew_pack_count(pack, SINEW_NAME_JOINT, &joints, &error));
    for (uint32_t joint = 0; joint < joints; joint++) {
        for (int i = 0; i < 12; i++) printf("%9.4f%c", matrices[joint].rows[i / 4][i % 4], i < 11 ? ' ' : '\n');
    }

    free(matrices);
    check(sinew_world_destroy(world, &error));
    check(sinew_pack_close(pack, &error));
    return 0;
}
