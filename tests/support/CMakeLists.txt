yagura_library(test_support PUBLIC yagura_base GTest::gtest nlohmann_json::nlohmann_json)
target_compile_definitions(yagura_test_support PRIVATE YAGURA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
