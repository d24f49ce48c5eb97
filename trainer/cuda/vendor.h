#pragma once

// The few functions of cuDNN 9, cuBLAS and NCCL 2 that training calls. They are looked up when a GPU is opened, so
// Yagura builds without their headers and starts without the libraries. The tests' stand-ins are written against the
// real headers, which checks these declarations.

#include <array>
#include <cstddef>
#include <functional>
#include <memory>

namespace yagura::trainer::cuda {

enum class Library { kCudnn, kCublas, kNccl };

// The address of a function. Throws base::Error, saying what to install, if there is none.
using Finder = std::function<void*(Library library, const char* name)>;
void* find_installed(Library library, const char* name);

// All return a status, of which 0 is success. Enumerations are ints and handles are pointers.
template <Library kLibrary>
struct Functions {
  template <class... Parameters>
  struct Function {
    Function(const Finder& find, const char* symbol)
        : name(symbol), address(reinterpret_cast<int (*)(Parameters...)>(find(kLibrary, symbol))) {}

    const char* name;
    int (*address)(Parameters...);
  };

  Functions(const Finder& find, const char* explainer)
      : explain(reinterpret_cast<const char* (*)(int)>(find(kLibrary, explainer))) {}

  // Throws base::Error unless the call succeeds.
  template <class... Parameters>
  void call(const Function<Parameters...>& function, std::type_identity_t<Parameters>... arguments) const;

  const char* (*explain)(int status);
};

[[noreturn]] void fail_call(const char* name, const char* cause);

template <Library kLibrary>
template <class... Parameters>
void Functions<kLibrary>::call(const Function<Parameters...>& function,
                               std::type_identity_t<Parameters>... arguments) const {
  if (const int status = function.address(arguments...); status != 0) fail_call(function.name, explain(status));
}

using Owned = std::unique_ptr<void, int (*)(void*)>;

template <class Api, class Create, class Destroy>
Owned make(const Api& api, const Create& create, const Destroy& destroy) {
  void* handle = nullptr;
  api.call(create, &handle);
  return {handle, destroy.address};
}

struct Cudnn : Functions<Library::kCudnn> {
  static constexpr int kNhwc = 1;
  static constexpr int kFloat = 0;
  static constexpr int kHalf = 2;
  static constexpr int kCrossCorrelation = 1;
  static constexpr int kTensorOpMath = 1;

  struct Timing {
    int algorithm;
    int status;
    float milliseconds;
    std::size_t workspace_bytes;
    int determinism;
    int math;
    std::array<int, 3> reserved;
  };

  // The three directions take their arguments alike: two tensors in, the convolution, and one tensor out.
  struct Direction {
    Function<void*, void*, void*, void*, void*, int, int*, Timing*> time;
    Function<void*, const float*, void*, const void*, void*, const void*, void*, int, void*, std::size_t, const float*,
             void*, void*>
        run;
  };

  explicit Cudnn(const Finder& find);

  Function<void**> create, create_tensor, create_filter, create_convolution;
  Function<void*> destroy, destroy_tensor, destroy_filter, destroy_convolution;
  Function<void*, void*> set_stream;
  Function<void*, int, int, int, int, int, int> set_tensor;  // Format, type, N, C, H, W.
  Function<void*, int, int, int, int, int, int> set_filter;  // Type, format, K, C, H, W.
  Function<void*, int, int, int, int, int, int, int, int> set_convolution;
  Function<void*, int> set_math;
  std::array<Direction, 3> directions;  // By Convolution::Wanted.
};

struct Cublas : Functions<Library::kCublas> {
  static constexpr int kHalf = 2;
  static constexpr int kFloatSums = 68;
  static constexpr int kDefaultAlgorithm = -1;
  static constexpr int kNoHalfReductions = 16;

  explicit Cublas(const Finder& find);

  Function<void**> create;
  Function<void*> destroy;
  Function<void*, void*> set_stream;
  Function<void*, void*, std::size_t> set_workspace;
  Function<void*, int> set_math;
  Function<void*, int, int, int, int, int, const float*, const void*, int, int, const void*, int, int, const float*,
           void*, int, int, int, int>
      multiply;
  Function<void*, int, int, int, int, int, const float*, const void*, int, int, long long, const void*, int, int,
           long long, const float*, void*, int, int, long long, int, int, int>
      multiply_batch;
};

struct Nccl : Functions<Library::kNccl> {
  static constexpr int kFloat = 7;
  static constexpr int kAverage = 4;

  struct Id {
    std::array<std::byte, 128> bytes;
  };

  explicit Nccl(const Finder& find);

  Function<Id*> make_id;
  Function<void**, int, Id, int> join;
  Function<void*> leave;
  Function<const void*, void*, std::size_t, int, int, void*, void*> all_reduce;
};

}  // namespace yagura::trainer::cuda
