if(YAGURA_HAS_CUDA)
  yagura_library(kernels SOURCES *.cpp *.cu PUBLIC yagura_base PRIVATE CUDA::cudart_static)
endif()
