set(doubles ${PROJECT_SOURCE_DIR}/tests/doubles)

add_tests(gpu_tests SOURCES real_gpu_test.cpp)

# A libcuda.so.1 that has every function of the toolkit's own.
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${CUDA_cuda_driver_LIBRARY}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T cu[A-Za-z0-9_]+" functions "${symbols}")
list(TRANSFORM functions REPLACE " T (.+)" "extern \"C\" [[gnu::weak]] int \\1() { return 34@end@ }\n")
string(JOIN "" functions ${functions})
set(end ";")
file(CONFIGURE OUTPUT failing_functions.cpp CONTENT "${functions}" @ONLY)
add_library(driver_double SHARED ${doubles}/driver.cpp failing_functions.cpp)
set_target_properties(driver_double PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/driver)

add_tests(cuda_planning_tests SOURCES planning_test.cpp
  LIBRARIES layer_bench_cuda_planner layer_bench_cuda_kernels driver_double)
# An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH, where a real driver may be.
target_link_options(cuda_planning_tests PRIVATE LINKER:--no-as-needed LINKER:--disable-new-dtags)

# add_kernel_tests(NAME SANITIZERS further arguments of add_tests...)
function(add_kernel_tests name sanitizers)
  add_tests(${name}
    SOURCES own_kernels_test.cpp ${doubles}/cublaslt_model.cpp ${doubles}/kernels_on_cpu.cpp ${ARGN}
    LIBRARIES layer_bench_cuda_planner)
  target_include_directories(${name} BEFORE PRIVATE ${doubles}/on_cpu)
  target_compile_options(${name} PRIVATE -fsanitize=${sanitizers} -fno-sanitize-recover=all
    -Wno-unknown-pragmas)
  target_link_options(${name} PRIVATE -fsanitize=${sanitizers})
endfunction()

add_kernel_tests(cuda_kernel_tests address,undefined
  event_timer_test.cpp ${PROJECT_SOURCE_DIR}/layers/cuda/event_timer.cpp)
add_kernel_tests(cuda_race_tests thread DISCOVERY TEST_FILTER "*KeepThreadsInStep" TEST_PREFIX Races.)
