yagura_test(base LINK yagura_base)
