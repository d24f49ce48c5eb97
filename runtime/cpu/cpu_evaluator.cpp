#include "runtime/cpu/cpu_evaluator.h"

#include <immintrin.h>

#include <cmath>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/format.h"
#include "base/thread_pool.h"
#include "runtime/host/host_batch.h"

namespace yagura::runtime::cpu {
namespace {

class CpuBatch;

// Some neighbouring positions of a batch.
struct Task {
  CpuBatch* batch;
  int first;
  int count;
};

class CpuEvaluator final : public Evaluator {
 public:
  CpuEvaluator(std::unique_ptr<Model> model, std::string name, int threads)
      : model_(std::move(model)), name_(std::move(name)), threads_(base::thread_count(threads)) {
    for (int i = 0; i < threads_; ++i) {
      workers_.emplace_back([this, pass = model_->make_pass({})](const std::stop_token& stop) { work(*pass, stop); });
    }
  }

  std::unique_ptr<Batch> make_batch(int capacity, int labels_each) override;

  // A search waits for its batches before it can stop, so a slow network gets fewer boards a thread.
  Appetite appetite() const override {
    constexpr double kSlowNetwork = 5e8;
    constexpr int kWorkersAGatherer = 16;
    const int gatherers = (threads_ + kWorkersAGatherer - 1) / kWorkersAGatherer;
    const int boards = model_->multiplications() > kSlowNetwork ? 2 : 4;
    return {.batch_size = boards * ((threads_ + gatherers - 1) / gatherers), .threads = gatherers};
  }

  bool policy_only() const override { return model_->policy_only(); }
  std::string description() const override {
    return base::format("{} on the CPU, {} thread{}, fp32 Winograd on {}", name_, threads_, threads_ == 1 ? "" : "s",
                        routines().name);
  }

  // Deals the batch out in pairs of boards, which fill whole strips, so that every thread gets as much as the others.
  void enqueue(CpuBatch& batch, int size) {
    const int unit = size >= 2 * threads_ ? 2 : 1;
    const int units = (size + unit - 1) / unit;
    const int rounds = (size + threads_ * kGroup - 1) / (threads_ * kGroup);
    const int parts = std::min(units, rounds * threads_);
    {
      const std::lock_guard lock(mutex_);
      for (int first = 0, part = 0; part < parts; ++part) {
        const int count = std::min(size - first, unit * (units / parts + (part < units % parts ? 1 : 0)));
        tasks_.push_back({&batch, first, count});
        first += count;
      }
    }
    wake_.notify_all();
  }

 private:
  void work(Pass& pass, const std::stop_token& stop);

  std::unique_ptr<Model> model_;
  std::string name_;
  int threads_;
  std::mutex mutex_;  // Guards tasks_.
  std::condition_variable_any wake_;
  std::deque<Task> tasks_;
  std::vector<std::jthread> workers_;  // Last, so that they stop before the rest goes.
};

class CpuBatch final : public HostBatch {
 public:
  CpuBatch(CpuEvaluator& evaluator, int capacity, int labels_each)
      : HostBatch(capacity, labels_each), evaluator_(evaluator) {}
  ~CpuBatch() override { settle(); }

  void submit(float temperature) override {
    settle();
    temperature_ = temperature;
    unfinished_ = size();
    evaluator_.enqueue(*this, size());
  }

  void wait() override {
    if (!settle()) base::fail("the network gave an output that is not finite; its weights are too large or damaged");
  }

  void run(const Task& task, Pass& pass, std::span<Output> outputs) {
    pass.run(storage_.positions.subspan(task.first, task.count), outputs);
    bool finite = true;
    for (int i = 0; i < task.count; ++i) {
      finite &= set_priors(task.first + i, outputs[i].logits.data(), temperature_);
      finite &= std::isfinite(outputs[i].value_logit);
      storage_.values[task.first + i] = 1 / (1 + std::exp(-outputs[i].value_logit));
    }
    const std::lock_guard lock(mutex_);
    finite_ &= finite;
    unfinished_ -= task.count;
    if (unfinished_ == 0) done_.notify_one();  // Under the lock, since the owner may then destroy the batch.
  }

 private:
  // Waits for the work in flight, and returns whether its outputs were finite.
  bool settle() {
    std::unique_lock lock(mutex_);
    done_.wait(lock, [this] { return unfinished_ == 0; });
    return std::exchange(finite_, true);
  }

  CpuEvaluator& evaluator_;
  float temperature_ = 1;
  std::mutex mutex_;  // Guards the rest while work is in flight.
  std::condition_variable done_;
  int unfinished_ = 0;
  bool finite_ = true;
};

std::unique_ptr<Batch> CpuEvaluator::make_batch(int capacity, int labels_each) {
  return std::make_unique<CpuBatch>(*this, capacity, labels_each);
}

void CpuEvaluator::work(Pass& pass, const std::stop_token& stop) {
  // Weight decay leaves denormal weights, and many processors take a hundred times longer over them.
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
  std::vector<Output> outputs(kGroup);
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [this] { return !tasks_.empty(); })) {
    const Task task = tasks_.front();
    tasks_.pop_front();
    lock.unlock();
    task.batch->run(task, pass, outputs);
    lock.lock();
  }
}

}  // namespace

std::unique_ptr<Evaluator> open_cpu_evaluator(std::unique_ptr<Model> model, const std::string& name, int threads) {
  return std::make_unique<CpuEvaluator>(std::move(model), name, threads);
}

}  // namespace yagura::runtime::cpu
