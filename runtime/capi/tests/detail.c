// Update rates, levels of detail and budgets.
#include "check.h"

static SinewFrameStats stats_of_a_frame(Scene *scene) {
    SinewFrameStats stats;
    step(scene, 0.01);
    OK(sinew_world_stats, scene->world, &stats, sizeof stats);
    return stats;
}

static void each_character_has_its_rate_and_its_joints(const SinewPack *pack) {
    Scene scene;
    prepare(&scene, pack, 4);
    // The second crowd's levels come after the first's in one list.
    SinewLod masked, fewer;
    CHECK(sinew_lod_init(&masked, sizeof masked) == SINEW_OK && masked.mask == SINEW_NONE);
    fewer = masked;
    masked.mask = 0, fewer.joints = (uint16_t[]){0, 1}, fewer.joint_count = 2;
    SinewLod first[] = {masked}, second[] = {masked, fewer};
    SinewCrowdDef crowds[] = {scene.crowd, scene.crowd};
    crowds[0].lods = first, crowds[0].lod_count = 1, crowds[0].max_interpolated = 1;
    crowds[1].lods = second, crowds[1].lod_count = 2;
    scene.def.crowds = crowds, scene.def.crowd_count = 2;
    start(&scene), walk(&scene);

    SinewDetail details[4], read;
    for (int i = 0; i < 4; i++) sinew_detail_init(&details[i], sizeof *details);
    details[0].on_screen = false;
    details[1].interval = details[2].interval = 4;
    details[2].interpolate = true;
    details[3].lod = 2;
    FAILS(OUT_OF_RANGE, "2", sinew_world_set_detail, scene.world, scene.ids, 4, details);
    OK(sinew_world_detail, scene.world, scene.ids[2], &read, sizeof read);
    CHECK(error.item == 3 && memcmp(&read, &details[2], sizeof read) == 0);

    int writes[4] = {0};
    step(&scene, 0.01);
    for (int frame = 0; frame < 8; frame++) {
        SinewCharacterId written[4];
        size_t count;
        step(&scene, 0.01);
        OK(sinew_world_written, scene.world, written, 4, &count);
        while (count > 0) writes[written[--count].place]++;
    }
    CHECK(writes[0] == 0 && writes[1] == 2 && writes[2] == 8 && writes[3] == 8);

    OK(sinew_world_despawn, scene.world, scene.ids, 4);
    OK(sinew_world_spawn, scene.world, 1, scene.ids, 1);
    OK(sinew_world_set_detail, scene.world, scene.ids, 1, &details[3]);
    CHECK(stats_of_a_frame(&scene).joints_posed == 2);
    finish(&scene);
}

// A machine on which everything is slow.
static double slow_clock(void *now) { return *(double *)now += 1; }

static void a_budget_slows_the_crowd(const SinewPack *pack) {
    Scene scene;
    prepare(&scene, pack, 256);
    scene.crowd.detail = true;
    start(&scene), walk(&scene);
    double now = 0;
    SinewBudget budgets[3];
    for (int i = 0; i < 3; i++) sinew_budget_init(&budgets[i], sizeof *budgets);
    budgets[0].joints = 64 * JOINTS;
    budgets[1].milliseconds = 1;
    FAILS(NULL, "clock", sinew_world_set_budget, scene.world, &budgets[1]);
    budgets[1].clock = slow_clock, budgets[1].user = &now;

    double expected[] = {64, 256 / 8, 256};
    for (int i = 0; i < 3; i++) {
        uint64_t posed = 0;
        OK(sinew_world_set_budget, scene.world, &budgets[i]);
        for (int frame = 0; frame < 40; frame++) step(&scene, 0.01);
        for (int frame = 0; frame < 80; frame++) posed += stats_of_a_frame(&scene).characters_posed;
        CHECK(fabs((double)posed / 80 / expected[i] - 1) < 0.15);
    }
    finish(&scene);
}

int main(void) {
    SinewPack *pack = map("layers.sinew");
    each_character_has_its_rate_and_its_joints(pack);
    a_budget_slows_the_crowd(pack);
    OK(sinew_pack_close, pack);
    return 0;
}
