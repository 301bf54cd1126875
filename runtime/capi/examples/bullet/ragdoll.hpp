// A pack's ragdoll in Bullet: Sinew gives the bodies and the constraints, and takes the pose back.
#pragma once

#include <btBulletDynamicsCommon.h>
#include <sinew.h>

#include <cmath>
#include <memory>
#include <stdexcept>
#include <vector>

inline SinewError error;

inline void check(SinewStatus status) {
    if (status != SINEW_OK) throw std::runtime_error(error.message);
}

inline btVector3 vector_of(const float (&v)[3]) { return {v[0], v[1], v[2]}; }
inline btQuaternion rotation_of(const float (&q)[4]) { return {q[0], q[1], q[2], q[3]}; }

// A joint's matrix without its scale.
inline btTransform frame_of(const SinewMatrix3x4 &matrix) {
    auto column = [&](int at) { return btVector3(matrix.rows[0][at], matrix.rows[1][at], matrix.rows[2][at]); };
    btVector3 x = column(0).normalized(), z = x.cross(column(1)).normalized(), y = z.cross(x);
    return btTransform(btMatrix3x3(x.x(), y.x(), z.x(), x.y(), y.y(), z.y(), x.z(), y.z(), z.z()), column(3));
}

class BulletRagdoll {
public:
    // `before` and `now` are the joints' world matrices in two frames, `seconds` apart.
    BulletRagdoll(btDynamicsWorld &physics, const SinewPack *pack, const SinewMatrix3x4 *before, const SinewMatrix3x4 *now,
                  float seconds)
        : physics_(physics) {
        uint32_t count;
        check(sinew_pack_count(pack, SINEW_NAME_BODY, &count, &error));
        for (uint32_t index = 0; index < count; index++) {
            SinewBodyInfo info;
            check(sinew_body_info(pack, index, &info, sizeof info, &error));
            if (info.is_ragdoll) add_part(info, before[info.joint], now[info.joint], seconds);
        }
        for (uint32_t first = 0; first < parts_.size(); first++) {
            for (uint32_t second = 0; second < parts_.size(); second++) {
                bool meet;
                check(sinew_bodies_meet(pack, first, second, &meet, &error));
                if (!meet) parts_[first].body->setIgnoreCollisionCheck(parts_[second].body.get(), true);
            }
        }
        check(sinew_pack_count(pack, SINEW_NAME_CONSTRAINT, &count, &error));
        for (uint32_t index = 0; index < count; index++) {
            SinewConstraintInfo info;
            check(sinew_constraint_info(pack, index, &info, sizeof info, &error));
            if (info.bodies[1] < parts_.size()) add_constraint(info);
        }
    }

    BulletRagdoll(const BulletRagdoll &) = delete;
    BulletRagdoll &operator=(const BulletRagdoll &) = delete;

    ~BulletRagdoll() {
        for (auto &constraint : constraints_) physics_.removeConstraint(constraint.get());
        for (auto &part : parts_) physics_.removeRigidBody(part.body.get());
    }

    // Only the root is moved. The other joints are only turned, so no bone changes its length.
    std::vector<SinewOverride> overrides() const {
        std::vector<SinewOverride> changes(parts_.size());
        for (size_t index = 0; index < parts_.size(); index++) {
            const Part &part = parts_[index];
            btTransform joint = part.body->getWorldTransform() * part.on_joint.inverse();
            SinewOverride &change = changes[index];
            sinew_override_init(&change, sizeof change);
            change.joint = part.info.joint;
            change.space = SINEW_JOINT_SPACE_WORLD;
            change.rotation_weight = 1;
            change.translation_weight = part.info.places_joint ? 1 : 0;
            for (int axis = 0; axis < 3; axis++) change.transform.translation[axis] = joint.getOrigin()[axis];
            for (int axis = 0; axis < 4; axis++) change.transform.rotation[axis] = joint.getRotation()[axis];
        }
        return changes;
    }

private:
    struct Part {
        SinewBodyInfo info;
        btTransform on_joint;
        std::unique_ptr<btCollisionShape> shape;
        std::unique_ptr<btRigidBody> body;
    };

    static std::unique_ptr<btCollisionShape> shape_of(const SinewBodyInfo &info) {
        if (info.shape == SINEW_BODY_SHAPE_BOX) return std::make_unique<btBoxShape>(vector_of(info.half_size));
        return std::make_unique<btCapsuleShapeX>(info.radius, 2 * info.half_size[0]);
    }

    void add_part(const SinewBodyInfo &info, const SinewMatrix3x4 &before, const SinewMatrix3x4 &now, float seconds) {
        Part part{info, btTransform(rotation_of(info.rotation), vector_of(info.offset)), shape_of(info), nullptr};
        btRigidBody::btRigidBodyConstructionInfo settings(info.mass, nullptr, part.shape.get(), vector_of(info.inertia));
        settings.m_startWorldTransform = frame_of(now) * part.on_joint;
        settings.m_friction = info.friction;
        settings.m_angularDamping = 0.6f;
        part.body = std::make_unique<btRigidBody>(settings);
        btVector3 velocity, spin;
        btTransformUtil::calculateVelocity(frame_of(before) * part.on_joint, settings.m_startWorldTransform, seconds, velocity, spin);
        part.body->setLinearVelocity(velocity);
        part.body->setAngularVelocity(spin);
        physics_.addRigidBody(part.body.get());
        parts_.push_back(std::move(part));
    }

    // Bullet limits Euler angles, which are near enough to a twist and a swing. It measures them the other way round.
    void add_constraint(const SinewConstraintInfo &info) {
        btRigidBody &first = *parts_[info.bodies[0]].body, &second = *parts_[info.bodies[1]].body;
        btVector3 anchor = vector_of(info.anchor), in_first = first.getWorldTransform().invXform(second.getWorldTransform() * anchor);
        auto constraint = std::make_unique<btGeneric6DofSpring2Constraint>(
            first, second, btTransform(rotation_of(info.frames[0]), in_first), btTransform(rotation_of(info.frames[1]), anchor));
        for (int axis = 0; axis < 3; axis++) {
            int limited = info.kind == SINEW_CONSTRAINT_PRISMATIC ? axis : 3 + axis;
            float low = info.limits[axis][0], high = info.limits[axis][1];
            constraint->setLimit((limited + 3) % 6, 0, 0);
            if (std::isinf(high)) constraint->setLimit(limited, 1, -1);
            else if (limited < 3) constraint->setLimit(limited, low, high);
            else constraint->setLimit(limited, -high, -low);
        }
        physics_.addConstraint(constraint.get());
        constraints_.push_back(std::move(constraint));
    }

    btDynamicsWorld &physics_;
    std::vector<Part> parts_;
    std::vector<std::unique_ptr<btTypedConstraint>> constraints_;
};
