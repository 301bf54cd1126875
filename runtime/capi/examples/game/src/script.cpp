#include "script.hpp"

#include <fstream>
#include <sstream>

constexpr int LONGEST_WALK = 60 * TICKS_PER_SECOND;

Script::Script(const std::string &path) {
    std::ifstream file(path);
    int number = 0;
    for (std::string line; std::getline(file, line);) {
        line = line.substr(0, line.find('#'));
        number++;
        if (line.find_first_not_of(" \t\r") != line.npos) commands_.push_back(parse(line, path + ": line " + std::to_string(number)));
    }
    if (!file.eof()) throw std::runtime_error(path + ": can't read it");
}

Script::Command Script::parse(const std::string &line, const std::string &place) {
    Command command;
    command.place = place;
    std::istringstream words(line);
    words >> command.verb;
    const char *usage = "wait, walk_to, run_to, press, look or screenshot";
    if (command.verb == "wait") usage = "wait SECONDS", words >> command.numbers[0];
    else if (command.verb == "walk_to" || command.verb == "run_to") usage = "an X and a Z", words >> command.numbers[0] >> command.numbers[1];
    else if (command.verb == "look") usage = "look YAW PITCH DISTANCE", words >> command.numbers[0] >> command.numbers[1] >> command.numbers[2];
    else if (command.verb == "press") usage = "press KEY", words >> command.word;
    else if (command.verb == "screenshot") usage = "screenshot FILE", words >> command.word;
    else words.setstate(std::ios::failbit);
    if (std::string extra; !words || words >> extra) throw std::runtime_error(place + ": expected " + usage);
    if (command.verb == "press") press(command);
    return command;
}

Orders Script::press(const Command &command) {
    Orders orders;
    if (command.word == "punch") orders.input.action = Action::punch;
    else if (command.word == "kick") orders.input.action = Action::kick;
    else if (command.word == "load") orders.loads_clips = true;
    else if (command.word == "rollback") orders.rolls_back = true;
    else throw std::runtime_error(command.place + ": expected punch, kick, load or rollback");
    return orders;
}

Orders Script::next(const Arena &arena, Camera &camera) {
    Orders orders;
    for (; current_ < commands_.size(); current_++, ticks_spent_ = 0) {
        const Command &command = commands_[current_];
        const float *numbers = command.numbers;
        if (command.verb == "look") {
            camera.yaw = numbers[0] * PI / 180, camera.pitch = numbers[1] * PI / 180, camera.distance = numbers[2];
        } else if (command.verb == "wait") {
            if (float(ticks_spent_++) + 0.5f < numbers[0] * TICKS_PER_SECOND) return orders;
        } else if (command.verb == "press") {
            if (ticks_spent_++ == 0) return press(command);
        } else if (command.verb == "screenshot") {
            orders.screenshot = command.word.c_str();
            if (ticks_spent_++ == 0) return orders;
            orders.screenshot = nullptr;
        } else {
            Vec3 way = Vec3{numbers[0], 0, numbers[1]} * arena.level.terrace - flat(arena.fighters.hero.position());
            if (length(way) < 0.2f * arena.rig.height) continue;
            if (ticks_spent_++ > LONGEST_WALK) throw std::runtime_error(command.place + ": the hero didn't get there in a minute");
            orders.input.heading = normalized(way);
            orders.input.runs = command.verb == "run_to";
            return orders;
        }
    }
    orders.quits = true;
    return orders;
}
