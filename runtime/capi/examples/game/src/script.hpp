// Plays the game from a file in place of the keyboard. docs/game.md lists the commands.
#pragma once

#include "arena.hpp"
#include "camera.hpp"

class Script {
public:
    explicit Script(const std::string &path);

    // For one tick. At its end it quits.
    Orders next(const Arena &arena, Camera &camera);

private:
    struct Command {
        std::string place;  // The file and the line, for an error.
        std::string verb, word;
        float numbers[3] = {};
    };

    static Command parse(const std::string &line, const std::string &place);
    static Orders press(const Command &command);

    std::vector<Command> commands_;
    std::size_t current_ = 0;
    int ticks_spent_ = 0;
};
