// Random sequences of calls, with bad indices, stale ids, NaNs, NULLs and short buffers among the good.
//
// The header's rules are kept: an array has the items that it is said to have, and no object is used once
// it is destroyed. Every buffer has its exact size, so AddressSanitizer sees the first byte too many.
//
//     test_abuse [CALLS [SEED]]
#include "abuse.h"

#define ID some_id()
#define IDS some_ids(count), count
#define IN(type) (const type *)numbers(count * sizeof(type))
#define OUT(type) (type *)room(count * sizeof(type))
#define ONE(type) (type *)room(sizeof(type))
// Also sizes that older and newer headers might give.
#define SIZED(type) (type *)room(sizeof(type) + extra), sizeof(type) + extra
#define SIZED_OUT(type) (type *)room(count * (sizeof(type) + extra)), sizeof(type) + extra

static void visit(void *user, uint32_t worker, const SinewJobContext *context) {
    const void *matrices;
    (void)user, (void)worker;
    if (sinew_job_output(context, known[0], &matrices, NULL) == SINEW_OK) (void)*(const volatile char *)matrices;
}

static void change_characters(SinewWorld *world, size_t count) {
    SinewCharacterId *spawned = OUT(SinewCharacterId);
    size_t each = below(4);
    switch (below(22)) {
    case 0:
    case 1:
        TRY(sinew_world_spawn, world, index_of(2), spawned, count);
        if (spawned && (uintptr_t)spawned % 4 == 0) memcpy(&known[below(KNOWN - 9)], spawned, count * sizeof *spawned);
        break;
    CASE(2, sinew_world_despawn, world, some_ids(1), 1)
    CASE(3, sinew_world_set_transforms, world, IDS, IN(SinewMatrix3x4))
    CASE(4, sinew_world_attach, world, ID, ID, index_of(JOINTS), (SinewMatrix3x4 *)numbers(48))
    CASE(5, sinew_world_detach, world, ID)
    CASE(6, sinew_world_set_layers, world, IDS, layers(count * each), each)
    CASE(7, sinew_world_set_layer, world, IDS, index_of(2), layers(count))
    CASE(8, sinew_world_set_layer_weights, world, IDS, index_of(2), IN(float))
    CASE(9, sinew_world_set_floats, world, IDS, index_of(2), IN(float))
    CASE(10, sinew_world_set_ints, world, IDS, index_of(2), IN(int32_t))
    CASE(11, sinew_world_set_bools, world, IDS, index_of(2), flags(count))
    CASE(12, sinew_world_trigger, world, IDS, index_of(2))
    CASE(13, sinew_world_set_state, world, IDS, index_of(4), index_of(2))
    CASE(14, sinew_world_set_phases, world, IDS, index_of(4), IN(double))
    CASE(15, sinew_world_set_ik_targets, world, IDS, index_of(3), targets(count))
    CASE(16, sinew_world_set_foot_placement, world, IDS, IN(SinewFootPlacement))
    CASE(17, sinew_world_set_detail, world, IDS, details(count))
    CASE(18, sinew_world_inertialize, world, IDS, number(), index_of(1))
    CASE(19, sinew_world_set_deformed, world, IDS, flags(count))
    default: {
        SinewControlField field = {index_of(2), 4 * index_of(2)};
        TRY(sinew_world_set_controls, world, IDS, &field, 1, numbers(count * 4 * each), 4 * each);
    }
    }
}

