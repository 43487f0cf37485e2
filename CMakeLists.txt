cmake_minimum_required(VERSION 3.25)
project(layer_bench VERSION 0.1.0 LANGUAGES C CXX)

option(LAYER_BENCH_CPU "Build the oneDNN backend" ON)
option(LAYER_BENCH_CUDA "Build the CUDA backend" ON)
option(LAYER_BENCH_ONNX "Build the reader of ONNX files" ON)
option(LAYER_BENCH_TESTS "Build the tests" OFF)

include(cmake/Settings.cmake)
if(LAYER_BENCH_CUDA)
  include(cmake/Cuda.cmake)
endif()

find_package(benchmark 1.9.5 REQUIRED)
find_package(CLI11 2.6 REQUIRED)
find_package(dlpack REQUIRED)  # 1.1 or later, though its package says 0.6
find_package(fmt 10 REQUIRED)
find_package(ICU 67 REQUIRED COMPONENTS uc)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(SQLite3 3.38 REQUIRED)
find_package(yaml-cpp 0.8 REQUIRED)
find_package(ZLIB REQUIRED)
# Its headers are all that is used, and their package has no CMake files.
find_path(BOOST_INCLUDE_DIR boost/pfr/core_name.hpp REQUIRED)
include_directories(SYSTEM ${BOOST_INCLUDE_DIR})

# Each folder may use only those above it.
add_subdirectory(support)
add_subdirectory(layers)
add_subdirectory(counters)
add_subdirectory(results)
add_subdirectory(benchmarks)
add_subdirectory(importers)
add_subdirectory(analysis)
add_subdirectory(cli)
include(cmake/Install.cmake)

if(LAYER_BENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
