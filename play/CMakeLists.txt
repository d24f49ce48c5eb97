yagura_library(play SOURCES *.cpp */*.cpp PUBLIC yagura_search PRIVATE nlohmann_json::nlohmann_json)