static void read_characters(const SinewWorld *world, size_t count) {
    size_t extra = 8 * below(2), each = below(8);
    switch (below(24)) {
    CASE(0, sinew_world_info, world, SIZED(SinewWorldInfo))
    CASE(1, sinew_crowd_info, world, index_of(2), SIZED(SinewCrowdInfo))
    CASE(2, sinew_world_contains, world, IDS, OUT(bool))
    CASE(3, sinew_world_characters, world, OUT(SinewCharacterId), count)
    CASE(4, sinew_world_output_offsets, world, IDS, OUT(size_t))
    CASE(5, sinew_world_transforms, world, IDS, OUT(SinewMatrix3x4))
    CASE(6, sinew_world_layer, world, ID, index_of(2), SIZED(SinewLayer))
    CASE(7, sinew_world_parameters, world, IDS, index_of(2), OUT(float))
    CASE(8, sinew_world_states, world, IDS, index_of(4), SIZED_OUT(SinewCurrentState))
    CASE(9, sinew_world_events, world, below(2) ? some_ids(1) : NULL, SIZED_OUT(SinewFiredEvent), count, ONE(size_t))
    CASE(10, sinew_world_root_motion, world, IDS, OUT(SinewRootMotion))
    CASE(11, sinew_world_curves, world, IDS, (float *)room(4 * count * each), each)
    CASE(12, sinew_world_driven_curves, world, IDS, (float *)room(4 * count * each), each)
    CASE(13, sinew_world_ik_targets, world, IDS, index_of(3), OUT(SinewIkTarget))
    CASE(14, sinew_world_ik_results, world, IDS, index_of(3), SIZED_OUT(SinewIkResult))
    CASE(15, sinew_world_stats, world, SIZED(SinewFrameStats))
    CASE(16, sinew_world_feet, world, IDS, index_of(2), SIZED_OUT(SinewFootStatus))
    CASE(17, sinew_world_detail, world, ID, SIZED(SinewDetail))
    CASE(18, sinew_world_written, world, OUT(SinewCharacterId), count, ONE(size_t))
    CASE(19, sinew_world_count_samples, world, index_of(2), OUT(uint64_t), count)
    CASE(20, sinew_world_memory, world, SIZED(SinewWorldMemory))
    CASE(21, sinew_world_is_inertializing, world, IDS, OUT(bool))
    CASE(22, sinew_world_mesh_offsets, world, IDS, index_of(1), OUT(size_t))
    CASE(23, sinew_world_bounds, world, IDS, OUT(SinewBounds))
    }
}

static void use_bodies(SinewWorld *world, size_t count) {
    static const float heights[6] = {0, 0.1f, 0, 0.2f, 0, 0};
    size_t extra = 8 * below(2), capacity = below(4);
    SinewObstacle obstacle;
    CHECK(sinew_obstacle_init(&obstacle, sizeof obstacle) == SINEW_OK);
    obstacle.kind = index_of(5), obstacle.radius = (float)number(), obstacle.heights = below(8) ? heights : NULL;
    obstacle.columns = below(4), obstacle.rows = below(3), obstacle.spacing[0] = obstacle.spacing[1] = (float)number();
    fill(obstacle.points, sizeof obstacle.points);
    switch (below(13)) {
    CASE(0, sinew_world_set_ragdoll, world, IDS, index_of(3))
    CASE(1, sinew_world_set_ragdoll_strengths, world, IDS, index_of(14), IN(float))
    CASE(2, sinew_world_set_ragdoll_holds, world, IDS, IN(float))
    CASE(3, sinew_world_ragdolls, world, IDS, SIZED_OUT(SinewRagdoll))
    CASE(4, sinew_world_push, world, ID, index_of(15), below(2) ? (float *)numbers(12) : NULL, (float *)numbers(12))
    CASE(5, sinew_world_bodies, world, IDS, index_of(15), SIZED_OUT(SinewBodyPose))
    CASE(6, sinew_world_set_motor, world, IDS, index_of(14), (float)number(), (float)number())
    CASE(7, sinew_world_impacts, world, IDS, (SinewImpact *)room(capacity * sizeof(SinewImpact)), sizeof(SinewImpact), capacity,
         ONE(size_t))
    CASE(8, sinew_world_set_obstacles, world, &obstacle, below(2))
    CASE(9, sinew_world_move_obstacle, world, index_of(1), &obstacle)
    CASE(10, sinew_world_get_up, world, ID, index_of(2), (float)number())
    CASE(11, sinew_world_soft_bodies, world, IDS, index_of(2), SIZED_OUT(SinewSoftBody))
    CASE(12, sinew_world_push_soft_body, world, ID, index_of(2), below(2) ? (float *)numbers(12) : NULL, (float *)numbers(12))
    }
}

