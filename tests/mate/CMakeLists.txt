yagura_test(mate LINK yagura_mate)
