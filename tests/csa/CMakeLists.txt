yagura_test(csa LINK yagura_play yagura_synthetic)
