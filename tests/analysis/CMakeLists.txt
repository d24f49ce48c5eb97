yagura_test(analysis LINK yagura_play yagura_synthetic nlohmann_json::nlohmann_json)
