#include "enemy.hpp"

#include "input.hpp"

// In heights of the character.
constexpr float SIGHT = 2.6f, STARTS_AT = 1.9f, STOPS_AT = 1.5f;
// The speed that a blow would give the whole body, in hip heights a second.
constexpr float FLINCH = 0.7f, KNOCK_DOWN = 2.2f;
constexpr int SHORTEST_REST = 2 * TICKS_PER_SECOND, LONGEST_REST = 4 * TICKS_PER_SECOND;

void Enemy::think(const Rig &rig, Vec3 hero) {
    steer(rig, state == State::standing ? wanted_velocity(rig, hero) : Vec3{});
    if (state == State::down) {
        ticks_down++;
        if (ticks_down < (must(character.ragdoll()).is_asleep ? SHORTEST_REST : LONGEST_REST)) return;
        must(character.get_up(rig.slot, rig.rise_face_up, rig.rise_face_down));
        state = State::rising;
    } else if (state == State::rising && !is_acting(rig)) {
        state = State::standing;
        health = FULL_HEALTH;
    }
}

Vec3 Enemy::wanted_velocity(const Rig &rig, Vec3 hero) {
    Vec3 way = flat(hero - position());
    float distance = length(way) / rig.height;
    is_closing_in = distance < SIGHT && distance > (is_closing_in ? STOPS_AT : STARTS_AT);
    return is_closing_in ? normalized(way) * (0.7f * rig.walk_speed) : Vec3{};
}

// What can be hit is an upright capsule.
bool Enemy::touches(const Rig &rig, Vec3 centre, float radius) const {
    Vec3 nearest = position();
    nearest.y = std::clamp(centre.y, nearest.y, nearest.y + rig.height - rig.girth);
    return state == State::standing && length(centre - nearest) < radius + rig.girth;
}

// A push alone makes a flinch: the ragdoll is powered until it has recovered.
void Enemy::take_hit(const Rig &rig, Vec3 point, Vec3 direction, float damage) {
    health -= damage;
    if (health <= 0) {
        must(character.set_ragdoll(SINEW_RAGDOLL_LIMP));
        state = State::down;
        ticks_down = 0;
    }
    must(character.push_at(point, direction * (rig.mass * rig.hip_height * (health <= 0 ? KNOCK_DOWN : FLINCH))));
}
