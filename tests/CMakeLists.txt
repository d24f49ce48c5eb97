find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(PREPEND suites ${CMAKE_CURRENT_SOURCE_DIR}/emulation/CMakeLists.txt)  # It defines yagura_emulate().
list(REMOVE_DUPLICATES suites)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
