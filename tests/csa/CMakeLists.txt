yagura_test(csa LINK yagura_csa yagura_synthetic)
