// A world's vertices are those of the kernels, and those that a GPU would get from the pack's arrays.
#include "check.h"

static void a_palette_gives(const SinewMeshInfo *mesh, const SinewMatrix3x4 *palette, const float *vertices) {
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const float *from = mesh->vertices[i].position;
        float sum[3] = {0, 0, 0};
        for (size_t k = 0; k < 4; k++) {
            const float *m = (const float *)&palette[mesh->influences[i].joints[k]];
            for (size_t axis = 0; axis < 3; axis++, m += 4) {
                sum[axis] += mesh->influences[i].weights[k] * (m[0] * from[0] + m[1] * from[1] + m[2] * from[2] + m[3]);
            }
        }
        CHECK(near(sum, &vertices[6 * i], sizeof sum, 1e-5f));
    }
}

int main(void) {
    SinewPack *pack = map("skinned.sinew");
    uint32_t body = find(pack, SINEW_NAME_MESH, "Body");
    SinewMeshInfo mesh;
    SinewPrimitive primitives[3];
    SinewSkinJoint skin[JOINTS];
    OK(sinew_mesh_info, pack, body, &mesh, sizeof mesh);
    OK(sinew_mesh_primitives, pack, body, primitives, 3);
    OK(sinew_mesh_skin, pack, body, skin, JOINTS);
    OK(sinew_mesh_morphs, pack, body, NULL, 0);
    CHECK(mesh.influences_per_vertex == 4 && mesh.shares_binds && mesh.tangents == NULL && skin[0].joint == 0);
    CHECK(primitives[2].first_index + primitives[2].index_count == mesh.index_count);
    FAILS(OUT_OF_RANGE, "mesh 1", sinew_mesh_info, pack, 1, &mesh, sizeof mesh);

    Scene scene;
    SinewDeformDef def;
    CHECK(sinew_deform_def_init(&def, sizeof def) == SINEW_OK);
    def.max_deformed = 1;
    prepare(&scene, pack, 2);
    def.bounds = scene.crowd.curves = true;
    scene.crowd.deform = &def;
    start(&scene);
    walk(&scene);
    size_t offset, scratch_size, size = 24 * (size_t)mesh.vertex_count;
    bool on = true;
    OK(sinew_world_set_deformed, scene.world, &scene.ids[1], 1, &on);
    FAILS(FULL, "deformed", sinew_world_set_deformed, scene.world, scene.ids, 1, &on);
    OK(sinew_world_mesh_offsets, scene.world, &scene.ids[1], 1, body, &offset);
    step(&scene, 0.2);

    float curves[5];
    SinewMatrix3x4 model[JOINTS], palette[JOINTS];
    SinewPose *pose = new_pose(pack);
    OK(sinew_world_driven_curves, scene.world, &scene.ids[1], 1, curves, 5);
    CHECK(curves[find(pack, SINEW_NAME_CURVE, "face.u")] == 0.5f);
    OK(sinew_sample, pack, WALK, 0.21, SINEW_PLAYBACK_LOOP, pose);
    OK(sinew_drive, pack, pose);
    OK(sinew_local_to_model, pack, pose, model, JOINTS);
    OK(sinew_deform_scratch_size, pack, body, &scratch_size);
    float *vertices = aligned(size);
    void *scratch = aligned(scratch_size);
    OK(sinew_deform, pack, body, &def, model, curves, 0, mesh.vertex_count, vertices, size, scratch, scratch_size);
    CHECK(near(vertices, (char *)scene.output + offset, size, 1e-4f));
    FAILS(SHORT_BUFFER, "vertex", sinew_deform, pack, body, &def, model, curves, 0, 2, vertices, 47, scratch, scratch_size);
    def.output = SINEW_DEFORM_OUTPUT_MATRICES;
    OK(sinew_deform, pack, body, &def, model, curves, 0, 0, palette, sizeof palette, scratch, scratch_size);
    a_palette_gives(&mesh, palette, vertices);

    SinewBounds ours, worlds;
    OK(sinew_mesh_bounds, pack, body, model, &ours);
    OK(sinew_world_bounds, scene.world, &scene.ids[1], 1, &worlds);
    CHECK(near(&ours, &worlds, sizeof ours, 1e-4f) && ours.max[1] > 1.6f && ours.max[1] < 2);

    free(scratch);
    free(vertices);
    free(pose);
    finish(&scene);
    OK(sinew_pack_close, pack);
    return 0;
}
