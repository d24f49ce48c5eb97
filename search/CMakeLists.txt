add_subdirectory(mate)
yagura_library(search PUBLIC yagura_mate yagura_shogi yagura_evaluator yagura_base)
