file(GLOB ops CONFIGURE_DEPENDS ops/*.cpp)

# Shared, so that the program and the backends' modules agree on the ops' types.
add_library(layer_bench_layers SHARED
  device_loader.cpp dtype.cpp fusion.cpp fusion_patterns.cpp gpu_file.cpp layer_graph.cpp
  modules.cpp network.cpp planner.cpp shape.cpp spellings.cpp
  kernels/composites.cpp kernels/conv_as_gemm.cpp kernels/decoder_kernels.cpp
  kernels/expert_products.cpp kernels/general_kernels.cpp kernels/jobs.cpp
  kernels/unfused_attention.cpp
  ${ops}
  yaml/axis_order.cpp yaml/document.cpp yaml/expression.cpp yaml/fields.cpp yaml/frameworks.cpp
  yaml/limits.cpp yaml/loop.cpp yaml/network_reader.cpp yaml/params.cpp yaml/schema.cpp
  yaml/scope.cpp)
target_include_directories(layer_bench_layers PUBLIC ${PROJECT_SOURCE_DIR})

target_link_libraries(layer_bench_layers
  PUBLIC fmt::fmt PRIVATE layer_bench_support yaml-cpp::yaml-cpp ${CMAKE_DL_LIBS})

# All that a user's kernel needs: the folders of layers/user_kernel.h and of DLPack's header.
add_library(layer_bench_kernel INTERFACE)
add_library(layer_bench::kernel ALIAS layer_bench_kernel)
set_property(TARGET layer_bench_kernel PROPERTY EXPORT_NAME kernel)
target_include_directories(layer_bench_kernel INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(layer_bench_kernel INTERFACE $<BUILD_INTERFACE:dlpack::dlpack>)

add_custom_target(layer_bench_backends)
if(LAYER_BENCH_CPU)
  add_subdirectory(cpu)
endif()
if(LAYER_BENCH_CUDA)
  add_subdirectory(cuda)
endif()
