// The engine's own job system: a parallel for, in which the calling thread takes part.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

class ThreadPool {
public:
    explicit ThreadPool(std::uint32_t workers) {
        for (std::uint32_t i = 1; i < workers; i++) threads_.emplace_back([this] { serve(); });
    }

    ~ThreadPool() {
        std::unique_lock lock(mutex_);
        quit_ = true;
        lock.unlock();
        work_.notify_all();
        for (std::thread &thread : threads_) thread.join();
    }

    // Calls `task()` `count` times, and returns when all the calls have.
    template <class Task>
    void parallel_for(std::uint32_t count, const Task &task) {
        std::unique_lock lock(mutex_);
        run_ = [](const void *erased) { (*static_cast<const Task *>(erased))(); };
        task_ = &task;
        unstarted_ = unfinished_ = count;
        work_.notify_all();
        help(lock);
        done_.wait(lock, [this] { return unfinished_ == 0; });
    }

private:
    void serve() {
        std::unique_lock lock(mutex_);
        while (!quit_) {
            help(lock);
            work_.wait(lock, [this] { return quit_ || unstarted_ > 0; });
        }
    }

    void help(std::unique_lock<std::mutex> &lock) {
        while (unstarted_ > 0) {
            unstarted_--;
            lock.unlock();
            run_(task_);
            lock.lock();
            if (--unfinished_ == 0) done_.notify_one();
        }
    }

    std::mutex mutex_;
    std::condition_variable work_, done_;
    void (*run_)(const void *) = nullptr;
    const void *task_ = nullptr;
    std::uint32_t unstarted_ = 0, unfinished_ = 0;
    bool quit_ = false;
    std::vector<std::thread> threads_;
};
