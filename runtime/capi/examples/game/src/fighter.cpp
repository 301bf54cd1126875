#include "fighter.hpp"

#include "input.hpp"

constexpr float TURN_RATE = 7;   // In radians a second.
constexpr float CLIMB_RATE = 4;  // In hip heights a second.

void Fighter::spawn(SinewWorld *world, std::uint32_t crowd, Vec3 position, float yaw) {
    character = must(sinew::spawn(world, crowd));
    must(character.teleport(placed(position, yaw)));
    must(character.set_tracked(true));
    must(character.set_deformed(true));
    must(character.set_foot_placement(1));
}

void Fighter::steer(const Rig &rig, Vec3 velocity) const {
    if (rig.matches_motion()) {
        must(character.set_float(rig.velocity_x, velocity.x));
        must(character.set_float(rig.velocity_z, velocity.z));
        return;
    }
    // A blend space only goes forward, so the game turns the character.
    must(character.set_float(rig.speed, length(velocity)));
    if (length(velocity) == 0 || frozen_ticks > 0) return;
    float yaw = yaw_of(must(character.transform()));
    float turn = std::remainder(yaw_of(velocity) - yaw, 2 * PI);
    must(character.set_transform(placed(position(), move_toward(yaw, yaw + 0.2f * turn, TURN_RATE * TICK))));
}

void Fighter::count_down_hit_stop() {
    must(character.set_time_scale(frozen_ticks > 0 ? 0.0f : 1.0f));
    frozen_ticks = std::max(frozen_ticks - 1, 0);
}

void Fighter::keep_clear_of(const Rig &rig, Vec3 other) const {
    SinewMatrix3x4 transform = must(character.transform());
    Vec3 away = flat(position_of(transform) - other);
    float overlap = 2 * rig.girth + 0.1f * rig.height - length(away);
    if (overlap <= 0) return;
    must(character.set_transform(placed(position_of(transform) + normalized(away) * (overlap / 2), yaw_of(transform))));
}

void Fighter::follow_floor(const Rig &rig, const Level &level) const {
    SinewMatrix3x4 transform = must(character.transform());
    for (int axis : {0, 2}) transform.rows[axis][3] = std::clamp(transform.rows[axis][3], -level.fence, level.fence);
    float &height = transform.rows[1][3];
    height = move_toward(height, level.ramp_under(position_of(transform)), CLIMB_RATE * rig.hip_height * TICK);
    must(character.set_transform(transform));
}
