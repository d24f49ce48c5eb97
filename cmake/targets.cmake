# yagura_sources(TARGET glob...): adds these files. The .cpp files of a folder are compiled as one, since the standard
# headers take longer than most of them, so their private names must differ.
function(yagura_sources target)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${YAGURA_UNITY} UNITY_BUILD_MODE GROUP)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# The standard headers, parsed once for the libraries and once for the tests. That saves each file about three seconds.
# A file with other compiler options than these cannot use them.
function(yagura_headers target)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
  set(headers algorithm chrono cmath deque filesystem format fstream functional map random ranges set thread ${ARGN})
  list(TRANSFORM headers REPLACE .+ <\\0>)
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
yagura_headers(yagura_library_headers)

function(yagura_reuse_headers target headers)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)  # CMake would warn of every file.
    target_precompile_headers(${target} REUSE_FROM ${headers})
  endif()
endfunction()

# yagura_library(NAME [SOURCES glob...] [PUBLIC target...] [PRIVATE target...])
# The static library yagura_NAME, from the folder's *.cpp unless SOURCES says otherwise.
function(yagura_library name)
  cmake_parse_arguments(arg "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  if(NOT arg_SOURCES)
    set(arg_SOURCES *.cpp)
  endif()
  add_library(yagura_${name} STATIC)
  yagura_sources(yagura_${name} ${arg_SOURCES})
  target_include_directories(yagura_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(yagura_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  yagura_reuse_headers(yagura_${name} yagura_library_headers)
  add_library(Yagura::${name} ALIAS yagura_${name})
endfunction()

# yagura_program(TARGET): makes an executable one that users install, and that the target `programs` builds.
add_custom_target(programs)
function(yagura_program target)
  add_dependencies(programs ${target})
  target_link_libraries(${target} PRIVATE yagura_cpu_check)
  install(TARGETS ${target} COMPONENT programs)
endfunction()

# yagura_test(NAME [SOURCES glob...] [LABEL label] LINK target...)
# The GoogleTest program NAME_test. It links only what its folder may use, so a call against the arrows fails to link.
function(yagura_test name)
  cmake_parse_arguments(arg "" "LABEL" "SOURCES;LINK" ${ARGN})
  if(NOT arg_SOURCES)
    set(arg_SOURCES *.cpp)
  endif()
  if(NOT arg_LABEL)
    set(arg_LABEL ${name})
  endif()
  add_executable(${name}_test)
  yagura_sources(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE yagura_test_options yagura_test_support GTest::gtest_main ${arg_LINK})
  yagura_reuse_headers(${name}_test yagura_test_headers)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES LABELS ${arg_LABEL} TIMEOUT 600)
endfunction()
