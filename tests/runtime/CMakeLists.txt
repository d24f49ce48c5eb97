yagura_test(runtime LINK yagura_runtime)
