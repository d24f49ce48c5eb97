yagura_test(usi LINK yagura_usi yagura_synthetic nlohmann_json::nlohmann_json)
