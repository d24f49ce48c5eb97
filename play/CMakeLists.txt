# A library for each folder, so that the engine and each test build only what they use.
yagura_library(players PUBLIC yagura_search)
yagura_library(analysis SOURCES analysis/*.cpp PUBLIC yagura_search PRIVATE nlohmann_json::nlohmann_json)
yagura_library(book SOURCES book/*.cpp PUBLIC yagura_search)
yagura_library(usi SOURCES usi/*.cpp PUBLIC yagura_search)
yagura_library(csa SOURCES csa/*.cpp PUBLIC yagura_players yagura_usi)
yagura_library(match SOURCES match/*.cpp PUBLIC yagura_players PRIVATE nlohmann_json::nlohmann_json)
yagura_library(selfplay SOURCES selfplay/*.cpp PUBLIC yagura_match)
