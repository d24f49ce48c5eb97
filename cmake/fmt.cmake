# yagura_fmt: the system's fmt, as its shared library or, for portable programs, built in.
find_package(fmt REQUIRED)
if(YAGURA_PORTABLE)
  # Distributions ship no static fmt, and its header-only form makes every file several times slower to compile. So one
  # file compiles that form, and keeps its functions for the others.
  file(CONFIGURE OUTPUT fmt.cpp CONTENT "#define FMT_HEADER_ONLY\n#include <fmt/format.h>\n")
  add_library(yagura_fmt STATIC ${PROJECT_BINARY_DIR}/fmt.cpp)
  target_compile_options(yagura_fmt PRIVATE -fkeep-inline-functions -w)
  target_include_directories(yagura_fmt SYSTEM PUBLIC $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(yagura_fmt INTERFACE $<TARGET_PROPERTY:fmt::fmt,INTERFACE_COMPILE_DEFINITIONS>)
else()
  add_library(yagura_fmt INTERFACE)
  target_link_libraries(yagura_fmt INTERFACE fmt::fmt)
endif()
