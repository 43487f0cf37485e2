# This folder also builds by itself, against an installed layer_bench.
cmake_minimum_required(VERSION 3.25)
project(example_kernels LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(layer_bench 0.1 REQUIRED)
  set(CMAKE_BUILD_TYPE Release)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
  endif()
endif()

add_library(softmax MODULE softmax.c)
target_link_libraries(softmax PRIVATE layer_bench::kernel m)

if(CMAKE_CUDA_COMPILER_LOADED)
  add_library(relu MODULE relu.cu)
  target_link_libraries(relu PRIVATE layer_bench::kernel)
endif()
