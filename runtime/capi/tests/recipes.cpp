// Runs the recipes of docs/recipes.md.
#include <sinew.hpp>
#include <vector>

#include "check.h"
#include "recipes.inc"

#define MUST(call) must(call, #call, __LINE__)

static void must(const sinew::Status &status, const char *what, int line) {
    if (!status) error = status;
    check(bool(status), what, __FILE__, line);
}

static void frame(SinewWorld *world, int count = 1) {
    for (int i = 0; i < count; i++) OK(sinew_world_advance, world, 1.0 / 60, nullptr);
    OK(sinew_world_evaluate_tracked, world, nullptr);
}

static uint64_t checksum(const SinewWorld *world) {
    uint64_t sum;
    OK(sinew_world_checksum, world, nullptr, &sum);
    return sum;
}

static void an_attack_opens_a_hit_box_and_stops_on_a_hit(const SinewPack *pack, SinewWorld *world, sinew::Character hero) {
    Attack attack(pack);
    HitBox box{*sinew::find_event(world, "hit"), *sinew::find<sinew::SocketId>(pack, "blade")};
    HitStop stop;
    SinewFiredEvent room[16];
    int open = 0;
    MUST(attack.start(hero));
    while (!attack.is_over(hero)) {
        MUST(stop.before_frame(hero, 1.0 / 60));
        frame(world);
        box.update(hero, *sinew::events(world, room));
        if (box.damage == 25 && open++ == 0) stop.seconds_left = 0.09;
    }
    // 0.3 seconds of the clip, and six frames of the stop.
    CHECK(open >= 23 && open <= 25 && box.damage == 0 && box.place.rows[1][3] > 1);
    CHECK(*hero.outcome(attack.slot, attack.ticket) == SINEW_OUTCOME_FINISHED);
    CHECK(!hero.play(attack.slot, *sinew::find_clip(world, "missing")));
}

static void a_replay_arrives_at_the_same_state(const SinewPack *pack, SinewWorld *world, sinew::Character hero) {
    Attack attack(pack);
    std::vector<char> snapshot;
    auto input = [&](int number) {
        if (number == 3) MUST(attack.start(hero));
    };
    MUST(save(world, snapshot));
    for (int number = 0; number < 20; number++) input(number), frame(world);
    uint64_t expected = checksum(world);
    MUST(replay(world, snapshot, 20, [](int) {}));
    CHECK(checksum(world) != expected);
    MUST(replay(world, snapshot, 20, input));
    CHECK(checksum(world) == expected);
}

static void a_downloaded_clip_plays_until_it_is_dropped(const SinewPack *pack, SinewWorld *world, sinew::Character hero) {
    sinew::Pack more;
    sinew::SlotId slot = *sinew::find<sinew::SlotId>(pack, "action");
    MUST(install(world, "more.sinew", more));
    sinew::ClipId sprint = *sinew::find_clip(world, "sprint");
    uint32_t ticket = *hero.play(slot, sprint);
    frame(world, 15);
    CHECK(hero.slot(slot)->clip == sprint.index && hero.root_motion()->translation[2] > 0.04f);
    MUST(uninstall(world, more));
    frame(world);
    CHECK(*hero.outcome(slot, ticket) == SINEW_OUTCOME_INTERRUPTED);
    CHECK(hero.play(slot, sprint).status == SINEW_ERROR_STALE_ID && more.get() == nullptr);
}

static void physics_takes_the_body_and_gives_it_back(const SinewPack *pack, SinewWorld *world, sinew::Character hero) {
    HandOff hand_off{*sinew::find<sinew::InputId>(pack, "physics"), *sinew::find<sinew::ParameterId>(pack, "limp"),
                     std::vector<SinewMatrix3x4>(JOINTS)};
    sinew::JointId head = *sinew::find<sinew::JointId>(pack, "Head");
    float standing = hero.joint(head)->rows[1][3];
    MUST(hand_off.fall(hero));
    for (int number = 0; number < 40; number++) {
        for (SinewMatrix3x4 &body : hand_off.bodies) body.rows[1][3] -= 0.01f;
        MUST(hand_off.after_physics(hero));
        frame(world);
    }
    CHECK(near(hero.joint(head)->rows, hand_off.bodies[head.index].rows, sizeof(SinewMatrix3x4), 1e-4f));
    MUST(hand_off.get_up(hero));
    frame(world);
    CHECK(hero.joint(head)->rows[1][3] < standing - 0.35f);
    frame(world, 30);
    CHECK(fabsf(hero.joint(head)->rows[1][3] - standing) < 0.03f);
}

int main() {
    sinew::Pack pack(map("recipes.sinew"));
    sinew::CrowdDef crowd;
    crowd.pack = pack;
    crowd.graph = true;
    crowd.root_motion = SINEW_ROOT_MOTION_APPLY;
    crowd.max_tracked = crowd.max_added_clips = 1;
    sinew::WorldDef def;
    def.crowds = &crowd;
    def.crowd_count = 1;
    sinew::World world;
    OK(sinew_world_create, &def, world.put());
    sinew::Character hero = *sinew::spawn(world);
    MUST(hero.set_tracked(true));

    an_attack_opens_a_hit_box_and_stops_on_a_hit(pack, world, hero);
    a_replay_arrives_at_the_same_state(pack, world, hero);
    a_downloaded_clip_plays_until_it_is_dropped(pack, world, hero);
    physics_takes_the_body_and_gives_it_back(pack, world, hero);
    return 0;
}
