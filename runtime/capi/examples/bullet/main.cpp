// A character walks, and then falls as a ragdoll that Bullet simulates. It fails unless the fall looks like one.
#include <algorithm>
#include <cstdio>

#include "ragdoll.hpp"

namespace {

constexpr float FRAME = 1.0f / 60;

using Pose = std::vector<SinewMatrix3x4>;

btTransform joint(const SinewPack *pack, const Pose &pose, const char *name) {
    uint32_t index;
    check(sinew_pack_find(pack, SINEW_NAME_JOINT, name, &index, &error));
    return frame_of(pose[index]);
}

// In degrees. The built-in humanoid's joints all have the model's axes at rest, so a knee bends about X.
float knee_bend(const SinewPack *pack, const Pose &pose) {
    btVector3 shin = joint(pack, pose, "LeftUpLeg").getBasis().transpose() * joint(pack, pose, "LeftLeg").getBasis().getColumn(1);
    return btDegrees(std::atan2(shin.z(), shin.y()));
}

bool fall(const SinewPack *pack, SinewWorld *world, SinewCharacterId hero) {
    SinewWorldInfo info;
    check(sinew_world_info(world, &info, sizeof info, &error));
    Pose before(info.output_size / sizeof(SinewMatrix3x4) + 1), pose = before;
    auto update = [&] { check(sinew_world_update(world, FRAME, pose.data(), info.output_size, nullptr, &error)); };
    auto shin = [&] { return joint(pack, pose, "LeftLeg").getOrigin().distance(joint(pack, pose, "LeftFoot").getOrigin()); };
    for (int frame = 0; frame < 20; frame++) {
        before = pose;
        update();
    }

    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btStaticPlaneShape plane({0, 1, 0}, 0);
    btRigidBody ground(0, nullptr, &plane);
    btDiscreteDynamicsWorld physics(&dispatcher, &broadphase, &solver, &configuration);
    physics.getSolverInfo().m_numIterations = 30;
    ground.setFriction(1);
    physics.addRigidBody(&ground);
    BulletRagdoll ragdoll(physics, pack, before.data(), pose.data(), FRAME);

    float length = shin(), least_bend = 180, most_bend = 0;
    for (int frame = 0; frame < 300; frame++) {
        physics.stepSimulation(FRAME, 8, FRAME / 4);
        std::vector<SinewOverride> changes = ragdoll.overrides();
        check(sinew_world_set_overrides(world, hero, SINEW_POSE_POINT_AFTER_IK, changes.data(), changes.size(), &error));
        update();
        least_bend = std::min(least_bend, knee_bend(pack, pose));
        most_bend = std::max(most_bend, knee_bend(pack, pose));
    }
    float head = joint(pack, pose, "Head").getOrigin().y();
    std::printf("The head lies %.2f m up. The left knee bent from %.0f to %.0f degrees.\n", head, least_bend, most_bend);
    return head > 0 && head < 0.6f && least_bend > -10 && most_bend < 145 && std::fabs(shin() - length) < 1e-3f;
}

}  // namespace

int main(int argc, char **argv) try {
    SinewPack *pack;
    check(sinew_pack_map(argc > 1 ? argv[1] : "bullet.sinew", nullptr, &pack, &error));
    SinewCrowdDef crowd;
    sinew_crowd_def_init(&crowd, sizeof crowd);
    crowd.pack = pack;
    crowd.output = SINEW_OUTPUT_MODEL;
    check(sinew_pack_count(pack, SINEW_NAME_BODY, &crowd.max_overrides, &error));
    SinewWorldDef def;
    sinew_world_def_init(&def, sizeof def);
    def.crowds = &crowd;
    def.crowd_count = 1;
    SinewWorld *world;
    check(sinew_world_create(&def, &world, &error));

    SinewCharacterId hero;
    SinewLayer walk;
    sinew_layer_init(&walk, sizeof walk);
    check(sinew_world_spawn(world, 0, &hero, 1, &error));
    check(sinew_world_set_layers(world, &hero, 1, &walk, 1, &error));
    bool has_fallen = fall(pack, world, hero);
    check(sinew_world_destroy(world, &error));
    check(sinew_pack_close(pack, &error));
    return has_fallen ? 0 : 1;
} catch (const std::exception &failure) {
    std::fprintf(stderr, "sinew: %s\n", failure.what());
    return 1;
}
