find_package(LibArchive REQUIRED)
yagura_test(shogi LINK yagura_shogi nlohmann_json::nlohmann_json LibArchive::LibArchive)