static void use_fluids(SinewWorld *world, size_t count) {
    size_t extra = 8 * below(2), capacity = below(4) ? 600 : below(40);
    switch (below(8)) {
    CASE(0, sinew_world_start_fluid, world, ID, index_of(2))
    CASE(1, sinew_world_stop_fluid, world, ID, index_of(2))
    CASE(2, sinew_world_set_fluid_flows, world, IDS, index_of(2), index_of(1), IN(float))
    CASE(3, sinew_world_fluids, world, IDS, index_of(2), SIZED_OUT(SinewFluid))
    CASE(4, sinew_world_fluid_particles, world, ID, index_of(2), (SinewFluidParticle *)room(capacity * sizeof(SinewFluidParticle)),
         capacity, ONE(size_t))
    CASE(5, sinew_world_fluid_volume, world, ID, index_of(2), (float *)room(capacity * sizeof(float)), capacity, ONE(size_t))
    CASE(6, sinew_world_fluid_surface, world, ID, index_of(2), (SinewSurfaceVertex *)room(capacity * sizeof(SinewSurfaceVertex)),
         capacity, (uint32_t *)room(12 * capacity), capacity, (size_t *)room(2 * sizeof(size_t)))
    CASE(7, sinew_world_sample_fluid, world, ID, index_of(2), (float *)numbers(12 * count), count,
         (SinewFluidSample *)room(count * sizeof(SinewFluidSample)))
    }
}

static void run_frames(SinewWorld *world, const SinewWorld *other, SinewPool *pool) {
    static char saved[1 << 20];
    static size_t saved_size;
    SinewWorldInfo info = {0};
    SinewExecutor executor;
    SinewGroundQueries rays;
    SinewEdgeEnd before = {index_of(3), index_of(2), ID}, after = {index_of(3), index_of(2), ID};
    sinew_world_info(world, &info, sizeof info, NULL);
    CHECK(sinew_executor_init(&executor, sizeof executor) == SINEW_OK);
    executor.pool = below(4) ? NULL : pool;
    size_t size = about(info.output_size), cut = about(saved_size);
    const SinewCharacterId *one = below(2) ? some_ids(1) : NULL;
    switch (below(14)) {
    CASE(9, sinew_world_set_recorded, world, some_ids(1), 1, below(4) > 0)
    CASE(10, sinew_world_save_recording, world, below(4) ? room(cut) : NULL, cut, ONE(size_t))
    CASE(0, sinew_world_update, world, number(), room(size), size, &executor)
    CASE(1, sinew_world_advance, world, number(), &executor)
    CASE(2, sinew_world_evaluate, world, room(size), size, &executor)
    CASE(3, sinew_world_snapshot, world, one, saved, below(8) ? sizeof saved : cut, &saved_size)
    CASE(4, sinew_world_restore, world, one, memcpy(keep(cut), saved, cut < saved_size ? cut : saved_size), cut)
    CASE(5, sinew_world_take_over, world, below(8) ? other : world)
    CASE(6, sinew_world_add_job, world, visit, NULL, ONE(uint32_t))
    CASE(7, sinew_world_add_edge, world, before, after)
    CASE(8, sinew_world_clear_jobs, world)
    default:
        if (TRY(sinew_world_query_ground, world, &executor, &rays, sizeof rays)) fill(rays.hits, rays.count * sizeof *rays.hits);
    }
}

