#include "reaper.h"

#include <pthread.h>

#include <condition_variable>
#include <mutex>
#include <queue>
#include <thread>

namespace cannery {
namespace {

class Reaper {
 public:
  void Take(std::shared_ptr<void> garbage) {
    const std::lock_guard lock(mutex_);
    waiting_.push(std::move(garbage));
    changed_.notify_one();
  }

  void Stop() {
    std::unique_lock lock(mutex_);
    stopped_ = true;
    changed_.notify_one();
    lock.unlock();
    thread_.join();
  }

 private:
  // Null once stopped.
  std::shared_ptr<void> Next() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return stopped_ || !waiting_.empty(); });
    if (stopped_) return nullptr;
    std::shared_ptr<void> garbage = std::move(waiting_.front());
    waiting_.pop();
    return garbage;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::queue<std::shared_ptr<void>> waiting_;
  bool stopped_ = false;
  std::thread thread_{[this] {
    pthread_setname_np(pthread_self(), "cannery_reaper");
    while (std::shared_ptr<void> garbage = Next()) garbage.reset();
  }};
};

// Never destroyed: launches finish while the process exits.
Reaper& TheReaper() {
  static Reaper& reaper = *new Reaper;
  return reaper;
}

}  // namespace

void HandToReaper(std::shared_ptr<void> garbage) { TheReaper().Take(std::move(garbage)); }

void cannery_stop_reaper() { TheReaper().Stop(); }

}  // namespace cannery
