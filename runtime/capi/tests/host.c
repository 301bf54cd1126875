// What the recipes leave out of letting the host in: sections, stages, overrides, streaming and descriptions.
#include "check.h"

static void open_scene(Scene *scene, const SinewPack *pack) {
    prepare(scene, pack, 3);
    scene->crowd.graph = scene->crowd.host_stages = true;
    scene->crowd.output = SINEW_OUTPUT_MODEL;
    scene->crowd.root_motion = SINEW_ROOT_MOTION_REPORT;
    scene->crowd.max_overrides = scene->crowd.max_tracked = scene->crowd.max_added_clips = 1;
    start(scene);
}

static void sections_loop_and_states_report(const SinewPack *pack) {
    Scene scene;
    SinewPlay play;
    SinewSlotState slot;
    SinewFiredEvent events[8];
    SinewTakenTransition taken;
    SinewRootMotion path;
    uint32_t hold, lower, movement = find(pack, SINEW_NAME_NODE, "movement");
    size_t count;
    open_scene(&scene, pack);
    CHECK(sinew_play_init(&play, sizeof play) == SINEW_OK);
    play.clip = WAVE;
    OK(sinew_world_find_section, scene.world, 0, WAVE, "hold", &hold);
    OK(sinew_world_find_section, scene.world, 0, WAVE, "lower", &lower);
    OK(sinew_world_play, scene.world, scene.ids, 3, find(pack, SINEW_NAME_SLOT, "action"), &play, NULL);
    step(&scene, 2.1);
    OK(sinew_world_slots, scene.world, scene.ids, 1, 0, &slot, sizeof slot);
    CHECK(slot.section == hold && fabs(slot.time - 0.5) < 1e-6 && slot.weight == 1);
    OK(sinew_world_set_next_section, scene.world, scene.ids, 1, 0, hold, lower);
    OK(sinew_world_set_floats, scene.world, scene.ids, 1, 0, &(float){1});
    step(&scene, 5);
    OK(sinew_world_events, scene.world, NULL, events, sizeof *events, 8, &count);
    CHECK(count == 3 && events[0].kind == SINEW_EVENT_LEAVE && events[1].source == movement && events[1].number == 1);
    CHECK(events[2].kind == SINEW_EVENT_FINISHED && events[2].number == slot.ticket);
    OK(sinew_world_last_transitions, scene.world, scene.ids, 1, movement, &taken, sizeof taken);
    CHECK(taken.from == 0 && taken.to == 1 && fabs(taken.seconds_ago - 5) < 1e-6 && taken.condition.length == 9);
    OK(sinew_world_predict_root, scene.world, scene.ids[0], &(double){2}, 1, &path);
    CHECK(fabsf(path.translation[2] - 2) < 1e-3f);
    FAILS(INVALID, "plays nothing", sinew_world_seek, scene.world, scene.ids, 1, 0, &(double){0});
    finish(&scene);
}

static void raise_by_slot(void *user, SinewBatch *batch) {
    SinewCharacterId ids[SINEW_BATCH_SIZE];
    SinewTransform joints[SINEW_BATCH_SIZE];
    size_t count;
    OK(sinew_batch_characters, batch, ids, &count);
    OK(sinew_batch_joints, batch, *(uint32_t *)user, joints);
    for (size_t i = 0; i < count; i++) joints[i].translation[1] += (float)ids[i].place;
    OK(sinew_batch_set_joints, batch, *(uint32_t *)user, joints);
}

