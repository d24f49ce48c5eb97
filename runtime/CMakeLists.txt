add_library(yagura_evaluator INTERFACE)
target_include_directories(yagura_evaluator INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)

yagura_library(synthetic SOURCES host/*.cpp PUBLIC yagura_evaluator yagura_base)
yagura_library(runtime SOURCES *.cpp cpu/*.cpp PUBLIC yagura_synthetic yagura_weights yagura_shogi)
if(YAGURA_HAS_CUDA)
  yagura_sources(yagura_runtime cuda/*.cpp)
  target_link_libraries(yagura_runtime PUBLIC yagura_kernels)
else()
  target_sources(yagura_runtime PRIVATE cuda/absent/cuda_evaluator.cpp)
endif()
set_source_files_properties(open.cpp PROPERTIES COMPILE_DEFINITIONS YAGURA_REQUIRE_GPU=$<BOOL:${YAGURA_REQUIRE_GPU}>)
set_source_files_properties(cpu/routines_avx512.cpp PROPERTIES COMPILE_OPTIONS "${avx512_flags}"
                                                               SKIP_PRECOMPILE_HEADERS ON)
