yagura_test(shogi SOURCES packed_test.cpp record_test.cpp rules_test.cpp LINK yagura_shogi)

# One of the reference files is compressed.
find_package(LibArchive)
if(LibArchive_FOUND)
  yagura_sources(shogi_test vectors_test.cpp)
  target_link_libraries(shogi_test PRIVATE nlohmann_json::nlohmann_json LibArchive::LibArchive)
endif()
