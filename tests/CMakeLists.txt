find_package(GTest REQUIRED)
include(GoogleTest)

add_library(yagura_test_options INTERFACE)
add_library(yagura_emulation_options INTERFACE)
target_link_libraries(yagura_test_options INTERFACE yagura_emulation_options)  # So that all share one precompiled header.
if(NOT MSVC)
  target_compile_options(yagura_test_options INTERFACE -O1)  # Halves the time to compile.
  # Kernels pun types as CUDA code does, and the fibers' stacks are unknown to a shadow stack.
  target_compile_options(yagura_emulation_options INTERFACE -fno-strict-aliasing -fcf-protection=none)
endif()
yagura_headers(yagura_test_headers gtest/gtest.h)
target_link_libraries(yagura_test_headers PRIVATE yagura_test_options GTest::gtest)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(PREPEND suites ${CMAKE_CURRENT_SOURCE_DIR}/emulation/CMakeLists.txt)  # It defines yagura_emulate().
list(REMOVE_DUPLICATES suites)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
