file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp)
if(sources)
  yagura_library(play SOURCES *.cpp */*.cpp PUBLIC yagura_search PRIVATE nlohmann_json::nlohmann_json)
endif()
