find_package(Iconv REQUIRED)
yagura_library(base PUBLIC fmt::fmt Threads::Threads PRIVATE Iconv::Iconv ${CMAKE_DL_LIBS})
target_compile_definitions(yagura_base PUBLIC YAGURA_VERSION="${PROJECT_VERSION}")
