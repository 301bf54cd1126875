#include "hero.hpp"

constexpr float LOCK_ON_RANGE = 1.9f;  // In heights of the character.
constexpr int HIT_STOP_TICKS = 6;
constexpr int LONGEST_WAIT = TICKS_PER_SECOND / 2;

void Hero::obey(const Rig &rig, const Input &input, sinew::Span<const Enemy> enemies) {
    if (input.action != Action::none) waiting = input.action, ticks_waited = 0;
    if (ticks_waited++ > LONGEST_WAIT) waiting = Action::none;
    if (!is_acting(rig)) start(rig, std::exchange(waiting, Action::none), enemies);

    steer(rig, is_acting(rig) ? Vec3{} : input.heading * (input.runs ? rig.run_speed : rig.walk_speed));
    // The enemy may move meanwhile, so the target is set in every tick.
    if (target >= 0) aim(rig, enemies[std::size_t(target)].position());
    else must(character.clear_warp_target(rig.approach));
}

void Hero::start(const Rig &rig, Action action, sinew::Span<const Enemy> enemies) {
    target = -1;
    if (action == Action::cheer) must(character.play(rig.slot, rig.cheer));
    if (action != Action::punch && action != Action::kick) return;

    attack = action == Action::kick ? rig.kick.value() : rig.punch;
    sinew::Play play(attack.clip);
    play.fade_in = 0.1f;
    must(character.play(rig.slot, play));
    float nearest = LOCK_ON_RANGE * rig.height;
    for (std::size_t index = 0; index < enemies.size(); index++) {
        float distance = length(enemies[index].position() - position());
        if (enemies[index].state == Enemy::State::standing && distance < nearest) nearest = distance, target = int(index);
    }
}

// Has the root land where the blow will just meet the front of the enemy.
void Hero::aim(const Rig &rig, Vec3 enemy) const {
    Vec3 facing = normalized(flat(enemy - position()));
    Vec3 landing = placed(enemy, yaw_of(facing)) * Vec3{-attack.reach.x, 0, -attack.reach.z - rig.girth};
    SinewWarpTarget warp = sinew::warp_target(landing, facing);
    warp.ignores_height = 1;
    must(character.set_warp_target(rig.approach, warp));
}

void Hero::strike(const Rig &rig, sinew::Span<SinewFiredEvent> events, sinew::Span<Enemy> enemies) {
    for (const SinewFiredEvent &event : events) {
        if (event.character != character.id || event.name != rig.hit.index) continue;
        damage = event.kind == SINEW_EVENT_BEGIN ? event.values[0] : 0;
    }
    if (damage == 0) return;
    hit_box = position_of(must(character.socket(attack.socket)));
    for (Enemy &enemy : enemies) {
        if (!enemy.touches(rig, hit_box, hit_box_radius(rig))) continue;
        enemy.take_hit(rig, hit_box, direction_of(yaw_of(must(character.transform()))), std::exchange(damage, 0));
        frozen_ticks = enemy.frozen_ticks = HIT_STOP_TICKS;
        hits++;
        return;
    }
}
