// kernels/device.h on the host: an Ampere and a Hopper card, both small, so that a few boards make several waves.

#include "kernels/device.h"

#include <cstring>
#include <deque>
#include <new>
#include <utility>

#include "base/error.h"
#include "tests/emulation/emulator.h"

namespace yagura {
namespace {

using Work = std::vector<std::function<void()>>;
constexpr std::align_val_t kAlignment{256};

thread_local constinit int chosen_device = 0;

struct Queue {
  std::deque<std::function<void()>> waiting;
  std::uint64_t done = 0;
  Work* recording = nullptr;

  std::uint64_t end() const { return done + waiting.size(); }
  void run_until(std::uint64_t point) {
    for (; done < point; ++done, waiting.pop_front()) waiting.front()();
  }
};

// Events may outlive their streams.
using SharedQueue = std::shared_ptr<Queue>;

// Those that a graph is being recorded from.
thread_local std::vector<Queue*> capturing;

struct Point {
  SharedQueue queue;
  std::uint64_t position = 0;

  void reach() const {
    if (queue) queue->run_until(position);
  }
};

template <class T>
kernels::Handle own(T value) {
  return {new T(std::move(value)), [](void* owned) { delete static_cast<T*>(owned); }};
}

SharedQueue& queue_of(void* stream) { return *static_cast<SharedQueue*>(stream); }

void refuse_in_capture(const char* action) {
  if (!capturing.empty()) base::fail("CUDA does not allow {} while a graph is recorded", action);
}

}  // namespace

kernels::DeviceInfo emulation::current_device() { return kernels::device_info(chosen_device); }

void emulation::enqueue(void* stream, std::function<void()> work) {
  Queue& queue = *queue_of(stream);
  if (queue.recording != nullptr) {
    queue.recording->push_back(std::move(work));
  } else {
    queue.waiting.push_back(std::move(work));
  }
}

namespace kernels {

int device_count() { return 2; }

DeviceInfo device_info(int device) {
  return {.name = "emulated GPU",
          .capability = device == 0 ? emulation::first_capability : kHopperCapability,
          .multiprocessors = device == 0 ? 2 : 3,
          .clock_mhz = 1,
          .memory_bytes = 1 << 30};
}

std::string driver_version() { return "none"; }

void use_device(int device) {
  if (device < 0 || device >= device_count()) base::fail("there is no GPU {}", device);
  chosen_device = device;
}

void* allocate(std::size_t bytes, Place /*place*/) {
  refuse_in_capture("an allocation");
  return bytes == 0 ? nullptr : std::memset(::operator new(bytes, kAlignment), 0, bytes);
}

void release(void* memory, Place /*place*/) noexcept { ::operator delete(memory, kAlignment); }

void copy_now(void* to, const void* from, std::size_t bytes) {
  refuse_in_capture("a synchronous copy");
  if (bytes > 0) std::memcpy(to, from, bytes);
}

Stream::Stream() : handle_(own(std::make_shared<Queue>())) {}

void Stream::copy(void* to, const void* from, std::size_t bytes) {
  emulation::enqueue(native(), [=] { std::memcpy(to, from, bytes); });
}

void Stream::zero(void* device_memory, std::size_t bytes) {
  emulation::enqueue(native(), [=] { std::memset(device_memory, 0, bytes); });
}

void Stream::synchronize() {
  refuse_in_capture("a wait");
  queue_of(native())->run_until(queue_of(native())->end());
}

Event::Event(Waiting /*waiting*/) : handle_(own(Point{})) {}

void Event::record(Stream& stream) {
  *static_cast<Point*>(handle_.get()) = {queue_of(stream.native()), queue_of(stream.native())->end()};
}

void Event::synchronize() {
  refuse_in_capture("a wait");
  static_cast<Point*>(handle_.get())->reach();
}

// A stream that waits for one that is being recorded joins its graph, which runs in the order of the calls.
void Event::block(Stream& stream) {
  const Point& point = *static_cast<Point*>(handle_.get());
  Work* graph = point.queue ? point.queue->recording : nullptr;
  if (graph == nullptr) return emulation::enqueue(stream.native(), [point] { point.reach(); });
  capturing.emplace_back(queue_of(stream.native()).get())->recording = graph;
}

Graph::Graph(Stream& stream, const std::function<void()>& enqueue) : handle_(own(Work{})) {
  const auto stop = [](std::vector<Queue*>* queues) {
    for (Queue* queue : std::exchange(*queues, {})) queue->recording = nullptr;
  };
  const std::unique_ptr<std::vector<Queue*>, decltype(stop)> recording(&capturing);
  capturing.emplace_back(queue_of(stream.native()).get())->recording = static_cast<Work*>(handle_.get());
  enqueue();
}

void Graph::launch(Stream& stream) {
  for (const auto& work : *static_cast<Work*>(handle_.get())) emulation::enqueue(stream.native(), work);
}

int clusters_at_once(const void* /*kernel*/, const LaunchShape& shape) {
  return divide_up(emulation::current_device().multiprocessors, shape.cluster);
}

ProfilerRange::ProfilerRange(const char* /*name*/) {}
ProfilerRange::~ProfilerRange() {}

}  // namespace kernels
}  // namespace yagura
