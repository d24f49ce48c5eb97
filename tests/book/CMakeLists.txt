yagura_test(book LINK yagura_book yagura_synthetic)
