yagura_test(selfplay LINK yagura_play yagura_synthetic)
