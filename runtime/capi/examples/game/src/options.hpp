// The command line.
#pragma once

#include <cstdio>
#include <optional>
#include <string>

constexpr const char *USAGE = R"(Usage: game [--script FILE] [--trace FILE] [--crowd COUNT] [--size WIDTHxHEIGHT]

  --script  Play from a file, as fast as can be, and draw only its screenshots
  --trace   Write the state of every tick as a line of JSON
  --crowd   How many walk behind the terrace, from 1 to 100000. Default 5000
  --size    Of the window. Default 1280x720

Example: game --script tour.txt --trace tour.jsonl
)";

struct Options {
    std::string script, trace;
    int crowd = 5000, width = 1280, height = 720;
};

// Says what is wrong, if it gives none.
inline std::optional<Options> parse_options(int count, char **arguments) {
    Options options;
    for (int index = 1; index < count; index += 2) {
        std::string name = arguments[index];
        const char *value = index + 1 < count ? arguments[index + 1] : "";
        char extra;
        bool is_sound = *value != '\0';
        if (name == "--script") options.script = value;
        else if (name == "--trace") options.trace = value;
        else if (name == "--crowd") is_sound = std::sscanf(value, "%7d%c", &options.crowd, &extra) == 1 && options.crowd > 0 && options.crowd <= 100000;
        else if (name == "--size") is_sound = std::sscanf(value, "%4dx%4d%c", &options.width, &options.height, &extra) == 2 && options.width > 0 && options.height > 0;
        else is_sound = false;
        if (is_sound) continue;
        std::fprintf(stderr, "error: can't make sense of \"%s %s\"\n\n%s", name.c_str(), value, USAGE);
        return std::nullopt;
    }
    return options;
}
