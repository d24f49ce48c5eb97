add_executable(yagura-engine main.cpp)
target_link_libraries(yagura-engine PRIVATE yagura_play yagura_runtime)
