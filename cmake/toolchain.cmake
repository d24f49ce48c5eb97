# Languages, instruction sets, warnings and sanitizers.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Yagura needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Name a newer one in CXX, and delete ${PROJECT_BINARY_DIR}; see docs/install.md.")
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and the scan preprocesses every file once more.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(MSVC)
  set(avx2_flag /arch:AVX2)
  set(avx512_flags /arch:AVX512)
  set(cxx_flags ${avx2_flag} /W3 /utf-8)
else()
  set(avx2_flag -march=x86-64-v3)
  set(avx512_flags -mavx512f)
  # Processors with AVX2 either have PREFETCHW or skip it.
  set(cxx_flags ${avx2_flag} -mprfchw -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
endif()
if(YAGURA_WERROR)
  list(APPEND cxx_flags -Werror)
endif()
if(YAGURA_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  list(APPEND cxx_flags -fsanitize=${YAGURA_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${YAGURA_SANITIZE})
endif()
if(YAGURA_PORTABLE)
  add_link_options(-static-libstdc++ LINKER:--exclude-libs,libstdc++.a)  # Hidden, so that Qt keeps to the system's.
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>")

set(YAGURA_HAS_CUDA OFF)
if(YAGURA_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    # Machine code for the RTX 30 and 40 series and for Hopper, and PTX that the driver compiles for any other card.
    set(CMAKE_CUDA_ARCHITECTURES 86-real 90-real 80-virtual CACHE STRING "GPU architectures to compile for")
    set(CMAKE_CUDA_STANDARD 20)  # The newest that nvcc knows, so also that of the headers which kernels include.
    set(CMAKE_CUDA_STANDARD_REQUIRED ON)
    set(CMAKE_CUDA_EXTENSIONS OFF)
    enable_language(CUDA)
    # nvcc's host compiler is an older one, whose C++ library must not be linked in place of ours.
    set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES ${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES})
    find_package(CUDAToolkit REQUIRED)
    set(cuda_flags -lineinfo --expt-relaxed-constexpr)
    if(YAGURA_WERROR)
      list(APPEND cuda_flags --Werror=all-warnings)
    endif()
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
    set(YAGURA_HAS_CUDA ON)
  else()
    unset(CMAKE_CUDA_COMPILER CACHE)  # So that the next run looks again.
    find_program(nvcc NAMES $ENV{CUDACXX} nvcc HINTS $ENV{CUDA_PATH}/bin NO_CACHE)
    if(nvcc)
      message(FATAL_ERROR "${nvcc} cannot compile. The usual cause is a host compiler that it does not support: CUDA 13.0 "
                          "takes none above GCC 15. Name an older one beside GCC 16, as in CUDAHOSTCXX=g++-12, or "
                          "build for the CPU alone with -DYAGURA_CUDA=OFF. nvcc's own message is in "
                          "${CMAKE_BINARY_DIR}/CMakeFiles/CMakeConfigureLog.yaml.")
    endif()
  endif()
endif()
if(YAGURA_REQUIRE_GPU AND NOT YAGURA_HAS_CUDA)
  message(FATAL_ERROR "YAGURA_REQUIRE_GPU needs the CUDA Toolkit: put nvcc on the PATH")
endif()
