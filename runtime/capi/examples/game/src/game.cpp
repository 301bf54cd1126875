#include "game.hpp"

#include <cstdio>

Game::Game(const std::string &pack_folder, std::uint32_t crowd_count)
    : arena(pack_folder + "fighter.sinew"), crowd(pack_folder, crowd_count, arena.level, arena.rig.height), pack_folder_(pack_folder) {
    for (Save &save : saves_) {
        save.arena.room.resize(must(sinew::info_of(arena.world)).snapshot_size);
        save.crowd.room.resize(must(sinew::info_of(crowd.world)).snapshot_size);
    }
    tick({});
}

void Game::obey(const Orders &orders) {
    if (orders.rolls_back) return roll_back(TICKS_PER_SECOND);
    Input input = orders.input;
    // A rollback doesn't unload the pack, so any input that was kept can be replayed.
    if (orders.loads_clips) {
        if (!arena.rig.kick) arena.add_clips(pack_folder_ + "more_clips.sinew");
        input.action = Action::cheer;
    }
    if (input.action == Action::kick && !arena.rig.kick) {
        std::puts("The kick is in the clip pack. L loads it.");
        input.action = Action::none;
    }
    tick(input);
}

void Game::tick(const Input &input) {
    if (ticks % TICKS_PER_SAVE == 0) {
        Save &save = save_at(ticks);
        save.fighters = arena.fighters;
        save.arena.written = must(sinew::write_snapshot(arena.world, save.arena.room));
        save.crowd.written = must(sinew::write_snapshot(crowd.world, save.crowd.room));
        oldest_save_ = std::max(oldest_save_, ticks + TICKS_PER_SAVE - TICKS_KEPT);
    }
    input_at(ticks++) = input;
    arena.tick(input);
    crowd.advance();
}

// At least one tick is replayed, since a snapshot doesn't hold the vertices that are drawn.
void Game::roll_back(int tick_count) {
    int wanted = std::max(ticks - tick_count, oldest_save_ + 1);
    ticks = (wanted - 1) / TICKS_PER_SAVE * TICKS_PER_SAVE;
    const Save &save = save_at(ticks);
    arena.fighters = save.fighters;
    must(sinew::restore_snapshot(arena.world, save.arena.written));
    must(sinew::restore_snapshot(crowd.world, save.crowd.written));
    while (ticks < wanted) tick(input_at(ticks));
}
