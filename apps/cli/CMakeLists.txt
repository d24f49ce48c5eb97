find_package(CLI11 REQUIRED)

# Each commands/NAME.cpp defines NAME_command::add(Command), and the generated commands.h calls them all.
file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
foreach(source IN LISTS commands)
  get_filename_component(name ${source} NAME_WE)
  string(APPEND declarations "namespace ${name}_command { void add(Command root); }\n")
  string(APPEND calls "  ${name}_command::add(root);\n")
endforeach()
file(CONFIGURE OUTPUT commands.h CONTENT
     "namespace yagura::apps {\n@declarations@inline void add_commands(Command root) {\n@calls@}\n}\n")

add_executable(yagura)
yagura_sources(yagura *.cpp commands/*.cpp)
target_include_directories(yagura PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(yagura PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json yagura_base)
if(NOT MSVC)
  target_compile_options(yagura PRIVATE -O1)  # The work is done in the libraries.
endif()
foreach(library shogi weights runtime search analysis book csa match selfplay usi trainer data reinforce rollout)
  target_link_libraries(yagura PRIVATE yagura_${library})
endforeach()
yagura_program(yagura)
