yagura_test(search LINK yagura_search yagura_synthetic)