static void read_pack(SinewPack *pack, size_t count) {
    size_t extra = 8 * below(2), joints = about(JOINTS);
    switch (below(14)) {
    CASE(0, sinew_pack_count, pack, index_of(11), ONE(uint32_t))
    CASE(1, sinew_pack_find, pack, index_of(11), below(2) ? "walk" : "\xff\x1b", ONE(uint32_t))
    CASE(2, sinew_pack_name, pack, index_of(11), index_of(4), ONE(SinewString))
    CASE(3, sinew_pack_joints, pack, (SinewJoint *)room(joints * sizeof(SinewJoint)), joints)
    CASE(4, sinew_pack_curves, pack, OUT(SinewCurve), count)
    CASE(5, sinew_clip_info, pack, index_of(4), SIZED(SinewClipInfo))
    CASE(6, sinew_clip_root_delta, pack, index_of(4), number(), number(), ONE(SinewRootTransform))
    CASE(7, sinew_mesh_info, pack, index_of(1), SIZED(SinewMeshInfo))
    CASE(8, sinew_mesh_primitives, pack, index_of(1), OUT(SinewPrimitive), count)
    CASE(9, sinew_mesh_skin, pack, index_of(1), (SinewSkinJoint *)room(joints * sizeof(SinewSkinJoint)), joints)
    CASE(10, sinew_parameter_info, pack, index_of(2), SIZED(SinewParameterInfo))
    CASE(11, sinew_pack_state_name, pack, index_of(4), index_of(2), ONE(SinewString))
    CASE(12, sinew_solver_info, pack, index_of(2), SIZED(SinewSolverInfo))
    CASE(13, sinew_effector_info, pack, index_of(2), SIZED(SinewEffectorInfo))
    }
}

// `other` may be of another skeleton.
static void call_kernels(SinewPack *pack, SinewPose *pose, const SinewPose *other, size_t count) {
    size_t joints = about(JOINTS), scratch = 0, size = about(48 * JOINTS);
    SinewMatrixLayout layout = {index_of(4), index_of(4), below(4) ? 0 : below(80), NULL, 0};
    SinewBlendInput inputs[2] = {{other, NULL, number()}, {other, NULL, number()}};
    SinewDeformDef deform;
    CHECK(sinew_deform_def_init(&deform, sizeof deform) == SINEW_OK);
    deform.skinning = index_of(3);
    // `sinew_deform` takes no count of matrices, so they must be as many as the pack's joints.
    uint32_t own_joints = 0;
    OK(sinew_pack_count, pack, SINEW_NAME_JOINT, &own_joints);
    bool deforms = below(2);
    if (deforms) sinew_deform_scratch_size(pack, 0, &scratch, NULL);
    else sinew_ik_scratch_size(pack, &scratch, NULL);
    scratch = about(scratch);
    switch (below(14)) {
    CASE(0, sinew_pose_joints, pack, pose, index_of(JOINTS), count, OUT(SinewTransform))
    CASE(1, sinew_pose_set_joints, pack, pose, index_of(JOINTS), count, IN(SinewTransform))
    CASE(2, sinew_pose_set_curves, pack, pose, index_of(2), count, IN(float))
    CASE(3, sinew_sample, pack, index_of(4), number(), index_of(5), pose)
    CASE(4, sinew_blend, pack, inputs, below(3), pose)
    CASE(5, sinew_overlay, pack, pose, other, number(), NULL)
    CASE(6, sinew_add_in_mesh_space, pack, pose, other, number(), NULL)
    CASE(7, sinew_subtract, pack, pose, other)
    CASE(8, sinew_local_to_model, pack, pose, (SinewMatrix3x4 *)room(48 * joints), joints)
    CASE(9, sinew_palette, pack, (SinewMatrix3x4 *)numbers(48 * joints), joints, &layout, room(size), size)
    CASE(10, sinew_drive, pack, pose)
    CASE(11, sinew_ik_clamp, pack, &pose, 1, room(scratch), scratch)
    CASE(12, sinew_ik_solve, pack, index_of(2), &pose, 1, NULL, targets(8), (SinewIkResult *)room(64), sizeof(SinewIkResult),
         room(scratch), scratch)
    CASE(13, sinew_deform, pack, index_of(1), &deform, (SinewMatrix3x4 *)numbers(48 * own_joints), (float *)numbers(256),
         8 * index_of(9), index_of(200), room(size), size, room(scratch), scratch)
    }
}

