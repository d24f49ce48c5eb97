#pragma once

// Where a network trains.

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "trainer/ops/affine.h"
#include "trainer/ops/excitation.h"
#include "trainer/ops/inputs.h"
#include "trainer/ops/loss.h"
#include "trainer/ops/reverse.h"
#include "trainer/ops/update.h"

namespace yagura::trainer {

class Ranks;

using Pass = std::variant<ops::Planes, ops::Moments, ops::Affine, ops::AffineSums, ops::NormGradient, ops::Pool,
                          ops::PoolGradient, ops::Excite, ops::ExciteGradient, ops::Loss, ops::AddScores, ops::Gather,
                          ops::SumSquares, ops::SumRuns, ops::Judge, ops::MuonMomentum, ops::Narrow, ops::Copy,
                          ops::Reverse, ops::Descend, ops::TrackStatistics>;

// c[rows, columns] = alpha * a[rows, depth] * b[depth, columns] + beta * c, all row-major, for `batch` such triples
// that lie back to back.
struct Product {
  struct Factor {
    const void* data;
    bool transposed = false;  // It is stored the other way round.
  };

  Factor a;
  Factor b;
  void* c;
  int rows;
  int columns;
  int depth;
  float alpha = 1;
  float beta = 0;
  int batch = 1;
};

// output[board][square][outputs] is the 3x3 convolution of input[board][square][inputs] with
// weights[outputs][tap][inputs]. For the weights' gradient, `output` is the output's gradient and `weights` is
// written. The input's gradient is a convolution like any other: see ops::Reverse.
struct Convolution {
  enum Wanted { kOutput, kWeightGradient };

  Wanted wanted;
  void* input;
  void* weights;
  void* output;
  int boards;
  int inputs;
  int outputs;
  bool add = false;  // To what is there; never for the weights' gradient.
};

// Work is done in the order of the calls, though perhaps after they return. Pointers are to the device's memory.
class Device {
 public:
  virtual ~Device() = default;

  virtual std::string description() const = 0;
  virtual bool is_gpu() const = 0;
  // Of an activation, or of an element of a product.
  std::size_t scalar_bytes() const { return is_gpu() ? 2 : sizeof(float); }
  std::size_t allocated_bytes() const { return allocated_; }

  // Zeroed memory that lasts as long as the device.
  template <class T>
  T* allocate(std::size_t count) {
    allocated_ += count * sizeof(T);
    return static_cast<T*>(allocate_bytes(count * sizeof(T)));
  }
  std::byte* allocate_scalars(std::size_t count) { return allocate<std::byte>(count * scalar_bytes()); }

  // `values` may change as soon as this returns.
  template <class T>
  void upload(T* to, std::span<const T> values) {
    upload_bytes(to, std::as_bytes(values));
  }
  // Waits for all work.
  template <class T>
  std::vector<T> download(const T* from, std::size_t count) {
    std::vector<T> values(count);
    download_bytes(std::as_writable_bytes(std::span(values)), from);
    return values;
  }

  virtual void run(const Pass& pass) = 0;
  virtual void multiply(const Product& product) = 0;
  // A weights' gradient may run beside later work, so its tensors must be left alone until join().
  virtual void convolve(const Convolution& convolution) = 0;
  virtual void join() {}
  // Also takes the output's moments, which some devices can do on the way.
  virtual void convolve_and_measure(const Convolution& convolution, const ops::Moments& moments) {
    convolve(convolution);
    run(moments);
  }
  // Replaces the values by their means over all ranks.
  virtual void average(std::span<float> values) = 0;

  // A function that does `work`, which must make the same calls every time, none of them a transfer, and may allocate
  // only the first time.
  virtual std::function<void()> record(std::function<void()> work) { return work; }

 protected:
  virtual void* allocate_bytes(std::size_t size) = 0;
  virtual void upload_bytes(void* to, std::span<const std::byte> bytes) = 0;
  virtual void download_bytes(std::span<std::byte> bytes, const void* from) = 0;

 private:
  std::size_t allocated_ = 0;
};

// 0 threads means one a core. The ranks must outlive the device.
std::unique_ptr<Device> open_cpu(int threads, Ranks& ranks);

// A rank's part of its machine.
struct Place {
  std::optional<int> card;  // None for the CPU.
  int threads = 0;
};
// `name` is auto, cpu, cuda or cuda:N. `auto` takes the CPU only on a machine with no NVIDIA GPU.
Place place_of(const std::string& name, int threads, const Ranks& ranks);

// What a GPU convolves with. kHopper leaves layers of up to 64 channels to cuDNN.
enum class Kernels { kAuto, kCudnn, kHopper };
Kernels parse_kernels(std::string_view name);

std::unique_ptr<Device> open_device(const std::string& name, const std::string& kernel, int threads, Ranks& ranks);

}  // namespace yagura::trainer
