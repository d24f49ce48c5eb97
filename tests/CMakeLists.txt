find_package(GTest REQUIRED)
include(GoogleTest)

add_library(yagura_test_options INTERFACE)
if(NOT MSVC)
  target_compile_options(yagura_test_options INTERFACE -O1)  # Halves the time to compile.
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
