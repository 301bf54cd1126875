// A pool gives its particles, its surface and its pressure, smoke comes from a joint, and particles repel one another.
#include "check.h"

static void run(Scene *scene, int frames) {
    for (int frame = 0; frame < frames; frame++) step(scene, 1.0 / 60);
}

static SinewFluid status_of(const Scene *scene, uint32_t fluid) {
    SinewFluid status;
    OK(sinew_world_fluids, scene->world, scene->ids, 1, fluid, &status, sizeof status);
    return status;
}

static void check_pool(Scene *scene, uint32_t water) {
    static SinewFluidParticle particles[400];
    static SinewSurfaceVertex vertices[2000];
    static uint32_t indices[3 * 4000];
    SinewFluid status = status_of(scene, water);
    size_t count, counts[2];
    CHECK(status.is_running && status.particles == 384 && status.cells[1] == 6 && fabsf(status.volume - 0.048f) < 1e-3f);
    OK(sinew_world_fluid_particles, scene->world, scene->ids[0], water, particles, 400, &count);
    CHECK(count == 384 && particles[383].position[0] > 2 && particles[383].position[1] < 0.3f);

    // A closed surface without holes has two more vertices than half its triangles.
    OK(sinew_world_fluid_surface, scene->world, scene->ids[0], water, vertices, 2000, indices, 4000, counts);
    CHECK(counts[0] > 100 && counts[0] == counts[1] / 2 + 2 && indices[3 * counts[1] - 1] < counts[0]);

    const float points[2][3] = {{2.2f, 0.1f, 0.2f}, {0, 0, 0}};
    SinewFluidSample samples[2];
    OK(sinew_world_sample_fluid, scene->world, scene->ids[0], water, points[0], 2, samples);
    CHECK(fabsf(samples[0].pressure - 1962) < 20 && fabsf(samples[0].amount - 1) < 0.01f && samples[1].amount == 0);
}

static void check_smoke(Scene *scene, uint32_t breath) {
    static float amounts[512];
    const float open = 1, too_far = 101;
    size_t count;
    CHECK(status_of(scene, breath).volume == 0);
    FAILS(INVALID, "flow", sinew_world_set_fluid_flows, scene->world, scene->ids, 1, breath, 0, &too_far);
    OK(sinew_world_set_fluid_flows, scene->world, scene->ids, 1, breath, 0, &open);
    run(scene, 10);
    OK(sinew_world_fluid_volume, scene->world, scene->ids[0], breath, amounts, 512, &count);
    float sum = 0;
    for (size_t cell = 0; cell < count; cell++) sum += amounts[cell];
    SinewFluid status = status_of(scene, breath);
    CHECK(count == 512 && sum > 1 && fabsf(0.008f * sum - status.volume) < 1e-4f && status.centre[1] > 1.4f);
    OK(sinew_world_stop_fluid, scene->world, scene->ids[0], breath);
    CHECK(!status_of(scene, breath).is_running);
    OK(sinew_world_start_fluid, scene->world, scene->ids[0], breath);
    run(scene, 1);
    CHECK(status_of(scene, breath).is_running);
}

static void check_repulsion(Scene *scene) {
    const uint32_t amount = 8;
    SinewParticle sparks[8];
    size_t count;
    OK(sinew_world_emit_particles, scene->world, scene->ids, 1, 0, 0, &amount);
    run(scene, 30);
    OK(sinew_world_particles, scene->world, 0, 0, sparks, 8, &count);
    float squares = 0;
    for (int axis = 0; axis < 3; axis++) squares += sparks[0].velocity[axis] * sparks[0].velocity[axis];
    CHECK(count == 8 && squares > 1);
}

int main(void) {
    SinewPack *pack = map("fluids.sinew");
    uint32_t water = find(pack, SINEW_NAME_FLUID, "water"), breath = find(pack, SINEW_NAME_FLUID, "breath");
    Scene scene;
    prepare(&scene, pack, 1);
    scene.crowd.max_particles = 8;
    start(&scene);
    CHECK(!status_of(&scene, water).is_running);
    walk(&scene);
    run(&scene, 20);
    check_pool(&scene, water);
    check_smoke(&scene, breath);
    check_repulsion(&scene);
    finish(&scene);
    OK(sinew_pack_close, pack);
    return 0;
}
