yagura_test(stored LINK yagura_reinforce yagura_runtime)
