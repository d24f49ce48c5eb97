find_package(Qt6 6.2 QUIET COMPONENTS Widgets)
if(NOT Qt6Widgets_FOUND)
  message(STATUS "Qt 6 Widgets was not found, so yagura-gui is not built")
  return()
endif()

# The game and the engine's controller, which know nothing of Qt.
yagura_library(gui_state SOURCES state/*.cpp PUBLIC yagura_analysis yagura_players)
yagura_library(gui SOURCES widgets/*.cpp board/*.cpp PUBLIC yagura_gui_state Qt6::Widgets)
add_executable(yagura-gui WIN32 main.cpp)
target_link_libraries(yagura-gui PRIVATE yagura_gui yagura_runtime)
yagura_program(yagura-gui)
install(FILES yagura-gui.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT programs)
install(FILES yagura-gui.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps COMPONENT programs)
if(NOT MSVC)
  foreach(target yagura_gui_state yagura_gui yagura-gui)
    target_compile_options(${target} PRIVATE -O1)  # The work is done in the engine and in Qt.
  endforeach()
endif()
