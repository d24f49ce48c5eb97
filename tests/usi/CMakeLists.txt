yagura_test(usi LINK yagura_play yagura_synthetic nlohmann_json::nlohmann_json)
