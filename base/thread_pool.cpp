#include "base/thread_pool.h"

#include <sched.h>

#include <utility>

namespace yagura::base {

int core_count() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int thread_count(int asked) { return asked > 0 ? asked : core_count(); }

ThreadPool::ThreadPool(int threads) {
  for (int thread = 1, count = thread_count(threads); thread < count; ++thread) {
    workers_.emplace_back([this, thread] {
      std::unique_lock lock(mutex_);
      while (!closing_) {
        drain(lock, thread);
        work_.wait(lock, [this] { return closing_ || next_ < count_; });
      }
    });
  }
}

ThreadPool::~ThreadPool() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  work_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::for_each(std::size_t count, const Body& body) {
  const std::lock_guard turn(turn_);
  std::unique_lock lock(mutex_);
  body_ = &body;
  next_ = 0;
  count_ = count;
  if (count > 1) work_.notify_all();
  drain(lock, 0);
  idle_.wait(lock, [this] { return busy_ == 0; });
  if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
}

void ThreadPool::drain(std::unique_lock<std::mutex>& lock, int thread) {
  ++busy_;
  while (next_ < count_) {
    const std::size_t index = next_++;
    lock.unlock();
    std::exception_ptr error;
    try {
      (*body_)(index, thread);
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    if (error && !error_) {
      error_ = error;
      next_ = count_;
    }
  }
  if (--busy_ == 0) idle_.notify_one();
}

}  // namespace yagura::base
