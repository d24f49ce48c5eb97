yagura_library(shogi PUBLIC yagura_base)
