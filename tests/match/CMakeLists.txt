add_executable(mock_engine mock/engine.cpp)
target_link_libraries(mock_engine PRIVATE yagura_shogi)
set_target_properties(mock_engine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

yagura_test(match LINK yagura_match)
add_dependencies(match_test mock_engine)
target_compile_definitions(match_test PRIVATE YAGURA_MOCK_ENGINE="$<TARGET_FILE:mock_engine>")
