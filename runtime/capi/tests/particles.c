// A footfall raises dust, which lands on the host's ground and is drawn to its attractor.
#include "check.h"

enum { ROOM = 20 };

static void hear(void *user, SinewLogLevel level, const char *message) {
    if (level == SINEW_LOG_WARNING && strstr(message, "max_particles")) ++*(int *)user;
}

int main(void) {
    SinewPack *pack = map("particles.sinew");
    uint32_t dust = find(pack, SINEW_NAME_PARTICLE_SYSTEM, "dust"), amount = 10;
    int warnings = 0;
    Scene scene;
    prepare(&scene, pack, 1);
    scene.crowd.max_particles = ROOM;
    scene.def.host.log = hear;
    scene.def.host.user = &warnings;
    start(&scene);
    walk(&scene);

    SinewParticleCollider ground = {SINEW_PARTICLE_COLLIDER_PLANE, {0, 0, 0}, {0, 0, 0}, 0};
    FAILS(INVALID, "no normal", sinew_world_set_particle_colliders, scene.world, &ground, 1);
    ground.other[1] = 1;
    OK(sinew_world_set_particle_colliders, scene.world, &ground, 1);

    SinewParticle *particles = (SinewParticle *)aligned(ROOM * sizeof *particles);
    size_t count;
    for (int frame = 0; frame < 60; frame++) step(&scene, 1.0 / 60);
    OK(sinew_world_particles, scene.world, 0, dust, NULL, 0, &count);
    CHECK(count == 12);
    OK(sinew_world_particles, scene.world, 0, dust, particles, ROOM, &count);
    for (size_t i = 0; i < count; i++) CHECK(fabsf(particles[i].position[1]) < 1e-3f && particles[i].lifetime == 5);
    FAILS(OUT_OF_RANGE, "particle system", sinew_world_particles, scene.world, 0, 1, particles, ROOM, &count);

    SinewAttractor above = {{0, 5, 0}, 30, 50};
    SinewFrameStats stats;
    OK(sinew_world_set_attractors, scene.world, &above, 1);
    OK(sinew_world_emit_particles, scene.world, scene.ids, 1, dust, 0, &amount);
    step(&scene, 0.1);
    OK(sinew_world_stats, scene.world, &stats, sizeof stats);
    CHECK(stats.particles == ROOM && stats.particles_dropped == 2 && warnings == 1);
    OK(sinew_world_particles, scene.world, 0, dust, particles, ROOM, &count);
    CHECK(count == ROOM && particles[0].position[1] > 0.05f);

    free(particles);
    finish(&scene);
    OK(sinew_pack_close, pack);
    return 0;
}
