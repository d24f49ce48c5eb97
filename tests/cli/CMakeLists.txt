add_test(NAME cli.end_to_end COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end.sh $<TARGET_FILE:yagura>)
set_tests_properties(cli.end_to_end PROPERTIES LABELS cli TIMEOUT 120)
