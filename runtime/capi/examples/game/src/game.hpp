// The whole simulation, and its last few seconds. A rollback restores a snapshot, and replays the input since.
#pragma once

#include "arena.hpp"
#include "crowd.hpp"

class Game {
public:
    Arena arena;
    Crowd crowd;
    int ticks = 0;

    Game(const std::string &pack_folder, std::uint32_t crowd_count);

    void obey(const Orders &orders);

private:
    static constexpr int TICKS_PER_SAVE = 15, SAVES = 16, TICKS_KEPT = TICKS_PER_SAVE * SAVES;

    struct Snapshot {
        std::vector<std::byte> room;
        sinew::Span<std::byte> written;
    };
    struct Save {
        Fighters fighters;
        Snapshot arena, crowd;
    };

    void tick(const Input &input);
    void roll_back(int tick_count);
    Save &save_at(int tick_number) { return saves_[std::size_t(tick_number / TICKS_PER_SAVE % SAVES)]; }
    Input &input_at(int tick_number) { return inputs_[std::size_t(tick_number % TICKS_KEPT)]; }

    std::string pack_folder_;
    std::array<Save, SAVES> saves_;
    std::array<Input, TICKS_KEPT> inputs_;
    int oldest_save_ = 0;  // Its tick.
};
