if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/mate/CMakeLists.txt)
  add_subdirectory(mate)
endif()
yagura_library(search PUBLIC $<TARGET_NAME_IF_EXISTS:yagura_mate> yagura_shogi yagura_evaluator yagura_base)
