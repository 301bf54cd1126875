// Flesh moves its mesh as a GPU would have it, and a soft body is pushed and stays dented.
#include "check.h"

static void run(Scene *scene, int frames) {
    for (int frame = 0; frame < frames; frame++) step(scene, 1.0 / 60);
}

static SinewSoftBody body_of(const Scene *scene, uint32_t simulation) {
    SinewSoftBody body;
    OK(sinew_world_soft_bodies, scene->world, scene->ids, 1, simulation, &body, sizeof body);
    return body;
}

static float embedded(const SinewClothVertex *vertex, const uint32_t *tetrahedra, const float *points, unsigned axis) {
    const uint32_t *corners = tetrahedra + 4 * vertex->triangle;
    float first = points[3 * corners[0] + axis], sum = first;
    for (int edge = 0; edge < 3; edge++) sum += vertex->position[edge] * (points[3 * corners[edge + 1] + axis] - first);
    return sum;
}

// What the kernel adds to the skin is what the tables say.
static void check_flesh(const SinewPack *pack, const Scene *scene, uint32_t belly) {
    SinewSimulationInfo info;
    SinewMeshInfo mesh;
    const SinewClothVertex *vertices;
    OK(sinew_simulation_info, pack, belly, &info, sizeof info);
    CHECK(info.kind == SINEW_SIMULATION_FLESH && info.tetrahedron_count > 250 && info.tetrahedron_count < 350);
    OK(sinew_simulation_vertices, pack, belly, find(pack, SINEW_NAME_MESH, "clay"), &vertices);
    CHECK(vertices == NULL);
    OK(sinew_simulation_vertices, pack, belly, info.mesh, &vertices);
    OK(sinew_mesh_info, pack, info.mesh, &mesh, sizeof mesh);

    static SinewMatrix3x4 model[128];
    static float skinned[8192][6], moved[8192][6];
    static float simulated[1024 * 3];
    const float *points[2] = {NULL, NULL};
    size_t state_size, scratch_size;
    SinewDeformDef def;
    CHECK(sinew_deform_def_init(&def, sizeof def) == SINEW_OK && mesh.vertex_count <= 8192);
    OK(sinew_dynamics_sizes, pack, &state_size, &scratch_size);
    void *scratch = aligned(scratch_size);
    OK(sinew_deform_simulated, pack, info.mesh, &def, model, NULL, points, skinned, sizeof skinned, scratch, scratch_size);
    OK(sinew_world_simulated_points, scene->world, scene->ids, 1, belly, simulated, 3 * 1024);
    points[belly] = simulated;
    OK(sinew_deform_simulated, pack, info.mesh, &def, model, NULL, points, moved, sizeof moved, scratch, scratch_size);
    const float *of_skin = points[belly] + 3 * (info.point_count / 2);
    float most = 0;
    for (uint32_t index = 0; index < mesh.vertex_count; index++) {
        const SinewClothVertex *vertex = &vertices[index];
        float way = embedded(vertex, info.tetrahedra, points[belly], 1) - embedded(vertex, info.tetrahedra, of_skin, 1);
        CHECK(fabsf(moved[index][1] - skinned[index][1] - vertex->share * way) < 1e-5f);
        most = fmaxf(most, fabsf(vertex->share * way));
    }
    CHECK(most > 1e-4f);
    free(scratch);
}

int main(void) {
    SinewPack *pack = map("soft.sinew");
    uint32_t belly = find(pack, SINEW_NAME_SIMULATION, "belly"), clay = find(pack, SINEW_NAME_SIMULATION, "clay");
    Scene scene;
    prepare(&scene, pack, 1);
    start(&scene);
    CHECK(!body_of(&scene, clay).is_simulated);
    walk(&scene);
    run(&scene, 90);
    check_flesh(pack, &scene, belly);

    SinewSoftBody body = body_of(&scene, clay);
    CHECK(body.is_asleep && body.damage == 0 && fabsf(body.volume - 0.064f) < 0.001f && fabsf(body.bounds.min[1]) < 1e-3f);
    const float top[3] = {3, 0.4f, 0}, blow[3] = {0, -300, 0};
    FAILS(INVALID, "soft body", sinew_world_push_soft_body, scene.world, scene.ids[0], belly, top, blow);
    OK(sinew_world_push_soft_body, scene.world, scene.ids[0], clay, top, blow);
    run(&scene, 120);
    body = body_of(&scene, clay);
    CHECK(body.damage > 0.1f && body.volume < 0.062f && body.bounds.max[1] < 0.39f);

    finish(&scene);
    OK(sinew_pack_close, pack);
    return 0;
}
