add_subdirectory(mate)
yagura_library(search PUBLIC yagura_mate yagura_shogi yagura_evaluator yagura_base)
if(NOT MSVC)
  # Processors with AVX2 either have PREFETCHW or skip it.
  target_compile_options(yagura_search PRIVATE -mprfchw)
  set_target_properties(yagura_search PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()
