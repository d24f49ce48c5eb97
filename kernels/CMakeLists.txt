if(YAGURA_HAS_CUDA)
  # wgmma exists on sm_90a alone.
  add_library(yagura_hopper_kernels OBJECT hopper/tower.cu)
  set_target_properties(yagura_hopper_kernels PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(yagura_hopper_kernels PRIVATE -gencode=arch=compute_90a,code=sm_90a)
  target_include_directories(yagura_hopper_kernels PRIVATE ${PROJECT_SOURCE_DIR})

  yagura_library(kernels SOURCES *.cpp *.cu PUBLIC yagura_base
                 PRIVATE CUDA::cudart_static)
  target_sources(yagura_kernels PRIVATE $<TARGET_OBJECTS:yagura_hopper_kernels>)
endif()
