#include "keyboard.hpp"

#include <SDL.h>

namespace {

void press(SDL_Scancode key, Orders &orders) {
    if (key == SDL_SCANCODE_J || key == SDL_SCANCODE_SPACE) orders.input.action = Action::punch;
    if (key == SDL_SCANCODE_K) orders.input.action = Action::kick;
    if (key == SDL_SCANCODE_L) orders.loads_clips = true;
    if (key == SDL_SCANCODE_R) orders.rolls_back = true;
    if (key == SDL_SCANCODE_ESCAPE) orders.quits = true;
}

}  // namespace

Orders read_keyboard(Camera &camera) {
    Orders orders;
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT) orders.quits = true;
        if (event.type == SDL_MOUSEWHEEL) camera.distance = std::clamp(camera.distance * std::pow(0.9f, float(event.wheel.y)), 1.0f, 20.0f);
        if (event.type == SDL_MOUSEMOTION && event.motion.state != 0) {
            camera.yaw -= 0.005f * float(event.motion.xrel);
            camera.pitch = std::clamp(camera.pitch + 0.005f * float(event.motion.yrel), 0.0f, 1.4f);
        }
        if (event.type == SDL_KEYDOWN && !event.key.repeat) {
            press(event.key.keysym.scancode, orders);
            // Later presses stay in the queue for the next tick, so that a slow frame loses none.
            break;
        }
    }
    const Uint8 *keys = SDL_GetKeyboardState(nullptr);
    auto held = [&](SDL_Scancode key, SDL_Scancode other) { return float(keys[key] || keys[other]); };
    float forward = held(SDL_SCANCODE_W, SDL_SCANCODE_UP) - held(SDL_SCANCODE_S, SDL_SCANCODE_DOWN);
    float left = held(SDL_SCANCODE_A, SDL_SCANCODE_LEFT) - held(SDL_SCANCODE_D, SDL_SCANCODE_RIGHT);
    camera.yaw += 2 * TICK * float(keys[SDL_SCANCODE_Q] - keys[SDL_SCANCODE_E]);
    orders.input.heading = normalized(placed({}, camera.yaw) * Vec3{left, 0, forward});
    orders.input.runs = keys[SDL_SCANCODE_LSHIFT] || keys[SDL_SCANCODE_RSHIFT];
    return orders;
}
