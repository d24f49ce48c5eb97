yagura_library(data PUBLIC yagura_shogi)

find_package(LibArchive)
if(LibArchive_FOUND)
  target_link_libraries(yagura_data PRIVATE LibArchive::LibArchive)
  target_compile_definitions(yagura_data PUBLIC YAGURA_HAS_LIBARCHIVE)
endif()
