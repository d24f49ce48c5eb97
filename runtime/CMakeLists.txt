add_library(yagura_evaluator INTERFACE)
target_include_directories(yagura_evaluator INTERFACE ${PROJECT_SOURCE_DIR})

yagura_library(synthetic SOURCES host/*.cpp PUBLIC yagura_evaluator yagura_base)
yagura_library(runtime SOURCES *.cpp cpu/*.cpp PUBLIC yagura_synthetic yagura_weights yagura_shogi)