// Leaves NULL if the definition can't work.
static void replace_world(SinewWorld **world, SinewPack **packs) {
    SinewCrowdDef crowds[2];
    SinewWorldDef def;
    SinewDeformDef deform;
    SinewLod lod = {.size = sizeof lod, .mask = index_of(1)};
    OK(sinew_world_destroy, *world);
    CHECK(sinew_world_def_init(&def, sizeof def) == SINEW_OK && sinew_deform_def_init(&deform, sizeof deform) == SINEW_OK);
    deform.max_deformed = 1, deform.bounds = true;
    for (SinewCrowdDef *crowd = crowds; crowd < crowds + 2; crowd++) {
        CHECK(sinew_crowd_def_init(crowd, sizeof *crowd) == SINEW_OK);
        uint32_t which = below(PACKS);
        crowd->pack = packs[which];
        crowd->graph = which < 2 && below(3);
        crowd->capacity = below(12), crowd->max_layers = crowd->graph ? 0 : index_of(5);
        crowd->layout.format = index_of(4), crowd->layout.flip = index_of(4), crowd->space = index_of(2);
        crowd->root_motion = index_of(3), crowd->max_transitions = below(4), crowd->max_events = below(3);
        crowd->max_grounded = which == 0 ? below(4) : 0, crowd->curves = below(4);
        crowd->max_ragdolls = below(12), crowd->max_fluids = below(8);
        crowd->deform = below(2) ? &deform : NULL;
        if ((crowd->detail = below(2))) crowd->max_interpolated = below(3), crowd->lods = &lod, crowd->lod_count = below(2);
    }
    def.crowds = crowds, def.crowd_count = 2, def.max_workers = 1 + below(3), def.backend = below(2);
    def.max_attachments = below(4), def.max_user_jobs = below(3), def.max_user_edges = below(3);
    def.max_heights = below(8), def.max_recorded = below(3), def.recording_size = below(4) << 18;
    if (!TRY(sinew_world_create, &def, world)) return;
    sinew_world_spawn(*world, 0, known, 6, NULL);
    sinew_world_spawn(*world, 1, known + 6, 6, NULL);
}

int main(int argc, char **argv) {
    SinewPack *packs[PACKS] = {map("hero.sinew"), map("rigged.sinew"), map("layers.sinew"), map("skinned.sinew"),
                               map("ragdoll.sinew"), map("soft.sinew"), map("fluids.sinew")};
    SinewPose *poses[2 * PACKS];
    SinewWorld *worlds[2] = {NULL, NULL};
    SinewPool *pool;
    OK(sinew_pool_create, 3, &pool);
    for (size_t i = 0; i < 2 * PACKS; i++) poses[i] = new_pose(packs[i % PACKS]);
    if (argc > 2) seed = strtoull(argv[2], NULL, 10);

    for (long calls = argc > 1 ? atol(argv[1]) : 80000; calls > 0; calls--, free_buffers()) {
        uint32_t world = below(16) == 0, pack = below(PACKS), count = below(2) ? 1 : below(10), kind = below(430);
        if (kind == 0 || (!worlds[world] && kind < 100)) replace_world(&worlds[world], packs);
        else if (kind < 130) change_characters(worlds[world], count);
        else if (kind < 190) read_characters(worlds[world], count);
        else if (kind < 240) run_frames(worlds[world], worlds[!world], pool);
        else if (kind < 270) read_pack(packs[pack], count);
        else if (kind < 300) call_kernels(packs[pack], poses[pack], poses[PACKS + (below(8) ? pack : 0)], count);
        else if (kind < 380) use_bodies(worlds[world], count);
        else use_fluids(worlds[world], count);
    }
    check_that_each_call_passed_and_failed();

    for (size_t i = 0; i < 2; i++) OK(sinew_world_destroy, worlds[i]);
    for (size_t i = 0; i < 2 * PACKS; i++) free(poses[i]);
    for (size_t i = 0; i < PACKS; i++) OK(sinew_pack_close, packs[i]);
    OK(sinew_pool_destroy, pool);
    return 0;
}
