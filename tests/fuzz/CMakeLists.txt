if(NOT YAGURA_SANITIZE MATCHES fuzzer)
  yagura_test(fuzz LINK yagura_book yagura_data yagura_trainer yagura_usi yagura_weights)
  return()
endif()

# For scripts/fuzz. Of the search, the protocols and the trainer it takes only the parsers, for a short build.
set(parsers search/book.cpp play/book/draft.cpp play/usi/settings.cpp play/usi/text.cpp trainer/json.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/)
add_executable(fuzzer fuzz_test.cpp ${parsers})
target_compile_definitions(fuzzer PRIVATE YAGURA_LIBFUZZER)
target_compile_options(fuzzer PRIVATE -ffunction-sections)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer LINKER:--gc-sections)
target_link_libraries(fuzzer PRIVATE yagura_test_support yagura_data yagura_weights nlohmann_json::nlohmann_json)
