// Turns a refused call into an exception, which ends the game with Sinew's message.
#pragma once

#include <sinew.hpp>
#include <stdexcept>
#include <string>

inline void must(const sinew::Status &status) {
    if (!status) throw std::runtime_error(status.message);
}

template <class T>
T must(const sinew::Result<T> &result) {
    if (!result) throw std::runtime_error(result.message);
    return *result;
}

inline sinew::Pack map_pack(const std::string &path) {
    sinew::Pack pack;
    must(sinew::call(sinew_pack_map, path.c_str(), nullptr, pack.put()));
    return pack;
}
