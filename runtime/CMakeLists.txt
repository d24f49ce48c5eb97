add_library(yagura_evaluator INTERFACE)
target_include_directories(yagura_evaluator INTERFACE ${PROJECT_SOURCE_DIR})

if(TARGET yagura_weights)
  yagura_library(runtime SOURCES *.cpp cpu/*.cpp PUBLIC yagura_evaluator yagura_weights yagura_base)
endif()
