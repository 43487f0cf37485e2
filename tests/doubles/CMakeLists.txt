set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# The kernels are compiled for the CPU by macros that no other file may see.
set(CMAKE_UNITY_BUILD OFF)

# A libcuda.so.1 that has every function of the toolkit's own.
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${CUDA_cuda_driver_LIBRARY}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T cu[A-Za-z0-9_]+" functions "${symbols}")
list(TRANSFORM functions REPLACE " T (.+)" "extern \"C\" [[gnu::weak]] int \\1() { return 34@end@ }\n")
string(JOIN "" functions ${functions})
set(end ";")
file(CONFIGURE OUTPUT failing_functions.cpp CONTENT "${functions}" @ONLY)
add_library(driver_double SHARED driver.cpp failing_functions.cpp)
set_target_properties(driver_double PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

add_library(nvml_double SHARED nvml.cpp)
target_include_directories(nvml_double PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(nvml_double PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)

# Preloaded, it takes the place of NVIDIA's functions, and of the CUDA module's kernel launches.
add_library(gpu_double SHARED
  gpu/cublaslt_calls.cpp gpu/cublaslt_model.cpp gpu/cudnn_model.cpp gpu/cudnn_recorder.cpp
  gpu/cudnn_rnn.cpp gpu/cudnn_softmax.cpp gpu/kernels_on_cpu.cpp gpu/runtime.cpp gpu/state.cpp
  gpu/stream.cpp gpu/stream_capture.cpp gpu/timing_on_cpu.cpp)
target_include_directories(gpu_double BEFORE PRIVATE on_cpu)
target_compile_options(gpu_double PRIVATE -O1 -Wno-unknown-pragmas)
# Whole networks' convolutions run through it.
set_property(SOURCE gpu/cudnn_model.cpp PROPERTY COMPILE_OPTIONS -O3)
target_link_libraries(gpu_double PRIVATE layer_bench_cuda_planner)
# Its own copy of the planner must not take the place of the one that is tested.
target_link_options(gpu_double PRIVATE LINKER:--no-as-needed LINKER:--exclude-libs,ALL)
add_dependencies(gpu_double driver_double nvml_double)
if(TARGET CUDA::cupti)
  target_sources(gpu_double PRIVATE gpu/cupti_activity.cpp gpu/cupti_profiler.cpp)
  target_link_libraries(gpu_double PRIVATE CUDA::cupti)
endif()

# The manual's CUDA example, with its launch in the form that runs on the CPU.
set(example ${PROJECT_SOURCE_DIR}/docs/examples/kernels/relu.cu)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${example})
file(READ ${example} text)
string(REGEX REPLACE "([a-z_]+)<<<([^>]+), 0, ([a-z]+)>>>\\(" "launch(\\1, \\2, \\3, " text "${text}")
file(CONFIGURE OUTPUT relu_on_cpu.cpp @ONLY CONTENT
  "#include \"layers/cuda/kernels/platform.cuh\"\nusing namespace layer_bench::cuda;\n@text@")
add_library(relu_on_double MODULE relu_on_cpu.cpp)
target_include_directories(relu_on_double BEFORE PRIVATE on_cpu)
target_link_libraries(relu_on_double PRIVATE layer_bench_kernel layer_bench_layers CUDA::cudart)

add_library(planted_streams MODULE planted_streams.cpp)
target_link_libraries(planted_streams PRIVATE layer_bench_kernel CUDA::cudart)
