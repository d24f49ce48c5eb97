# Linked statically, so that the engine needs no protobuf where it plays.
set(Protobuf_USE_STATIC_LIBS ON)
find_package(Protobuf REQUIRED)
find_path(ONNX_SCHEMA_DIR onnx.proto PATH_SUFFIXES onnx REQUIRED)
add_custom_command(
  OUTPUT onnx.pb.cc onnx.pb.h
  COMMAND protobuf::protoc --cpp_out=lite:. -I ${ONNX_SCHEMA_DIR} onnx.proto
  DEPENDS ${ONNX_SCHEMA_DIR}/onnx.proto)
add_library(yagura_onnx_schema STATIC ${CMAKE_CURRENT_BINARY_DIR}/onnx.pb.cc)
target_include_directories(yagura_onnx_schema SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(yagura_onnx_schema PUBLIC protobuf::libprotobuf-lite)
if(NOT MSVC)
  target_compile_options(yagura_onnx_schema PRIVATE -w -O1)
endif()

yagura_library(weights SOURCES *.cpp onnx/*.cpp PUBLIC yagura_base
               PRIVATE yagura_onnx_schema nlohmann_json::nlohmann_json)

if(NOT YAGURA_NETWORK MATCHES "\\.safetensors$" OR NOT EXISTS ${YAGURA_NETWORK})
  message(FATAL_ERROR "YAGURA_NETWORK must be a .safetensors file; `yagura convert` makes one from ONNX")
endif()
set_source_files_properties(built_in.cpp PROPERTIES OBJECT_DEPENDS ${YAGURA_NETWORK}
                            COMPILE_DEFINITIONS YAGURA_BUILT_IN_NETWORK="${YAGURA_NETWORK}")
