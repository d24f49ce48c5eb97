yagura_library(mate PUBLIC yagura_shogi yagura_base)