static void a_stage_an_override_and_a_pose_move_the_head(const SinewPack *pack) {
    Scene scene;
    SinewOverride change;
    SinewTransform locals[JOINTS];
    SinewMatrix3x4 hat;
    uint32_t head = find(pack, SINEW_NAME_JOINT, "Head");
    open_scene(&scene, pack);
    CHECK(sinew_override_init(&change, sizeof change) == SINEW_OK);
    change.joint = head, change.space = SINEW_JOINT_SPACE_MODEL, change.transform.translation[1] = 9;
    change.translation_weight = change.rotation_weight = 1;
    OK(sinew_world_set_overrides, scene.world, scene.ids[2], SINEW_POSE_POINT_AFTER_DYNAMICS, &change, 1);
    OK(sinew_world_set_host_stage, scene.world, 0, SINEW_POSE_POINT_BEFORE_IK, raise_by_slot, &head);
    OK(sinew_world_set_tracked, scene.world, &scene.ids[2], 1, true);
    step(&scene, 0.1);
    OK(sinew_world_sockets, scene.world, &scene.ids[2], 1, find(pack, SINEW_NAME_SOCKET, "hat"), SINEW_JOINT_SPACE_MODEL, &hat);
    CHECK(fabsf(scene.output[JOINTS + head].rows[1][3] - scene.output[head].rows[1][3] - 1) < 0.01f);
    CHECK(fabsf(hat.rows[1][3] - 9.2f) < 1e-4f);

    OK(sinew_world_local_pose, scene.world, scene.ids[2], locals, JOINTS);
    OK(sinew_world_set_pose, scene.world, scene.ids[0], find(pack, SINEW_NAME_INPUT, "tracker"), locals, NULL, JOINTS);
    step(&scene, 0);
    CHECK(near(&scene.output[0], &scene.output[2 * JOINTS], JOINTS * sizeof hat, 1e-4f));
    finish(&scene);
}

static void a_streamed_clip_is_asked_for(const SinewPack *pack, SinewPack *more) {
    Scene scene;
    SinewPlay play;
    SinewStreamRequest requests[2];
    SinewFiredEvent event;
    SinewString text;
    size_t count;
    bool is_resident;
    open_scene(&scene, pack), step(&scene, 0);
    CHECK(sinew_play_init(&play, sizeof play) == SINEW_OK);
    OK(sinew_world_add_streamed_clips, scene.world, more);
    OK(sinew_world_added_clips, scene.world, more, &play.clip, 1, &count);
    OK(sinew_world_play, scene.world, scene.ids, 1, 0, &play, NULL);
    OK(sinew_world_plan_streaming, scene.world, 1 << 20, requests, sizeof *requests, 2, &count);
    CHECK(count == 1 && requests[0].pack == more && requests[0].clip == play.clip && requests[0].load);
    OK(sinew_pack_page, more, requests[0].bytes, true);
    OK(sinew_world_set_resident, scene.world, play.clip, true);
    OK(sinew_world_is_resident, scene.world, play.clip, &is_resident);
    step(&scene, 0.2);
    OK(sinew_world_events, scene.world, NULL, &event, sizeof event, 1, &count);
    OK(sinew_world_event_text, scene.world, event.character, event.clip, event.item, &text);
    CHECK(is_resident && text.length == 4 && memcmp(text.data, "loud", 4) == 0);
    FAILS(IN_USE, "drop its clips", sinew_pack_close, more);
    finish(&scene);
}

static void spaces_masks_and_poses_are_described(const SinewPack *pack, const SinewPack *more) {
    SinewBlendSpaceInfo info;
    SinewBlendSample samples[2];
    SinewTransform theirs[JOINTS], ours[JOINTS];
    float weights[JOINTS];
    uint32_t gaits = find(pack, SINEW_NAME_NODE, "gaits");
    OK(sinew_blend_space_info, pack, gaits, &info, sizeof info);
    OK(sinew_blend_space_samples, pack, gaits, samples, 2);
    CHECK(info.axis_count == 1 && info.parameters[0] == 0 && samples[1].clip == WALK && samples[1].position[0] > 1);
    OK(sinew_pack_mask_weights, pack, find(pack, SINEW_NAME_MASK, "upper_body"), weights, JOINTS);
    CHECK(weights[find(pack, SINEW_NAME_JOINT, "Head")] == 1 && weights[0] == 0);

    SinewPose *other = new_pose(more), *pose = new_pose(pack);
    OK(sinew_sample, more, 0, 0.2, SINEW_PLAYBACK_LOOP, other);
    OK(sinew_convert, pack, more, other, pose);
    OK(sinew_pose_joints, more, other, 0, JOINTS, theirs);
    OK(sinew_pose_joints, pack, pose, 0, JOINTS, ours);
    CHECK(memcmp(theirs, ours, sizeof ours) == 0);
    free(other), free(pose);
}

int main(void) {
    SinewPack *pack = map("host.sinew"), *more = map("more.sinew");
    sections_loop_and_states_report(pack);
    a_stage_an_override_and_a_pose_move_the_head(pack);
    a_streamed_clip_is_asked_for(pack, more);
    spaces_masks_and_poses_are_described(pack, more);
    OK(sinew_pack_close, more);
    OK(sinew_pack_close, pack);
    return 0;
}
