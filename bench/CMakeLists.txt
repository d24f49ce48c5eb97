find_package(benchmark REQUIRED)

# bench/FOLDER/*.cpp becomes FOLDER_bench, built by the target `benchmarks`.
add_custom_target(benchmarks)
foreach(folder shogi search)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_bench EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(${folder}_bench PRIVATE yagura_${folder} benchmark::benchmark_main)
  add_dependencies(benchmarks ${folder}_bench)
endforeach()
