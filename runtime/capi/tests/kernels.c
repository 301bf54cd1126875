// The kernels give what a world gives, and check their buffers.
#include "check.h"

static void kernels_agree_with_a_world(const SinewPack *pack) {
    Scene scene;
    prepare(&scene, pack, 1);
    scene.crowd.max_layers = 5;
    start(&scene);
    SinewLayer layers[] = {layer_of(IDLE, 1, 0.1), layer_of(WALK, 3, 0.2), layer_of(IDLE, 0.5f, 0.7),
                           layer_of(WAVE, 0.75f, 0.4), layer_of(AIM, 0.25f, 0.6)};
    layers[2].mode = SINEW_LAYER_OVERLAY;
    layers[2].mask = 0;
    layers[3].mode = layers[4].mode = SINEW_LAYER_ADD;
    OK(sinew_world_set_layers, scene.world, scene.ids, 1, layers, 5);
    step(&scene, 0);

    size_t size;
    SinewMask *mask;
    OK(sinew_pose_size, pack, &size);
    OK(sinew_mask_load, pack, 0, aligned(size), size, &mask);
    SinewPose *pose = new_pose(pack), *sampled[5];
    for (int i = 0; i < 5; i++) {
        OK(sinew_sample, pack, layers[i].clip, layers[i].time, SINEW_PLAYBACK_LOOP, sampled[i] = new_pose(pack));
    }
    SinewBlendInput inputs[] = {{sampled[0], NULL, 1}, {sampled[1], NULL, 3}};
    OK(sinew_blend, pack, inputs, 2, pose);
    OK(sinew_overlay, pack, pose, sampled[2], 0.5f, mask);
    OK(sinew_add, pack, pose, sampled[3], 0.75f, NULL);
    OK(sinew_add_in_mesh_space, pack, pose, sampled[4], 0.25f, NULL);
    SinewMatrix3x4 model[JOINTS], palette[JOINTS];
    OK(sinew_local_to_model, pack, pose, model, JOINTS);
    OK(sinew_palette, pack, model, JOINTS, NULL, palette, sizeof palette);
    CHECK(near(palette, scene.output, sizeof palette, 1e-4f));

    FAILS(SHORT_BUFFER, "model", sinew_local_to_model, pack, pose, model, JOINTS - 1);
    FAILS(SHORT_BUFFER, "palette", sinew_palette, pack, model, JOINTS, NULL, palette, sizeof palette - 1);
    FAILS(INVALID, "same pose", sinew_blend, pack, inputs, 2, sampled[1]);
    FAILS(INVALID, "same pose", sinew_add, pack, pose, pose, 1, NULL);
    FAILS(INVALID, "isn't a mask", sinew_add, pack, pose, sampled[3], 1, (const SinewMask *)sampled[0]);
    FAILS(INVALID, "weight", sinew_overlay, pack, pose, sampled[0], -1, NULL);
    FAILS(INVALID, "playback", sinew_sample, pack, 0, 0, 9, pose);
    for (int i = 0; i < 5; i++) free(sampled[i]);
    free(pose);
    free(mask);
    finish(&scene);
}

static void joints_can_be_edited_masked_and_subtracted(const SinewPack *pack) {
    size_t size;
    OK(sinew_pose_size, pack, &size);
    SinewPose *pose = new_pose(pack), *edited = new_pose(pack), *difference = aligned(size);
    SinewTransform moved[] = {{{1, 2, 3}, {0, 0.6f, 0, 0.8f}, {1, 1, 1}}, {{4, 5, 6}, {0, 0, 0, 1}, {2, 2, 2}}};
    SinewTransform rest[2], read[2];
    OK(sinew_pose_joints, pack, pose, 3, 2, rest);
    OK(sinew_pose_set_joints, pack, edited, 3, 2, moved);
    memcpy(difference, edited, size);
    OK(sinew_subtract, pack, difference, pose);

    float weights[JOINTS] = {[3] = 1};
    SinewMask *mask;
    void *memory = aligned(size);
    OK(sinew_mask_init, pack, weights, NULL, memory, size, &mask);
    OK(sinew_add, pack, pose, difference, 1, mask);
    OK(sinew_pose_joints, pack, pose, 3, 2, read);
    CHECK(near(&read[0], &moved[0], sizeof *read, 1e-5f) && near(&read[1], &rest[1], sizeof *read, 1e-5f));

    // More inputs than the shorter lists on the stack hold.
    SinewBlendInput inputs[100];
    for (int i = 0; i < 100; i++) inputs[i] = (SinewBlendInput){edited, mask, 1};
    OK(sinew_blend, pack, inputs, 100, pose);
    OK(sinew_pose_joints, pack, pose, 3, 2, read);
    CHECK(near(&read[0], &moved[0], sizeof *read, 1e-5f) && near(&read[1], &rest[1], sizeof *read, 1e-5f));

    FAILS(OUT_OF_RANGE, "no joint 67", sinew_pose_joints, pack, pose, JOINTS - 1, 2, read);
    weights[5] = 2;
    FAILS(INVALID, "weight is above 1", sinew_mask_init, pack, weights, NULL, memory, size, &mask);
    free(pose);
    free(edited);
    free(difference);
    free(memory);
}

static void a_pose_knows_its_size_and_skeleton(const SinewPack *pack, const SinewPack *prop) {
    size_t size;
    OK(sinew_pose_size, pack, &size);
    char *memory = aligned(size + 16);
    SinewPose *pose, *small = new_pose(prop);
    FAILS(SHORT_BUFFER, "pose", sinew_pose_init, pack, memory, size - 1, &pose);
    FAILS(MISALIGNED, "32", sinew_pose_init, pack, memory + 16, size, &pose);
    FAILS(INVALID, "isn't a pose", sinew_sample, pack, 0, 0, SINEW_PLAYBACK_LOOP, (SinewPose *)(void *)memory);
    FAILS(INVALID, "another skeleton", sinew_sample, pack, 0, 0, SINEW_PLAYBACK_LOOP, small);

    float value;
    OK(sinew_sample, prop, 0, 0.25, SINEW_PLAYBACK_REVERSE_CLAMP, small);
    OK(sinew_pose_curves, prop, small, 0, 1, &value);
    CHECK(fabsf(value - 0.75f) < 1e-3f);
    OK(sinew_pose_set_curves, prop, small, 0, 1, &(float){7});
    OK(sinew_pose_curves, prop, small, 0, 1, &value);
    CHECK(value == 7);
    free(memory);
    free(small);
}

int main(void) {
    SinewPack *pack = map("layers.sinew"), *prop = map("prop.sinew");
    kernels_agree_with_a_world(pack);
    joints_can_be_edited_masked_and_subtracted(pack);
    a_pose_knows_its_size_and_skeleton(pack, prop);
    OK(sinew_pack_close, pack);
    OK(sinew_pack_close, prop);
    return 0;
}
