// A program of release 0.2. A recorded ragdoll falls on an obstacle, and falls the same way again after a rollback.
#include <sinew.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    SinewObstacle ground;
    SinewWorld *world;
    SinewWorldInfo info;
    SinewCharacterId id;
    OK(sinew_pack_map, "fallen.sinew", NULL, &pack);
    require(sinew_crowd_def_init(&crowd, sizeof crowd) == SINEW_OK, "crowd");
    require(sinew_world_def_init(&def, sizeof def) == SINEW_OK, "world");
    require(sinew_obstacle_init(&ground, sizeof ground) == SINEW_OK, "ground");
    crowd.pack = pack;
    crowd.capacity = crowd.max_ragdolls = def.max_recorded = 1;
    def.crowds = &crowd;
    def.crowd_count = 1;
    ground.points[1][1] = 1;
    OK(sinew_world_create, &def, &world);
    OK(sinew_world_info, world, &info, sizeof info);
    OK(sinew_world_set_obstacles, world, &ground, 1);
    OK(sinew_world_spawn, world, 0, &id, 1);
    OK(sinew_world_set_recorded, world, &id, 1, true);
    OK(sinew_world_set_ragdoll, world, &id, 1, SINEW_RAGDOLL_LIMP);

    size_t size;
    void *snapshot = malloc(info.snapshot_size), *output = malloc(info.output_size);
    OK(sinew_world_snapshot, world, NULL, snapshot, info.snapshot_size, &size);
    SinewRagdoll falls[2];
    for (int fall = 0; fall < 2; fall++) {
        OK(sinew_world_restore, world, NULL, snapshot, size);
        for (int frame = 0; frame < 180; frame++) OK(sinew_world_update, world, 1.0 / 60, output, info.output_size, NULL);
        OK(sinew_world_ragdolls, world, &id, 1, &falls[fall], sizeof falls[fall]);
    }
    require(falls[0].position[1] > 0 && falls[0].position[1] < 0.4f, "it doesn't lie on the ground");
    require(memcmp(falls[0].position, falls[1].position, sizeof falls[0].position) == 0, "the falls differ");

    OK(sinew_world_save_recording, world, NULL, 0, &size);
    char *recording = malloc(size);
    OK(sinew_world_save_recording, world, recording, size, &size);
    require(memcmp(recording, "SINEWREC", 8) == 0, "the recording");

    free(recording), free(snapshot), free(output);
    OK(sinew_world_destroy, world);
    OK(sinew_pack_close, pack);
    return 0;
}
