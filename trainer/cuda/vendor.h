#pragma once

// The few functions of cuDNN 9, cuBLAS and NCCL 2 that training calls. They are looked up when a GPU is opened, so
// Yagura builds without their headers and starts without the libraries. The tests' stand-ins are written against the
// real headers, which checks these declarations.

#include <array>
#include <cstddef>
#include <cstdint>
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

// Everything is a descriptor of some kind, with attributes that have a name and a type.
struct Cudnn : Functions<Library::kCudnn> {
  static constexpr int kFloat = 0;
  static constexpr int kHalf = 2;
  static constexpr int kCrossCorrelation = 1;
  static constexpr int kAdd = 0;
  static constexpr int kRelu = 100;
  static constexpr int kFallbackAdvice = 2;
  static constexpr int kQuickAdvice = 3;

  // clang-format off
  enum Kind : int {  // cudnnBackendDescriptorType_t
    kPointwise = 0, kWindow = 1, kConfiguration = 3, kHeuristics = 4, kPlan = 5, kForwardOperation = 10,
    kFilterOperation = 11, kPointwiseOperation = 13, kGraph = 15, kArguments = 16, kTensor = 17,
  };
  enum Type : int {  // cudnnBackendAttributeType_t
    kHandle = 0, kDataType = 1, kBoolean = 2, kInt64 = 3, kSingle = 4, kPointer = 6, kConvolutionMode = 7,
    kAdviceMode = 8, kArithmetic = 14, kDescriptor = 15,
  };
  enum Name : int {  // cudnnBackendAttributeName_t
    kPointwiseMode = 0, kPointwiseType,
    kWindowSums = 100, kWindowMode, kWindowDilations, kWindowStrides, kWindowPaddingAfter, kWindowPaddingBefore,
    kWindowAxes,
    kHeuristicsMode = 200, kHeuristicsGraph, kHeuristicsResults,
    kPlanHandle = 400, kPlanConfiguration, kPlanWorkspace,
    kForwardAlpha = 700, kForwardBeta, kForwardWindow, kForwardW, kForwardX, kForwardY,
    kFilterAlpha = 712, kFilterBeta, kFilterWindow, kFilterDw, kFilterX, kFilterDy,
    kPointwiseOf = 750, kPointwiseX, kPointwiseB, kPointwiseY,
    kGraphHandle = 800, kGraphOperations,
    kTensorAlignment = 900, kTensorType, kTensorShape, kTensorStrides, kTensorId = 906, kTensorVirtual,
    kArgumentIds = 1000, kArgumentData, kArgumentWorkspace = 1003,
  };
  // clang-format on

  explicit Cudnn(const Finder& find);

  Function<void**> create;
  Function<void*> destroy;
  Function<void*, void*> set_stream;
  Function<Kind, void**> create_descriptor;
  Function<void*> destroy_descriptor;
  Function<void*, Name, Type, std::int64_t, const void*> set;
  Function<void*, Name, Type, std::int64_t, std::int64_t*, void*> get;  // Room, count, values.
  Function<void*> finalize;
  Function<void*, void*, void*> execute;  // Handle, plan, arguments.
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
