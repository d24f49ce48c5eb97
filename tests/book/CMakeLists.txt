yagura_test(book LINK yagura_play yagura_synthetic)
