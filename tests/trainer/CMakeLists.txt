yagura_test(trainer LINK yagura_trainer yagura_runtime)
if(TARGET yagura_mpi)
  target_compile_definitions(trainer_test PRIVATE YAGURA_MPIEXEC="${MPIEXEC_EXECUTABLE}"
                                                  YAGURA_PROGRAM="$<TARGET_FILE:yagura>")
  add_dependencies(trainer_test yagura)
endif()

# The same steps run on a real card, and on the emulated one.
if(YAGURA_HAS_CUDA)
  yagura_test(trainer_gpu SOURCES gpu/*_test.cpp gpu/hardware.cpp LABEL gpu LINK yagura_trainer yagura_kernels)
endif()

find_package(CUDAToolkit QUIET)
find_path(CUDNN_HEADERS cudnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
find_path(NCCL_HEADERS nccl.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(CUDAToolkit_FOUND AND CUDNN_HEADERS AND NCCL_HEADERS)
  yagura_test(trainer_emulated SOURCES gpu/*_test.cpp gpu/emulated.cpp LINK yagura_trainer)
  yagura_emulate(trainer_emulated_test ${PROJECT_SOURCE_DIR}/trainer/cuda/*.cu ${PROJECT_SOURCE_DIR}/trainer/cuda/*.cpp
                 ${PROJECT_SOURCE_DIR}/trainer/cuda/hopper/*.cu)
  target_include_directories(trainer_emulated_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${CUDNN_HEADERS} ${NCCL_HEADERS})
  target_compile_definitions(trainer_emulated_test PRIVATE YAGURA_EMULATED YAGURA_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR})
else()
  add_test(NAME trainer_emulated.NeedsTheHeadersOfCublasCudnnAndNccl COMMAND ${CMAKE_COMMAND} -E true)
  set_tests_properties(trainer_emulated.NeedsTheHeadersOfCublasCudnnAndNccl PROPERTIES SKIP_RETURN_CODE 0)
endif()
