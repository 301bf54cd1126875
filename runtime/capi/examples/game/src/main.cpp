// A small third-person game on Sinew. docs/game.md says which file shows what.
#include <chrono>

#include "keyboard.hpp"
#include "options.hpp"
#include "renderer.hpp"
#include "script.hpp"
#include "trace.hpp"
#include "window.hpp"

namespace {

// A machine that falls further behind than this plays in slow motion.
constexpr double LONGEST_FRAME = 0.25;

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

// The packs lie beside the program.
std::string pack_folder() {
    std::unique_ptr<char, void (*)(void *)> folder(SDL_GetBasePath(), SDL_free);
    return folder ? folder.get() : "";
}

// The time that the simulation has taken, without the drawing.
struct Cost {
    double tick_seconds = 0, pose_seconds = 0;
    int ticks = 0, poses = 0;
};

class App {
public:
    explicit App(const Options &options)
        : game_(pack_folder(), std::uint32_t(options.crowd)),
          camera_(game_.arena.fighters.hero.position(), game_.arena.rig.height),
          window_(options.width, options.height),
          renderer_(game_) {
        camera_.aspect = float(options.width) / float(options.height);
        if (!options.trace.empty()) trace_.emplace(options.trace, game_);
    }

    void play_keyboard() {
        std::puts(KEYS);
        for (double simulated = now(), titled = simulated;;) {
            if (now() < simulated + TICK) {
                SDL_Delay(1);
                continue;
            }
            const double start = now();
            for (simulated = std::max(simulated, start - LONGEST_FRAME); simulated + TICK <= start; simulated += TICK) {
                Orders orders = read_keyboard(camera_);
                if (orders.quits) return;
                tick(orders);
                if (trace_) trace_->write(game_);
            }
            pose_crowd();
            draw();
            window_.show_frame();
            if (start > titled + 1) window_.set_title(take_report()), titled = start;
        }
    }

    void play_script(Script script) {
        for (Orders orders; !(orders = script.next(game_.arena, camera_)).quits && !SDL_QuitRequested();) {
            tick(orders);
            pose_crowd();
            if (trace_) trace_->write(game_);
            if (!orders.screenshot) continue;
            draw();
            window_.save_screenshot(orders.screenshot);
            window_.show_frame();
        }
        std::puts(take_report());
    }

private:
    void tick(const Orders &orders) {
        const double start = now();
        game_.obey(orders);
        cost_.tick_seconds += now() - start, cost_.ticks++;
        camera_.follow(game_.arena.fighters.hero.position());
    }

    void pose_crowd() {
        const double start = now();
        game_.crowd.pose(camera_);
        cost_.pose_seconds += now() - start, cost_.poses++;
    }

    void draw() {
        auto [width, height] = window_.size();
        camera_.aspect = float(width) / float(std::max(height, 1));
        renderer_.draw(game_, camera_, width, height);
    }

    const char *take_report() {
        Cost cost = std::exchange(cost_, {});
        std::snprintf(report_, sizeof report_, "Sinew | hits: %d | clip pack: %s | crowd: %zu, on screen: %zu, posed: %u | tick: %.2f ms, crowd's poses: %.2f ms",
                      game_.arena.fighters.hero.hits, game_.arena.rig.kick ? "loaded" : "press L",
                      must(sinew::info_of(game_.crowd.world)).character_count, game_.crowd.on_screen.size(),
                      unsigned(must(sinew::stats_of(game_.crowd.world)).characters_posed),
                      1000 * cost.tick_seconds / std::max(cost.ticks, 1), 1000 * cost.pose_seconds / std::max(cost.poses, 1));
        return report_;
    }

    Game game_;
    Camera camera_;
    Window window_;
    Renderer renderer_;
    std::optional<Trace> trace_;
    Cost cost_;
    char report_[200];
};

}  // namespace

int main(int count, char **arguments) {
    if (count == 2 && std::string(arguments[1]) == "--help") return std::fputs(USAGE, stdout), 0;
    std::optional<Options> options = parse_options(count, arguments);
    if (!options) return 2;
    try {
        if (options->script.empty()) {
            App(*options).play_keyboard();
        } else {
            Script script(options->script);
            App(*options).play_script(std::move(script));
        }
    } catch (const std::exception &error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 1;
    }
    return 0;
}
