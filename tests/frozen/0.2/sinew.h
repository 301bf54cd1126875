#ifndef SINEW_H
#define SINEW_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#ifdef __cplusplus
#define SINEW_ENUM(name) enum name : uint32_t
#else
#define SINEW_ENUM(name) typedef uint32_t name; enum name
#endif
#define SINEW_VERSION_MAJOR 0
#define SINEW_VERSION_MINOR 1
#define SINEW_VERSION_PATCH 0
#define SINEW_VERSION (((SINEW_VERSION_MAJOR * 10000) + (SINEW_VERSION_MINOR * 100)) + SINEW_VERSION_PATCH)
#define SINEW_MESSAGE_SIZE 496
#define SINEW_NONE UINT32_MAX
#define SINEW_PACK_ALIGNMENT 64
#define SINEW_AUTOMATIC UINT32_MAX
#define SINEW_BATCH_SIZE 8
#define SINEW_POSE_ALIGNMENT 32
SINEW_ENUM(SinewStatus) {
    SINEW_OK = 0,
    SINEW_ERROR_NULL = 1,
    SINEW_ERROR_MISALIGNED = 2,
    SINEW_ERROR_SHORT_BUFFER = 3,
    SINEW_ERROR_INVALID = 4,
    SINEW_ERROR_OUT_OF_RANGE = 5,
    SINEW_ERROR_NOT_FOUND = 6,
    SINEW_ERROR_STALE_ID = 7,
    SINEW_ERROR_FULL = 8,
    SINEW_ERROR_OUT_OF_MEMORY = 9,
    SINEW_ERROR_BUSY = 10,
    SINEW_ERROR_IN_USE = 11,
    SINEW_ERROR_IO = 12,
    SINEW_ERROR_BAD_PACK = 13,
    SINEW_ERROR_UNSUPPORTED = 14,
    SINEW_ERROR_INTERNAL = 15,
};
SINEW_ENUM(SinewDirection) {
    SINEW_DIRECTION_PLUS_X = 0,
    SINEW_DIRECTION_MINUS_X = 1,
    SINEW_DIRECTION_PLUS_Y = 2,
    SINEW_DIRECTION_MINUS_Y = 3,
    SINEW_DIRECTION_PLUS_Z = 4,
    SINEW_DIRECTION_MINUS_Z = 5,
};
SINEW_ENUM(SinewSpaceKind) {
    SINEW_SPACE_PACK = 0,
    SINEW_SPACE_UNREAL = 1,
    SINEW_SPACE_UNITY = 2,
    SINEW_SPACE_GODOT = 3,
};
SINEW_ENUM(SinewLogLevel) {
    SINEW_LOG_ERROR = 0,
    SINEW_LOG_WARNING = 1,
};
SINEW_ENUM(SinewNameKind) {
    SINEW_NAME_JOINT = 0,
    SINEW_NAME_CURVE = 1,
    SINEW_NAME_CLIP = 2,
    SINEW_NAME_MASK = 3,
    SINEW_NAME_EVENT = 4,
    SINEW_NAME_PARAMETER = 5,
    SINEW_NAME_NODE = 6,
    SINEW_NAME_SOLVER = 7,
    SINEW_NAME_EFFECTOR = 8,
    SINEW_NAME_FOOT = 9,
    SINEW_NAME_MESH = 10,
    SINEW_NAME_PARTICLE_SYSTEM = 11,
    SINEW_NAME_COLLIDER = 12,
    SINEW_NAME_SIMULATION = 13,
    SINEW_NAME_SLOT = 14,
    SINEW_NAME_INPUT = 15,
    SINEW_NAME_SOCKET = 16,
    SINEW_NAME_BODY = 17,
    SINEW_NAME_CONSTRAINT = 18,
    SINEW_NAME_FLUID = 19,
};
SINEW_ENUM(SinewClipKind) {
    SINEW_CLIP_POSE = 0,
    SINEW_CLIP_ADDITIVE = 1,
    SINEW_CLIP_MESH_ADDITIVE = 2,
};
SINEW_ENUM(SinewSkinning) {
    SINEW_SKINNING_AUTHORED = 0,
    SINEW_SKINNING_LINEAR = 1,
    SINEW_SKINNING_DUAL_QUATERNION = 2,
};
SINEW_ENUM(SinewColliderShape) {
    SINEW_COLLIDER_SHAPE_SPHERE = 0,
    SINEW_COLLIDER_SHAPE_CAPSULE = 1,
    SINEW_COLLIDER_SHAPE_PLANE = 2,
};
SINEW_ENUM(SinewSimulationKind) {
    SINEW_SIMULATION_SPRINGS = 0,
    SINEW_SIMULATION_MASS_SPRINGS = 1,
    SINEW_SIMULATION_CLOTH = 2,
    SINEW_SIMULATION_FLESH = 3,
    SINEW_SIMULATION_SOFT_BODY = 4,
};
SINEW_ENUM(SinewBodyShape) {
    SINEW_BODY_SHAPE_POINT = 0,
    SINEW_BODY_SHAPE_SPHERE = 1,
    SINEW_BODY_SHAPE_CAPSULE = 2,
    SINEW_BODY_SHAPE_BOX = 3,
};
SINEW_ENUM(SinewConstraintKind) {
    SINEW_CONSTRAINT_BALL = 0,
    SINEW_CONSTRAINT_PIN = 1,
    SINEW_CONSTRAINT_PRISMATIC = 2,
    SINEW_CONSTRAINT_FIXED = 3,
};
SINEW_ENUM(SinewMatrixFormat) {
    SINEW_MATRIX_ROW_MAJOR_3X4 = 0,
    SINEW_MATRIX_COLUMN_MAJOR_3X4 = 1,
    SINEW_MATRIX_ROW_MAJOR_4X4 = 2,
    SINEW_MATRIX_COLUMN_MAJOR_4X4 = 3,
};
SINEW_ENUM(SinewFlip) {
    SINEW_FLIP_NONE = 0,
    SINEW_FLIP_X = 1,
    SINEW_FLIP_Y = 2,
    SINEW_FLIP_Z = 3,
};
SINEW_ENUM(SinewOutputKind) {
    SINEW_OUTPUT_PALETTE = 0,
    SINEW_OUTPUT_MODEL = 1,
};
SINEW_ENUM(SinewOutputSpace) {
    SINEW_OUTPUT_SPACE_WORLD = 0,
    SINEW_OUTPUT_SPACE_CHARACTER = 1,
};
SINEW_ENUM(SinewWrites) {
    SINEW_WRITES_AUTOMATIC = 0,
    SINEW_WRITES_CACHED = 1,
    SINEW_WRITES_STREAMED = 2,
};
SINEW_ENUM(SinewRootMotionMode) {
    SINEW_ROOT_MOTION_OFF = 0,
    SINEW_ROOT_MOTION_REPORT = 1,
    SINEW_ROOT_MOTION_APPLY = 2,
};
SINEW_ENUM(SinewDeformOutput) {
    SINEW_DEFORM_OUTPUT_VERTICES = 0,
    SINEW_DEFORM_OUTPUT_MATRICES = 1,
    SINEW_DEFORM_OUTPUT_DUAL_QUATERNIONS = 2,
    SINEW_DEFORM_OUTPUT_SCALED_DUAL_QUATERNIONS = 3,
};
SINEW_ENUM(SinewBackend) {
    SINEW_BACKEND_FASTEST = 0,
    SINEW_BACKEND_PORTABLE = 1,
};
SINEW_ENUM(SinewLayerMode) {
    SINEW_LAYER_BLEND = 0,
    SINEW_LAYER_OVERLAY = 1,
    SINEW_LAYER_ADD = 2,
};
SINEW_ENUM(SinewPlayback) {
    SINEW_PLAYBACK_CLAMP = 0,
    SINEW_PLAYBACK_LOOP = 1,
    SINEW_PLAYBACK_PING_PONG = 2,
    SINEW_PLAYBACK_REVERSE_CLAMP = 3,
    SINEW_PLAYBACK_REVERSE_LOOP = 4,
};
SINEW_ENUM(SinewParameterKind) {
    SINEW_PARAMETER_FLOAT = 0,
    SINEW_PARAMETER_INT = 1,
    SINEW_PARAMETER_BOOL = 2,
    SINEW_PARAMETER_TRIGGER = 3,
};
SINEW_ENUM(SinewEnding) {
    SINEW_ENDING_FADE_OUT = 0,
    SINEW_ENDING_HOLD = 1,
    SINEW_ENDING_LOOP = 2,
};
SINEW_ENUM(SinewPlayRoot) {
    SINEW_PLAY_ROOT_AS_LAYER = 0,
    SINEW_PLAY_ROOT_ON = 1,
    SINEW_PLAY_ROOT_OFF = 2,
};
SINEW_ENUM(SinewOutcome) {
    SINEW_OUTCOME_PLAYING = 0,
    SINEW_OUTCOME_FINISHED = 1,
    SINEW_OUTCOME_INTERRUPTED = 2,
    SINEW_OUTCOME_UNKNOWN = 3,
};
SINEW_ENUM(SinewEventKind) {
    SINEW_EVENT_MOMENT = 0,
    SINEW_EVENT_BEGIN = 1,
    SINEW_EVENT_END = 2,
    SINEW_EVENT_ENTER = 3,
    SINEW_EVENT_LEAVE = 4,
    SINEW_EVENT_FINISHED = 5,
    SINEW_EVENT_INTERRUPTED = 6,
};
SINEW_ENUM(SinewIkMethod) {
    SINEW_IK_METHOD_TWO_BONE = 0,
    SINEW_IK_METHOD_AIM = 1,
    SINEW_IK_METHOD_CCD = 2,
    SINEW_IK_METHOD_FABRIK = 3,
    SINEW_IK_METHOD_JACOBIAN = 4,
};
SINEW_ENUM(SinewIkSpace) {
    SINEW_IK_SPACE_MODEL = 0,
    SINEW_IK_SPACE_WORLD = 1,
    SINEW_IK_SPACE_OFFSET = 2,
};
SINEW_ENUM(SinewIkStatus) {
    SINEW_IK_OFF = 0,
    SINEW_IK_ARRIVED = 1,
    SINEW_IK_TOO_FAR = 2,
    SINEW_IK_TOO_NEAR = 3,
    SINEW_IK_STOPPED = 4,
    SINEW_IK_INVALID = 5,
};
SINEW_ENUM(SinewJointSpace) {
    SINEW_JOINT_SPACE_LOCAL = 0,
    SINEW_JOINT_SPACE_MODEL = 1,
    SINEW_JOINT_SPACE_WORLD = 2,
};
SINEW_ENUM(SinewPosePoint) {
    SINEW_POSE_POINT_BEFORE_IK = 0,
    SINEW_POSE_POINT_AFTER_IK = 1,
    SINEW_POSE_POINT_AFTER_DYNAMICS = 2,
};
SINEW_ENUM(SinewGoal) {
    SINEW_GOAL_ROAM = 0,
    SINEW_GOAL_POINT = 1,
    SINEW_GOAL_DIRECTION = 2,
    SINEW_GOAL_MANUAL = 3,
    SINEW_GOAL_ABSENT = 4,
};
SINEW_ENUM(SinewParticleColliderKind) {
    SINEW_PARTICLE_COLLIDER_PLANE = 0,
    SINEW_PARTICLE_COLLIDER_CAPSULE = 1,
};
SINEW_ENUM(SinewObstacleKind) {
    SINEW_OBSTACLE_PLANE = 0,
    SINEW_OBSTACLE_BOX = 1,
    SINEW_OBSTACLE_CAPSULE = 2,
    SINEW_OBSTACLE_TRIANGLE = 3,
    SINEW_OBSTACLE_HEIGHT_FIELD = 4,
};
SINEW_ENUM(SinewRagdollMode) {
    SINEW_RAGDOLL_OFF = 0,
    SINEW_RAGDOLL_LIMP = 1,
    SINEW_RAGDOLL_POWERED = 2,
};
SINEW_ENUM(SinewEdgeEndKind) {
    SINEW_EDGE_END_JOB = 0,
    SINEW_EDGE_END_CHARACTER = 1,
    SINEW_EDGE_END_CROWD = 2,
};
typedef struct SinewBatch SinewBatch;
typedef struct SinewInertialization SinewInertialization;
typedef struct SinewJobContext SinewJobContext;
typedef struct SinewMask SinewMask;
typedef struct SinewPack SinewPack;
typedef struct SinewPool SinewPool;
typedef struct SinewPose SinewPose;
typedef struct SinewWorld SinewWorld;
typedef struct SinewSpace {
    SinewDirection right;
    SinewDirection up;
    SinewDirection forward;
    float units_per_metre;
} SinewSpace;
typedef struct SinewError {
    SinewStatus status;
    uint32_t skipped;
    uint64_t item;
    char message[SINEW_MESSAGE_SIZE];
} SinewError;
typedef struct SinewMatrix3x4 {
    float rows[3][4];
} SinewMatrix3x4;
typedef struct SinewHost {
    void *(*allocate)(void *user, size_t size, size_t alignment);
    void (*deallocate)(void *user, void *memory, size_t size);
    void (*log)(void *user, SinewLogLevel level, const char *message);
    void *user;
} SinewHost;
typedef struct SinewString {
    const char *data;
    size_t length;
} SinewString;
typedef struct SinewPackInfo {
    uint64_t hash;
    uint64_t skeleton_id;
    uint64_t bytes;
} SinewPackInfo;
typedef struct SinewJoint {
    SinewMatrix3x4 inverse_bind;
    uint32_t parent;
} SinewJoint;
typedef struct SinewCurve {
    SinewString mesh;
    uint32_t morph;
} SinewCurve;
typedef struct SinewSocket {
    SinewMatrix3x4 offset;
    uint32_t joint;
} SinewSocket;
typedef struct SinewClipEvent {
    double time;
    uint32_t name;
    uint32_t reserved;
} SinewClipEvent;
typedef struct SinewContact {
    double start;
    double end;
    uint32_t joint;
    uint32_t reserved;
} SinewContact;
typedef struct SinewClipRange {
    double start;
    double end;
    uint32_t name;
    uint32_t reserved;
} SinewClipRange;
typedef struct SinewClipInfo {
    double duration;
    SinewClipKind kind;
    bool looping;
    bool has_root_motion;
    float travel_velocity[3];
    float max_error;
    const SinewClipEvent *events;
    size_t event_count;
    const SinewClipEvent *markers;
    size_t marker_count;
    const SinewContact *contacts;
    size_t contact_count;
    const SinewClipRange *ranges;
    size_t range_count;
    size_t section_count;
} SinewClipInfo;
typedef struct SinewRootTransform {
    double translation[3];
    double yaw;
} SinewRootTransform;
typedef struct SinewVertex {
    float position[3];
    float normal[3];
    float uv[2];
} SinewVertex;
typedef struct SinewInfluences {
    uint16_t joints[4];
    float weights[4];
} SinewInfluences;
typedef struct SinewMeshInfo {
    const SinewVertex *vertices;
    const float *tangents;
    const SinewInfluences *influences;
    const uint32_t *indices;
    uint32_t vertex_count;
    uint32_t index_count;
    uint32_t influences_per_vertex;
    uint32_t skin_joint_count;
    uint32_t primitive_count;
    uint32_t morph_count;
    uint32_t cache_frames;
    SinewSkinning skinning;
    bool shares_binds;
} SinewMeshInfo;
typedef struct SinewPrimitive {
    SinewString material;
    float base_color[4];
    uint32_t first_index;
    uint32_t index_count;
} SinewPrimitive;
typedef struct SinewSkinJoint {
    SinewMatrix3x4 inverse_bind;
    uint32_t joint;
} SinewSkinJoint;
typedef struct SinewMorphDelta {
    float position[3];
    float normal[3];
    uint32_t vertex;
    uint32_t reserved;
} SinewMorphDelta;
typedef struct SinewMorph {
    const SinewMorphDelta *deltas;
    const float *tangent_deltas;
    uint32_t delta_count;
    uint32_t curve;
} SinewMorph;
typedef struct SinewCollider {
    uint32_t joint;
    SinewColliderShape shape;
    float ends[2][3];
    float radius;
} SinewCollider;
typedef struct SinewClothVertex {
    float position[3];
    float share;
    float normal[3];
    uint32_t triangle;
    float tangent[3];
    uint32_t reserved;
} SinewClothVertex;
typedef struct SinewSimulationInfo {
    const uint32_t *triangles;
    const SinewClothVertex *vertices;
    SinewSimulationKind kind;
    uint32_t point_count;
    uint32_t triangle_count;
    uint32_t mesh;
    float rate;
    uint64_t tetrahedron_count;
    const uint32_t *tetrahedra;
} SinewSimulationInfo;
typedef struct SinewBodyInfo {
    uint32_t joint;
    SinewBodyShape shape;
    float half_size[3];
    float radius;
    float offset[3];
    float rotation[4];
    float mass;
    float inertia[3];
    float friction;
    float restitution;
    bool is_ragdoll;
    bool places_joint;
    bool is_private;
} SinewBodyInfo;
typedef struct SinewConstraintInfo {
    SinewConstraintKind kind;
    uint32_t bodies[2];
    float anchor[3];
    float frames[2][4];
    float limits[3][2];
    float friction;
    float stiffness;
    float damping;
    float motor_speed;
    float motor_force;
} SinewConstraintInfo;
typedef struct SinewMatrixLayout {
    SinewMatrixFormat format;
    SinewFlip flip;
    size_t stride;
    const uint16_t *joints;
    size_t joint_count;
} SinewMatrixLayout;
typedef struct SinewDeformDef {
    size_t size;
    SinewDeformOutput output;
    SinewSkinning skinning;
    uint32_t stride;
    uint32_t position;
    uint32_t normal;
    uint32_t tangent;
    const uint16_t *meshes;
    size_t mesh_count;
    uint32_t max_deformed;
    bool bounds;
    uint8_t reserved[3];
} SinewDeformDef;
typedef struct SinewLod {
    size_t size;
    const uint16_t *joints;
    size_t joint_count;
    uint32_t mask;
    bool skips_dynamics;
    uint8_t reserved[3];
} SinewLod;
typedef struct SinewCrowdDef {
    size_t size;
    const SinewPack *pack;
    const SinewPack *source;
    uint32_t capacity;
    uint32_t max_layers;
    SinewMatrixLayout layout;
    size_t character_stride;
    SinewOutputKind output;
    SinewOutputSpace space;
    SinewWrites writes;
    SinewRootMotionMode root_motion;
    uint32_t max_transitions;
    uint32_t max_events;
    uint32_t max_grounded;
    const SinewDeformDef *deform;
    uint32_t max_interpolated;
    uint32_t max_particles;
    const SinewLod *lods;
    size_t lod_count;
    bool detail;
    bool graph;
    bool curves;
    bool flock;
    bool dynamics;
    uint8_t reserved[3];
    uint32_t max_added_clips;
    uint32_t max_overrides;
    uint32_t max_tracked;
    bool host_stages;
    uint8_t reserved_too[3];
    uint32_t max_warp_targets;
    uint32_t max_ragdolls;
    uint32_t max_fluids;
    uint32_t reserved_last;
} SinewCrowdDef;
typedef struct SinewWorldDef {
    size_t size;
    const SinewCrowdDef *crowds;
    size_t crowd_count;
    void *memory;
    size_t memory_size;
    SinewHost host;
    uint32_t max_workers;
    uint32_t max_attachments;
    uint32_t max_user_jobs;
    uint32_t max_user_edges;
    SinewBackend backend;
    uint8_t reserved[4];
    SinewSpace space;
    uint32_t key_cache_size;
    uint32_t max_obstacles;
    uint32_t max_heights;
    uint8_t reserved_too[4];
    uint32_t max_recorded;
    uint32_t recording_size;
} SinewWorldDef;
typedef struct SinewWorldInfo {
    size_t output_size;
    size_t character_count;
    SinewString backend;
    size_t snapshot_size;
    size_t cached_key_bytes;
} SinewWorldInfo;
typedef struct SinewCrowdInfo {
    size_t state_size;
    size_t character_snapshot_size;
} SinewCrowdInfo;
typedef struct SinewCharacterId {
    uint32_t place;
    uint32_t generation;
} SinewCharacterId;
typedef struct SinewLayer {
    size_t size;
    double time;
    uint32_t clip;
    float weight;
    float speed;
    uint32_t mask;
    SinewLayerMode mode;
    SinewPlayback playback;
} SinewLayer;
typedef struct SinewParameterInfo {
    SinewParameterKind kind;
    float initial;
    float range[2];
} SinewParameterInfo;
typedef struct SinewControlField {
    uint32_t parameter;
    uint32_t offset;
} SinewControlField;
typedef struct SinewCurrentState {
    uint32_t state;
    uint32_t previous;
    float weight;
    float time;
    float progress;
} SinewCurrentState;
typedef struct SinewTakenTransition {
    double seconds_ago;
    SinewString condition;
    uint32_t from;
    uint32_t to;
    float duration;
} SinewTakenTransition;
typedef struct SinewPlayingClip {
    double time;
    uint32_t clip;
    float weight;
    uint32_t mask;
    bool mirrored;
} SinewPlayingClip;
typedef struct SinewBlendSpaceInfo {
    uint32_t axis_count;
    uint32_t parameters[2];
    uint32_t sample_count;
    uint32_t triangle_count;
} SinewBlendSpaceInfo;
typedef struct SinewBlendSample {
    float position[2];
    uint32_t node;
    uint32_t clip;
} SinewBlendSample;
typedef struct SinewPlay {
    size_t size;
    double start;
    uint32_t clip;
    float fade_in;
    float fade_out;
    float rate;
    uint32_t mask;
    SinewEnding ending;
    SinewPlayRoot root_motion;
    bool inertialize;
    uint8_t reserved[3];
} SinewPlay;
typedef struct SinewSlotState {
    double time;
    uint32_t clip;
    uint32_t ticket;
    uint32_t section;
    float rate;
    float weight;
} SinewSlotState;
typedef struct SinewFiredEvent {
    SinewCharacterId character;
    uint32_t name;
    uint32_t clip;
    float time;
    float weight;
    bool mirrored;
    bool interrupted;
    uint16_t item;
    SinewEventKind kind;
    uint32_t source;
    uint32_t number;
    float values[4];
} SinewFiredEvent;
typedef struct SinewRootMotion {
    float translation[3];
    float yaw;
} SinewRootMotion;
typedef struct SinewByteRange {
    size_t offset;
    size_t size;
} SinewByteRange;
typedef struct SinewStreamRequest {
    const SinewPack *pack;
    SinewByteRange bytes;
    uint32_t clip;
    bool load;
} SinewStreamRequest;
typedef struct SinewSolverInfo {
    SinewIkMethod method;
    uint32_t first_effector;
    uint32_t effector_count;
    float tolerance;
    uint32_t iterations;
} SinewSolverInfo;
typedef struct SinewEffectorInfo {
    uint32_t joint;
    float inner_reach;
    float outer_reach;
} SinewEffectorInfo;
typedef struct SinewIkTarget {
    float position[3];
    float weight;
    SinewIkSpace space;
    float rotation_weight;
    float pole_weight;
    float pole[3];
    float rotation[4];
} SinewIkTarget;
typedef struct SinewIkResult {
    SinewIkStatus status;
    float distance;
    uint32_t iterations;
} SinewIkResult;
typedef void (*SinewTask)(void *context);
typedef struct SinewExecutor {
    size_t size;
    SinewPool *pool;
    void (*run_tasks)(void *user, uint32_t count, SinewTask task, void *context);
    void *user;
    size_t concurrency;
} SinewExecutor;
typedef struct SinewFrameStats {
    uint64_t characters_posed;
    uint64_t joints_posed;
    uint64_t clips_sampled;
    uint64_t ik_solves;
    uint64_t transitions_started;
    uint64_t transitions_cut;
    uint64_t events_dropped;
    uint64_t vertices_deformed;
    uint64_t particles;
    uint64_t particles_dropped;
    uint64_t dynamics_steps;
    uint64_t dynamics_resets;
    uint64_t searches;
    uint64_t bodies_stepped;
    uint64_t fluids_waiting;
} SinewFrameStats;
typedef struct SinewTransform {
    float translation[3];
    float rotation[4];
    float scale[3];
} SinewTransform;
typedef struct SinewOverride {
    size_t size;
    SinewTransform transform;
    float translation_weight;
    float rotation_weight;
    float scale_weight;
    uint32_t joint;
    SinewJointSpace space;
    bool adds;
    uint8_t reserved[3];
} SinewOverride;
typedef void (*SinewStageHook)(void *user, SinewBatch *batch);
typedef struct SinewFootPlacement {
    float weight;
    float lock;
} SinewFootPlacement;
typedef struct SinewGroundQuery {
    float origin[3];
    float length;
    float direction[3];
    uint32_t place;
} SinewGroundQuery;
typedef struct SinewGroundHit {
    float normal[3];
    float distance;
} SinewGroundHit;
typedef struct SinewGroundQueries {
    const SinewGroundQuery *queries;
    SinewGroundHit *hits;
    size_t count;
    size_t left_out;
} SinewGroundQueries;
typedef struct SinewFootStatus {
    float contact;
    float time_to_footfall;
    bool locked;
} SinewFootStatus;
typedef struct SinewTrajectoryPoint {
    float seconds;
    float position[2];
    float facing[2];
} SinewTrajectoryPoint;
typedef struct SinewMatchStatus {
    double time;
    float controller_translation[3];
    float controller_yaw;
    uint32_t search_number;
    float seconds_ago;
    uint32_t clip;
    float cost;
    bool playing;
    bool mirrored;
    bool jumped;
} SinewMatchStatus;
typedef struct SinewWarpTarget {
    float position[3];
    float facing[3];
    uint32_t moves;
    uint32_t ignores_height;
} SinewWarpTarget;
typedef struct SinewAgent {
    size_t size;
    SinewGoal goal;
    float target[2];
    float pace;
    uint16_t group;
    uint8_t reserved[6];
} SinewAgent;
typedef struct SinewParticle {
    float position[3];
    float age;
    float velocity[3];
    float lifetime;
} SinewParticle;
typedef struct SinewParticleCollider {
    SinewParticleColliderKind kind;
    float point[3];
    float other[3];
    float radius;
} SinewParticleCollider;
typedef struct SinewAttractor {
    float position[3];
    float strength;
    float radius;
} SinewAttractor;
typedef struct SinewDynamics {
    size_t size;
    float weight;
    float wind[3];
} SinewDynamics;
typedef struct SinewObstacle {
    size_t size;
    const float *heights;
    SinewObstacleKind kind;
    float points[3][3];
    float rotation[4];
    float radius;
    float spacing[2];
    uint32_t columns;
    uint32_t rows;
    float grip;
    float velocity[3];
    uint32_t reserved;
} SinewObstacle;
typedef struct SinewBodyPose {
    float position[3];
    float rotation[4];
    float velocity[3];
    float spin[3];
    bool is_simulated;
    bool is_asleep;
} SinewBodyPose;
typedef struct SinewImpact {
    SinewCharacterId character;
    SinewCharacterId other_character;
    uint32_t body;
    uint32_t other;
    float point[3];
    float normal[3];
    float speed;
    float impulse;
} SinewImpact;
typedef struct SinewRagdoll {
    SinewRagdollMode mode;
    float weight;
    float position[3];
    float velocity[3];
    bool is_asleep;
    bool is_face_up;
} SinewRagdoll;
typedef struct SinewBounds {
    float min[3];
    float max[3];
} SinewBounds;
typedef struct SinewSoftBody {
    float position[3];
    float rotation[4];
    float velocity[3];
    float spin[3];
    SinewBounds bounds;
    float volume;
    float damage;
    bool is_simulated;
    bool is_asleep;
} SinewSoftBody;
typedef struct SinewFluid {
    SinewMatrix3x4 tank;
    uint32_t cells[3];
    SinewBounds bounds;
    float centre[3];
    float velocity[3];
    float volume;
    float molten;
    uint32_t particles;
    uint32_t dropped;
    bool is_running;
} SinewFluid;
typedef struct SinewFluidParticle {
    float position[3];
    float age;
    float velocity[3];
    float temperature;
} SinewFluidParticle;
typedef struct SinewSurfaceVertex {
    float position[3];
    float normal[3];
} SinewSurfaceVertex;
typedef struct SinewFluidSample {
    float amount;
    float velocity[3];
    float pressure;
} SinewFluidSample;
typedef struct SinewDetail {
    size_t size;
    float importance;
    uint8_t interval;
    uint8_t lod;
    bool on_screen;
    bool interpolate;
} SinewDetail;
typedef struct SinewBudget {
    size_t size;
    uint64_t joints;
    double milliseconds;
    double (*clock)(void *user);
    void *user;
    uint8_t max_interval;
    uint8_t reserved[7];
} SinewBudget;
typedef struct SinewProfiler {
    void (*begin_zone)(void *user, uint32_t worker, const char *name);
    void (*end_zone)(void *user, uint32_t worker);
    void *user;
} SinewProfiler;
typedef struct SinewStageTimes {
    double advance;
    double local_pose;
    double ik;
    double model_pose;
    double output;
    double user_job;
    double deform;
    double flock;
    double particles;
    double dynamics;
    double matching;
    double rigid_bodies;
    double soft_bodies;
    double fluids;
} SinewStageTimes;
typedef struct SinewWorldMemory {
    size_t state;
    size_t pools;
    size_t scratch;
    size_t plans;
    size_t schedule;
    size_t output;
} SinewWorldMemory;
typedef struct SinewPackMemory {
    size_t skeleton;
    size_t clips;
    size_t motion;
    size_t graph;
    size_t ik;
    size_t meshes;
    size_t other;
    size_t dynamics;
} SinewPackMemory;
typedef void (*SinewJob)(void *user, uint32_t worker, const SinewJobContext *context);
typedef struct SinewEdgeEnd {
    SinewEdgeEndKind kind;
    uint32_t index;
    SinewCharacterId character;
} SinewEdgeEnd;
typedef struct SinewBlendInput {
    const SinewPose *pose;
    const SinewMask *mask;
    float weight;
} SinewBlendInput;
typedef struct SinewMovingPose {
    const SinewPose *pose;
    const SinewPose *other;
    float seconds;
} SinewMovingPose;
#ifdef __cplusplus
extern "C" {
#endif // __cplusplus
uint32_t sinew_version(void);
SinewStatus sinew_space_init(SinewSpace *space, SinewSpaceKind kind, SinewError *error);
SinewStatus sinew_space_from_pack(const SinewSpace *space, SinewMatrix3x4 *matrix, SinewError *error);
SinewStatus sinew_pack_open(const void *data, size_t size, const SinewHost *host, SinewPack **pack,
        SinewError *error);
SinewStatus sinew_pack_map(const char *path, const SinewHost *host, SinewPack **pack, SinewError *error);
SinewStatus sinew_pack_verify(const SinewPack *pack, SinewError *error);
SinewStatus sinew_pack_close(SinewPack *pack, SinewError *error);
SinewStatus sinew_pack_count(const SinewPack *pack, SinewNameKind kind, uint32_t *count, SinewError *error);
SinewStatus sinew_pack_find(const SinewPack *pack, SinewNameKind kind, const char *name, uint32_t *index,
        SinewError *error);
SinewStatus sinew_pack_name(const SinewPack *pack, SinewNameKind kind, uint32_t index, SinewString *name,
        SinewError *error);
SinewStatus sinew_pack_info(const SinewPack *pack, SinewPackInfo *info, size_t info_size, SinewError *error);
SinewStatus sinew_pack_joints(const SinewPack *pack, SinewJoint *joints, size_t capacity, SinewError *error);
SinewStatus sinew_pack_curves(const SinewPack *pack, SinewCurve *curves, size_t capacity, SinewError *error);
SinewStatus sinew_pack_mask_weights(const SinewPack *pack, uint32_t mask, float *weights, size_t capacity,
        SinewError *error);
SinewStatus sinew_pack_sockets(const SinewPack *pack, SinewSocket *sockets, size_t capacity,
        SinewError *error);
SinewStatus sinew_clip_info(const SinewPack *pack, uint32_t clip, SinewClipInfo *info, size_t info_size,
        SinewError *error);
SinewStatus sinew_clip_root_delta(const SinewPack *pack, uint32_t clip, double from, double to,
        SinewRootTransform *delta, SinewError *error);
SinewStatus sinew_mesh_info(const SinewPack *pack, uint32_t mesh, SinewMeshInfo *info, size_t info_size,
        SinewError *error);
SinewStatus sinew_mesh_primitives(const SinewPack *pack, uint32_t mesh, SinewPrimitive *primitives,
        size_t capacity, SinewError *error);
SinewStatus sinew_mesh_skin(const SinewPack *pack, uint32_t mesh, SinewSkinJoint *joints, size_t capacity,
        SinewError *error);
SinewStatus sinew_mesh_morphs(const SinewPack *pack, uint32_t mesh, SinewMorph *morphs, size_t capacity,
        SinewError *error);
SinewStatus sinew_mesh_morph_weights(const SinewPack *pack, uint32_t mesh, const float *curves,
        size_t curve_count, float *weights, size_t capacity, SinewError *error);
SinewStatus sinew_pack_colliders(const SinewPack *pack, SinewCollider *colliders, size_t capacity,
        SinewError *error);
SinewStatus sinew_simulation_info(const SinewPack *pack, uint32_t simulation, SinewSimulationInfo *info,
        size_t info_size, SinewError *error);
SinewStatus sinew_simulation_vertices(const SinewPack *pack, uint32_t simulation, uint32_t mesh,
        const SinewClothVertex **vertices, SinewError *error);
SinewStatus sinew_body_info(const SinewPack *pack, uint32_t body, SinewBodyInfo *info, size_t info_size,
        SinewError *error);
SinewStatus sinew_bodies_meet(const SinewPack *pack, uint32_t first, uint32_t second, bool *meet,
        SinewError *error);
SinewStatus sinew_constraint_info(const SinewPack *pack, uint32_t constraint, SinewConstraintInfo *info,
        size_t info_size, SinewError *error);
SinewStatus sinew_crowd_def_init(SinewCrowdDef *def, size_t size);
SinewStatus sinew_world_def_init(SinewWorldDef *def, size_t size);
SinewStatus sinew_world_memory_size(const SinewWorldDef *def, size_t *size, SinewError *error);
SinewStatus sinew_world_create(const SinewWorldDef *def, SinewWorld **world, SinewError *error);
SinewStatus sinew_world_destroy(SinewWorld *world, SinewError *error);
SinewStatus sinew_world_info(const SinewWorld *world, SinewWorldInfo *info, size_t info_size,
        SinewError *error);
SinewStatus sinew_crowd_info(const SinewWorld *world, uint32_t crowd, SinewCrowdInfo *info, size_t info_size,
        SinewError *error);
SinewStatus sinew_world_spawn(SinewWorld *world, uint32_t crowd, SinewCharacterId *ids, size_t count,
        SinewError *error);
SinewStatus sinew_world_despawn(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        SinewError *error);
SinewStatus sinew_world_contains(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        bool *alive, SinewError *error);
SinewStatus sinew_world_characters(const SinewWorld *world, SinewCharacterId *ids, size_t capacity,
        SinewError *error);
SinewStatus sinew_world_output_offsets(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        size_t *offsets, SinewError *error);
SinewStatus sinew_world_set_transforms(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        const SinewMatrix3x4 *transforms, SinewError *error);
SinewStatus sinew_world_transforms(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        SinewMatrix3x4 *transforms, SinewError *error);
SinewStatus sinew_world_attach(SinewWorld *world, SinewCharacterId child, SinewCharacterId parent,
        uint32_t joint, const SinewMatrix3x4 *offset, SinewError *error);
SinewStatus sinew_world_detach(SinewWorld *world, SinewCharacterId child, SinewError *error);
SinewStatus sinew_world_set_time_scales(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        const float *scales, SinewError *error);
SinewStatus sinew_world_time_scales(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        float *scales, SinewError *error);
SinewStatus sinew_world_set_priorities(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        const uint8_t *priorities, SinewError *error);
SinewStatus sinew_world_priorities(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint8_t *priorities, SinewError *error);
SinewStatus sinew_layer_init(SinewLayer *layer, size_t size);
SinewStatus sinew_world_set_layers(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        const SinewLayer *layers, size_t layers_each, SinewError *error);
SinewStatus sinew_world_set_layer(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t layer, const SinewLayer *layers, SinewError *error);
SinewStatus sinew_world_set_layer_weights(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t layer, const float *weights, SinewError *error);
SinewStatus sinew_world_layer(const SinewWorld *world, SinewCharacterId id, uint32_t index,
        SinewLayer *layer, size_t layer_size, SinewError *error);
SinewStatus sinew_parameter_info(const SinewPack *pack, uint32_t parameter, SinewParameterInfo *info,
        size_t info_size, SinewError *error);
SinewStatus sinew_world_set_floats(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t parameter, const float *values, SinewError *error);
SinewStatus sinew_world_set_ints(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t parameter, const int32_t *values, SinewError *error);
SinewStatus sinew_world_set_bools(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t parameter, const bool *values, SinewError *error);
SinewStatus sinew_world_trigger(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t parameter, SinewError *error);
SinewStatus sinew_world_set_controls(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        const SinewControlField *fields, size_t field_count, const void *controls, size_t control_size,
        SinewError *error);
SinewStatus sinew_world_parameters(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t parameter, float *values, SinewError *error);
SinewStatus sinew_pack_find_state(const SinewPack *pack, uint32_t node, const char *name, uint32_t *state,
        SinewError *error);
SinewStatus sinew_pack_state_name(const SinewPack *pack, uint32_t node, uint32_t state, SinewString *name,
        SinewError *error);
SinewStatus sinew_world_states(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t node, SinewCurrentState *states, size_t state_size, SinewError *error);
SinewStatus sinew_world_last_transitions(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t node, SinewTakenTransition *transitions, size_t transition_size, SinewError *error);
SinewStatus sinew_world_set_state(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t node, uint32_t state, SinewError *error);
SinewStatus sinew_world_set_phases(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t node, const double *phases, SinewError *error);
SinewStatus sinew_world_playing(const SinewWorld *world, SinewCharacterId id, SinewPlayingClip *clips,
        size_t clip_size, size_t capacity, size_t *count, SinewError *error);
SinewStatus sinew_blend_space_info(const SinewPack *pack, uint32_t node, SinewBlendSpaceInfo *info,
        size_t info_size, SinewError *error);
SinewStatus sinew_blend_space_samples(const SinewPack *pack, uint32_t node, SinewBlendSample *samples,
        size_t capacity, SinewError *error);
SinewStatus sinew_blend_space_triangles(const SinewPack *pack, uint32_t node, uint32_t *corners,
        size_t capacity, SinewError *error);
SinewStatus sinew_play_init(SinewPlay *play, size_t size);
SinewStatus sinew_world_play(SinewWorld *world, const SinewCharacterId *ids, size_t count, uint32_t slot,
        const SinewPlay *play, uint32_t *tickets, SinewError *error);
SinewStatus sinew_world_stop(SinewWorld *world, const SinewCharacterId *ids, size_t count, uint32_t slot,
        float seconds, SinewError *error);
SinewStatus sinew_world_seek(SinewWorld *world, const SinewCharacterId *ids, size_t count, uint32_t slot,
        const double *times, SinewError *error);
SinewStatus sinew_world_set_rates(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t slot, const float *rates, SinewError *error);
SinewStatus sinew_world_find_section(const SinewWorld *world, uint32_t crowd, uint32_t clip,
        const char *name, uint32_t *section, SinewError *error);
SinewStatus sinew_world_jump(SinewWorld *world, const SinewCharacterId *ids, size_t count, uint32_t slot,
        uint32_t section, SinewError *error);
SinewStatus sinew_world_set_next_section(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t slot, uint32_t section, uint32_t next, SinewError *error);
SinewStatus sinew_world_slots(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t slot, SinewSlotState *states, size_t state_size, SinewError *error);
SinewStatus sinew_world_outcomes(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t slot, const uint32_t *tickets, SinewOutcome *outcomes, SinewError *error);
SinewStatus sinew_world_events(const SinewWorld *world, const SinewCharacterId *character,
        SinewFiredEvent *events, size_t event_size, size_t capacity, size_t *count, SinewError *error);
SinewStatus sinew_world_event_id(const SinewWorld *world, uint32_t crowd, const char *name, uint32_t *id,
        SinewError *error);
SinewStatus sinew_world_event_name(const SinewWorld *world, uint32_t crowd, uint32_t id, SinewString *name,
        SinewError *error);
SinewStatus sinew_world_event_text(const SinewWorld *world, SinewCharacterId character, uint32_t clip,
        uint16_t item, SinewString *text, SinewError *error);
SinewStatus sinew_world_root_motion(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        SinewRootMotion *steps, SinewError *error);
SinewStatus sinew_apply_root_motion(const SinewRootMotion *steps, size_t count, SinewMatrix3x4 *transforms,
        SinewError *error);
SinewStatus sinew_apply_root_motion_in(const SinewSpace *space, const SinewRootMotion *steps, size_t count,
        SinewMatrix3x4 *transforms, SinewError *error);
SinewStatus sinew_world_curves(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        float *values, size_t values_each, SinewError *error);
SinewStatus sinew_world_add_clips(SinewWorld *world, const SinewPack *pack, SinewError *error);
SinewStatus sinew_world_drop_clips(SinewWorld *world, const SinewPack *pack, SinewError *error);
SinewStatus sinew_world_find_clip(const SinewWorld *world, uint32_t crowd, const char *name, uint32_t *clip,
        SinewError *error);
SinewStatus sinew_world_added_clips(const SinewWorld *world, const SinewPack *pack, uint32_t *clips,
        size_t capacity, size_t *count, SinewError *error);
SinewStatus sinew_world_clip_info(const SinewWorld *world, uint32_t crowd, uint32_t clip,
        SinewClipInfo *info, size_t info_size, SinewError *error);
SinewStatus sinew_world_add_streamed_clips(SinewWorld *world, const SinewPack *pack, SinewError *error);
SinewStatus sinew_world_set_resident(SinewWorld *world, uint32_t clip, bool resident, SinewError *error);
SinewStatus sinew_world_is_resident(const SinewWorld *world, uint32_t clip, bool *resident,
        SinewError *error);
SinewStatus sinew_world_prefetch(SinewWorld *world, uint32_t clip, SinewError *error);
SinewStatus sinew_world_plan_streaming(SinewWorld *world, size_t budget, SinewStreamRequest *requests,
        size_t request_size, size_t capacity, size_t *count, SinewError *error);
SinewStatus sinew_pack_resident_bytes(const SinewPack *pack, SinewByteRange *runs, size_t capacity,
        size_t *count, SinewError *error);
SinewStatus sinew_pack_streamed_bytes(const SinewPack *pack, uint32_t clip, SinewByteRange *bytes,
        SinewError *error);
SinewStatus sinew_pack_page(const SinewPack *pack, SinewByteRange bytes, bool load, SinewError *error);
SinewStatus sinew_solver_info(const SinewPack *pack, uint32_t solver, SinewSolverInfo *info,
        size_t info_size, SinewError *error);
SinewStatus sinew_effector_info(const SinewPack *pack, uint32_t effector, SinewEffectorInfo *info,
        size_t info_size, SinewError *error);
SinewStatus sinew_world_set_ik_targets(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t effector, const SinewIkTarget *targets, SinewError *error);
SinewStatus sinew_world_ik_targets(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t effector, SinewIkTarget *targets, SinewError *error);
SinewStatus sinew_world_ik_results(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t effector, SinewIkResult *results, size_t result_size, SinewError *error);
SinewStatus sinew_pool_create(uint32_t workers, SinewPool **pool, SinewError *error);
SinewStatus sinew_pool_destroy(SinewPool *pool, SinewError *error);
SinewStatus sinew_executor_init(SinewExecutor *executor, size_t size);
SinewStatus sinew_world_update(SinewWorld *world, double seconds, void *output, size_t output_size,
        const SinewExecutor *executor, SinewError *error);
SinewStatus sinew_world_advance(SinewWorld *world, double seconds, const SinewExecutor *executor,
        SinewError *error);
SinewStatus sinew_world_evaluate(SinewWorld *world, void *output, size_t output_size,
        const SinewExecutor *executor, SinewError *error);
SinewStatus sinew_world_stats(const SinewWorld *world, SinewFrameStats *stats, size_t stats_size,
        SinewError *error);
SinewStatus sinew_world_set_pose(SinewWorld *world, SinewCharacterId id, uint32_t input,
        const SinewTransform *joints, const float *weights, size_t joint_count, SinewError *error);
SinewStatus sinew_world_set_pose_matrices(SinewWorld *world, SinewCharacterId id, uint32_t input,
        SinewJointSpace space, const SinewMatrix3x4 *matrices, const float *weights, size_t joint_count,
        SinewError *error);
SinewStatus sinew_world_clear_pose(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t input, SinewError *error);
SinewStatus sinew_override_init(SinewOverride *change, size_t size);
SinewStatus sinew_world_set_overrides(SinewWorld *world, SinewCharacterId id, SinewPosePoint point,
        const SinewOverride *overrides, size_t count, SinewError *error);
SinewStatus sinew_world_set_host_stage(SinewWorld *world, uint32_t crowd, SinewPosePoint point,
        SinewStageHook stage, void *user, SinewError *error);
SinewStatus sinew_batch_characters(const SinewBatch *batch, SinewCharacterId *ids, size_t *count,
        SinewError *error);
SinewStatus sinew_batch_joints(const SinewBatch *batch, uint32_t joint, SinewTransform *transforms,
        SinewError *error);
SinewStatus sinew_batch_matrices(const SinewBatch *batch, uint32_t joint, SinewJointSpace space,
        SinewMatrix3x4 *matrices, SinewError *error);
SinewStatus sinew_batch_set_joints(SinewBatch *batch, uint32_t joint, const SinewTransform *transforms,
        SinewError *error);
SinewStatus sinew_world_set_tracked(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        bool tracked, SinewError *error);
SinewStatus sinew_world_evaluate_tracked(SinewWorld *world, const SinewExecutor *executor, SinewError *error);
SinewStatus sinew_world_joints(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t joint, SinewJointSpace space, SinewMatrix3x4 *matrices, SinewError *error);
SinewStatus sinew_world_sockets(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t socket, SinewJointSpace space, SinewMatrix3x4 *matrices, SinewError *error);
SinewStatus sinew_world_local_pose(const SinewWorld *world, SinewCharacterId id, SinewTransform *joints,
        size_t count, SinewError *error);
SinewStatus sinew_world_predict_root(SinewWorld *world, SinewCharacterId id, const double *seconds,
        size_t count, SinewRootMotion *path, SinewError *error);
SinewStatus sinew_world_set_foot_placement(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        const SinewFootPlacement *placements, SinewError *error);
SinewStatus sinew_world_query_ground(SinewWorld *world, const SinewExecutor *executor,
        SinewGroundQueries *rays, size_t rays_size, SinewError *error);
SinewStatus sinew_world_feet(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t foot, SinewFootStatus *feet, size_t foot_size, SinewError *error);
SinewStatus sinew_world_set_trajectories(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        const SinewTrajectoryPoint *points, size_t point_count, SinewError *error);
SinewStatus sinew_world_match_statuses(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t node, SinewMatchStatus *statuses, size_t status_size, SinewError *error);
SinewStatus sinew_world_search_costs(const SinewWorld *world, SinewCharacterId id, uint32_t node,
        float *costs, size_t capacity, SinewError *error);
SinewStatus sinew_pack_feature_name(const SinewPack *pack, uint32_t node, uint32_t feature,
        SinewString *name, SinewError *error);
SinewStatus sinew_world_set_warp_targets(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t range, const SinewWarpTarget *targets, SinewError *error);
SinewStatus sinew_clip_time_at_distance_left(const SinewPack *pack, uint32_t clip, double distance,
        double *time, SinewError *error);
SinewStatus sinew_agent_init(SinewAgent *agent, size_t size);
SinewStatus sinew_world_set_agents(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        const SinewAgent *agents, SinewError *error);
SinewStatus sinew_world_agent(const SinewWorld *world, SinewCharacterId id, SinewAgent *agent,
        size_t agent_size, SinewError *error);
SinewStatus sinew_world_particles(const SinewWorld *world, uint32_t crowd, uint32_t system,
        SinewParticle *particles, size_t capacity, size_t *count, SinewError *error);
SinewStatus sinew_world_emit_particles(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t system, uint32_t emitter, const uint32_t *amounts, SinewError *error);
SinewStatus sinew_world_set_particle_colliders(SinewWorld *world, const SinewParticleCollider *colliders,
        size_t count, SinewError *error);
SinewStatus sinew_world_set_attractors(SinewWorld *world, const SinewAttractor *attractors, size_t count,
        SinewError *error);
SinewStatus sinew_dynamics_init(SinewDynamics *dynamics, size_t size);
SinewStatus sinew_world_set_dynamics(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        const SinewDynamics *dynamics, SinewError *error);
SinewStatus sinew_world_dynamics(const SinewWorld *world, SinewCharacterId id, SinewDynamics *dynamics,
        size_t dynamics_size, SinewError *error);
SinewStatus sinew_world_reset_dynamics(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        SinewError *error);
SinewStatus sinew_world_teleport(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        const SinewMatrix3x4 *transforms, SinewError *error);
SinewStatus sinew_world_simulated_points(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t simulation, float *points, size_t floats_each, SinewError *error);
SinewStatus sinew_obstacle_init(SinewObstacle *obstacle, size_t size);
SinewStatus sinew_world_set_obstacles(SinewWorld *world, const SinewObstacle *obstacles, size_t count,
        SinewError *error);
SinewStatus sinew_world_move_obstacle(SinewWorld *world, uint32_t index, const SinewObstacle *obstacle,
        SinewError *error);
SinewStatus sinew_world_bodies(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t body, SinewBodyPose *poses, size_t pose_size, SinewError *error);
SinewStatus sinew_world_push(SinewWorld *world, SinewCharacterId id, uint32_t body, const float *point,
        const float *impulse, SinewError *error);
SinewStatus sinew_world_set_motor(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t constraint, float speed, float force, SinewError *error);
SinewStatus sinew_world_impacts(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        SinewImpact *impacts, size_t impact_size, size_t capacity, size_t *impact_count, SinewError *error);
SinewStatus sinew_world_set_ragdoll(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        SinewRagdollMode mode, SinewError *error);
SinewStatus sinew_world_set_ragdoll_strengths(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t body, const float *strengths, SinewError *error);
SinewStatus sinew_world_set_ragdoll_holds(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        const float *holds, SinewError *error);
SinewStatus sinew_world_ragdolls(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        SinewRagdoll *ragdolls, size_t ragdoll_size, SinewError *error);
SinewStatus sinew_world_get_up(SinewWorld *world, SinewCharacterId id, uint32_t clip, float seconds,
        SinewError *error);
SinewStatus sinew_world_soft_bodies(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t simulation, SinewSoftBody *bodies, size_t body_size, SinewError *error);
SinewStatus sinew_world_push_soft_body(SinewWorld *world, SinewCharacterId id, uint32_t simulation,
        const float *point, const float *impulse, SinewError *error);
SinewStatus sinew_world_start_fluid(SinewWorld *world, SinewCharacterId id, uint32_t fluid,
        SinewError *error);
SinewStatus sinew_world_stop_fluid(SinewWorld *world, SinewCharacterId id, uint32_t fluid, SinewError *error);
SinewStatus sinew_world_set_fluid_flows(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t fluid, uint32_t emitter, const float *flows, SinewError *error);
SinewStatus sinew_world_fluids(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t fluid, SinewFluid *fluids, size_t fluid_size, SinewError *error);
SinewStatus sinew_world_fluid_particles(const SinewWorld *world, SinewCharacterId id, uint32_t fluid,
        SinewFluidParticle *particles, size_t capacity, size_t *count, SinewError *error);
SinewStatus sinew_world_fluid_volume(const SinewWorld *world, SinewCharacterId id, uint32_t fluid,
        float *amounts, size_t capacity, size_t *count, SinewError *error);
SinewStatus sinew_world_fluid_surface(SinewWorld *world, SinewCharacterId id, uint32_t fluid,
        SinewSurfaceVertex *vertices, size_t vertex_capacity, uint32_t *indices, size_t triangle_capacity,
        size_t *counts, SinewError *error);
SinewStatus sinew_world_sample_fluid(const SinewWorld *world, SinewCharacterId id, uint32_t fluid,
        const float *points, size_t count, SinewFluidSample *samples, SinewError *error);
SinewStatus sinew_lod_init(SinewLod *lod, size_t size);
SinewStatus sinew_detail_init(SinewDetail *detail, size_t size);
SinewStatus sinew_world_set_detail(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        const SinewDetail *details, SinewError *error);
SinewStatus sinew_world_detail(const SinewWorld *world, SinewCharacterId id, SinewDetail *detail,
        size_t detail_size, SinewError *error);
SinewStatus sinew_world_written(const SinewWorld *world, SinewCharacterId *ids, size_t capacity,
        size_t *count, SinewError *error);
SinewStatus sinew_budget_init(SinewBudget *budget, size_t size);
SinewStatus sinew_world_set_budget(SinewWorld *world, const SinewBudget *budget, SinewError *error);
SinewStatus sinew_world_snapshot(const SinewWorld *world, const SinewCharacterId *character, void *snapshot,
        size_t capacity, size_t *size, SinewError *error);
SinewStatus sinew_world_restore(SinewWorld *world, const SinewCharacterId *character, const void *snapshot,
        size_t size, SinewError *error);
SinewStatus sinew_world_checksum(const SinewWorld *world, const SinewCharacterId *character,
        uint64_t *checksum, SinewError *error);
SinewStatus sinew_world_take_over(SinewWorld *world, const SinewWorld *old, SinewError *error);
SinewStatus sinew_world_set_recorded(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        bool recorded, SinewError *error);
SinewStatus sinew_world_save_recording(const SinewWorld *world, void *bytes, size_t capacity, size_t *size,
        SinewError *error);
SinewStatus sinew_world_set_profiler(SinewWorld *world, const SinewProfiler *profiler, SinewError *error);
SinewStatus sinew_world_set_stage_timer(SinewWorld *world, double (*clock)(void *user), void *user,
        SinewError *error);
SinewStatus sinew_world_take_stage_times(SinewWorld *world, uint32_t worker, SinewStageTimes *times,
        size_t times_size, SinewError *error);
SinewStatus sinew_world_count_samples(const SinewWorld *world, uint32_t crowd, uint64_t *counts,
        size_t count, SinewError *error);
SinewStatus sinew_world_memory(const SinewWorld *world, SinewWorldMemory *memory, size_t memory_size,
        SinewError *error);
SinewStatus sinew_pack_memory(const SinewPack *pack, SinewPackMemory *memory, size_t memory_size,
        SinewError *error);
SinewStatus sinew_world_add_job(SinewWorld *world, SinewJob job, void *user, uint32_t *index,
        SinewError *error);
SinewStatus sinew_world_add_edge(SinewWorld *world, SinewEdgeEnd before, SinewEdgeEnd after,
        SinewError *error);
SinewStatus sinew_world_clear_jobs(SinewWorld *world, SinewError *error);
SinewStatus sinew_job_output(const SinewJobContext *context, SinewCharacterId id, const void **matrices,
        SinewError *error);
SinewStatus sinew_pose_size(const SinewPack *pack, size_t *size, SinewError *error);
SinewStatus sinew_pose_init(const SinewPack *pack, void *memory, size_t size, SinewPose **pose,
        SinewError *error);
SinewStatus sinew_pose_joints(const SinewPack *pack, const SinewPose *pose, uint32_t first, size_t count,
        SinewTransform *transforms, SinewError *error);
SinewStatus sinew_pose_set_joints(const SinewPack *pack, SinewPose *pose, uint32_t first, size_t count,
        const SinewTransform *transforms, SinewError *error);
SinewStatus sinew_pose_curves(const SinewPack *pack, const SinewPose *pose, uint32_t first, size_t count,
        float *values, SinewError *error);
SinewStatus sinew_pose_set_curves(const SinewPack *pack, SinewPose *pose, uint32_t first, size_t count,
        const float *values, SinewError *error);
SinewStatus sinew_mask_load(const SinewPack *pack, uint32_t index, void *memory, size_t size,
        SinewMask **mask, SinewError *error);
SinewStatus sinew_mask_init(const SinewPack *pack, const float *joint_weights, const float *curve_weights,
        void *memory, size_t size, SinewMask **mask, SinewError *error);
SinewStatus sinew_sample(const SinewPack *pack, uint32_t clip, double time, SinewPlayback playback,
        SinewPose *pose, SinewError *error);
SinewStatus sinew_blend(const SinewPack *pack, const SinewBlendInput *inputs, size_t count, SinewPose *pose,
        SinewError *error);
SinewStatus sinew_overlay(const SinewPack *pack, SinewPose *pose, const SinewPose *layer, float weight,
        const SinewMask *mask, SinewError *error);
SinewStatus sinew_add(const SinewPack *pack, SinewPose *pose, const SinewPose *difference, float weight,
        const SinewMask *mask, SinewError *error);
SinewStatus sinew_add_in_mesh_space(const SinewPack *pack, SinewPose *pose, const SinewPose *difference,
        float weight, const SinewMask *mask, SinewError *error);
SinewStatus sinew_subtract(const SinewPack *pack, SinewPose *pose, const SinewPose *reference,
        SinewError *error);
SinewStatus sinew_local_to_model(const SinewPack *pack, const SinewPose *pose, SinewMatrix3x4 *model,
        size_t capacity, SinewError *error);
SinewStatus sinew_palette(const SinewPack *pack, const SinewMatrix3x4 *model, size_t count,
        const SinewMatrixLayout *layout, void *output, size_t output_size, SinewError *error);
SinewStatus sinew_convert(const SinewPack *pack, const SinewPack *other_pack, const SinewPose *other,
        SinewPose *pose, SinewError *error);
SinewStatus sinew_world_inertialize(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        float seconds, uint32_t durations, SinewError *error);
SinewStatus sinew_world_is_inertializing(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        bool *running, SinewError *error);
SinewStatus sinew_inertialization_size(const SinewPack *pack, size_t *size, SinewError *error);
SinewStatus sinew_inertialization_init(const SinewPack *pack, void *memory, size_t size,
        SinewInertialization **transition, SinewError *error);
SinewStatus sinew_start_inertialization(const SinewPack *pack, const SinewMovingPose *source,
        const SinewMovingPose *target, float duration, const SinewMask *durations,
        SinewInertialization *transition, SinewError *error);
SinewStatus sinew_inertialize(const SinewPack *pack, const SinewInertialization *transition, float elapsed,
        SinewPose *pose, SinewError *error);
SinewStatus sinew_ik_scratch_size(const SinewPack *pack, size_t *size, SinewError *error);
SinewStatus sinew_ik_solve(const SinewPack *pack, uint32_t solver, SinewPose *const *poses, size_t count,
        const SinewMatrix3x4 *transforms, const SinewIkTarget *targets, SinewIkResult *results,
        size_t result_size, void *scratch, size_t scratch_size, SinewError *error);
SinewStatus sinew_ik_clamp(const SinewPack *pack, SinewPose *const *poses, size_t count, void *scratch,
        size_t scratch_size, SinewError *error);
SinewStatus sinew_deform_def_init(SinewDeformDef *def, size_t size);
SinewStatus sinew_world_set_deformed(SinewWorld *world, const SinewCharacterId *ids, size_t count,
        const bool *deformed, SinewError *error);
SinewStatus sinew_world_mesh_offsets(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        uint32_t mesh, size_t *offsets, SinewError *error);
SinewStatus sinew_world_bounds(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        SinewBounds *bounds, SinewError *error);
SinewStatus sinew_world_driven_curves(const SinewWorld *world, const SinewCharacterId *ids, size_t count,
        float *values, size_t values_each, SinewError *error);
SinewStatus sinew_drive(const SinewPack *pack, SinewPose *pose, SinewError *error);
SinewStatus sinew_deform_scratch_size(const SinewPack *pack, uint32_t mesh, size_t *size, SinewError *error);
SinewStatus sinew_deform(const SinewPack *pack, uint32_t mesh, const SinewDeformDef *def,
        const SinewMatrix3x4 *model, const float *curves, uint32_t first, uint32_t count, void *output,
        size_t output_size, void *scratch, size_t scratch_size, SinewError *error);
SinewStatus sinew_deform_placed(const SinewPack *pack, uint32_t mesh, const SinewDeformDef *def,
        const SinewMatrix3x4 *transform, const SinewMatrix3x4 *model, const float *curves, uint32_t first,
        uint32_t count, void *output, size_t output_size, void *scratch, size_t scratch_size,
        SinewError *error);
SinewStatus sinew_mesh_bounds(const SinewPack *pack, uint32_t mesh, const SinewMatrix3x4 *model,
        SinewBounds *bounds, SinewError *error);
SinewStatus sinew_dynamics_sizes(const SinewPack *pack, size_t *state_size, size_t *scratch_size,
        SinewError *error);
SinewStatus sinew_dynamics_update(const SinewPack *pack, double seconds, SinewPose *const *poses,
        size_t count, const SinewMatrix3x4 *transforms, const SinewDynamics *dynamics,
        const bool *teleported, void *states, size_t states_size, void *scratch, size_t scratch_size,
        SinewError *error);
SinewStatus sinew_dynamics_points(const SinewPack *pack, const void *state, size_t state_size,
        uint32_t simulation, float *points, size_t floats, SinewError *error);
SinewStatus sinew_deform_cloth(const SinewPack *pack, uint32_t simulation, const SinewDeformDef *def,
        const SinewMatrix3x4 *model, const float *curves, const float *points, void *output,
        size_t output_size, void *scratch, size_t scratch_size, SinewError *error);
SinewStatus sinew_deform_simulated(const SinewPack *pack, uint32_t mesh, const SinewDeformDef *def,
        const SinewMatrix3x4 *model, const float *curves, const float *const *points, void *output,
        size_t output_size, void *scratch, size_t scratch_size, SinewError *error);
#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
#endif  /* SINEW_H */
