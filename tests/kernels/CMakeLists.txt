# The same tests twice: on the emulator everywhere, and on hardware under the label gpu.
yagura_test(kernels SOURCES *.cpp emulated/*.cpp LINK yagura_runtime)
yagura_emulate(kernels_test ${PROJECT_SOURCE_DIR}/kernels/*.cu ${PROJECT_SOURCE_DIR}/kernels/hopper/*.cu
               ${PROJECT_SOURCE_DIR}/runtime/cuda/*.cpp)
target_compile_definitions(kernels_test PRIVATE YAGURA_EMULATED)

if(YAGURA_HAS_CUDA)
  yagura_test(kernels_gpu LABEL gpu LINK yagura_runtime)
endif()
