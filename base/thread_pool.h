#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace yagura::base {

// The number of cores that this process may run on.
int core_count();
// As many as asked for, where 0 means one a core.
int thread_count(int asked);

// Runs loops on a fixed set of threads, the caller among them.
class ThreadPool {
 public:
  // Receives an index, and the number below size() of the thread that it runs on.
  using Body = std::function<void(std::size_t index, int thread)>;

  // See thread_count().
  explicit ThreadPool(int threads = 0);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  int size() const { return static_cast<int>(workers_.size()) + 1; }

  // Calls `body` for each index below `count` and returns when all are done. The first exception ends the loop and is
  // rethrown. Concurrent callers take turns; a body must not call back into its own pool.
  void for_each(std::size_t count, const Body& body);

 private:
  void drain(std::unique_lock<std::mutex>& lock, int thread);

  std::mutex turn_;
  std::mutex mutex_;  // Guards everything below.
  std::condition_variable work_;
  std::condition_variable idle_;
  const Body* body_ = nullptr;
  std::size_t next_ = 0;
  std::size_t count_ = 0;
  int busy_ = 0;
  bool closing_ = false;
  std::exception_ptr error_;
  std::vector<std::thread> workers_;
};

}  // namespace yagura::base
