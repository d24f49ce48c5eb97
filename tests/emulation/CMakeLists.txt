# Linking yagura_emulation replaces kernels/device.cpp, and shadows the headers in include/. Its objects come
# before any archive on the link line, so the real ones are never pulled in.
add_library(yagura_emulation OBJECT device.cpp fibers.cpp hopper.cpp instructions.cpp races.cpp)
# The scheduler's own state passes freely between the fibers.
set_source_files_properties(fibers.cpp races.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
target_compile_options(yagura_emulation PRIVATE -O3)  # Also under the sanitizers, whose time goes here.
target_include_directories(yagura_emulation BEFORE PUBLIC include)
target_link_libraries(yagura_emulation PUBLIC yagura_base PRIVATE yagura_emulation_options)
target_compile_options(yagura_emulation PUBLIC -Wno-psabi)

# yagura_emulate(TARGET glob...): compiles these .cu and .cpp files into TARGET, for the host.
function(yagura_emulate target)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  yagura_sources(${target} ${ARGN})
  target_include_directories(${target} BEFORE PRIVATE ${PROJECT_SOURCE_DIR}/tests/emulation/include)
  target_link_libraries(${target} PRIVATE yagura_emulation)
endfunction()

yagura_test(emulation SOURCES *_test.cpp)
yagura_emulate(emulation_test *_test.cpp)
