set(doubles ${PROJECT_SOURCE_DIR}/tests/doubles)

add_tests(cuda_program_tests
  SOURCES
    fallbacks_test.cpp gpu_double_test.cpp real_gpu_test.cpp regressions_test.cpp timing_test.cpp
    language_models_test.cpp user_kernels_test.cpp whole_network_test.cpp
    ../../analysis/checkup_test.cpp
    ../../analysis/plan_test.cpp ../../counters/nvml_energy_test.cpp ../../scripts/bundle_test.cpp
    ../../scripts/cuda12_test.cpp ../../scripts/gpu_check_test.cpp
    ../../scripts/kernel_report_test.cpp)
add_dependencies(cuda_program_tests gpu_double copy_times planted_streams relu_on_double)

add_tests(cuda_planning_tests SOURCES plan_matrix_test.cpp planning_test.cpp
  LIBRARIES layer_bench_cuda_planner layer_bench_cuda_kernels driver_double OpenMP::OpenMP_CXX)
# An RPATH, unlike a RUNPATH, comes before LD_LIBRARY_PATH, where a real driver may be.
target_link_options(cuda_planning_tests PRIVATE LINKER:--no-as-needed LINKER:--disable-new-dtags)

# add_kernel_tests(NAME SANITIZERS further arguments of add_tests...)
function(add_kernel_tests name sanitizers)
  add_tests(${name}
    SOURCES
      own_kernels_test.cpp ${doubles}/gpu/cublaslt_calls.cpp ${doubles}/gpu/cublaslt_model.cpp
      ${doubles}/gpu/kernels_on_cpu.cpp ${doubles}/gpu/state.cpp ${doubles}/gpu/stream.cpp ${ARGN}
    LIBRARIES layer_bench_cuda_planner)
  set_property(TARGET ${name} PROPERTY UNITY_BUILD OFF)  # as for the doubles
  target_include_directories(${name} BEFORE PRIVATE ${doubles}/on_cpu)
  target_compile_options(${name} PRIVATE -fsanitize=${sanitizers} -fno-sanitize-recover=all
    -Wno-unknown-pragmas)
  target_link_options(${name} PRIVATE -fsanitize=${sanitizers})
endfunction()

add_kernel_tests(cuda_kernel_tests address,undefined
  event_timer_test.cpp ${PROJECT_SOURCE_DIR}/layers/cuda/event_timer.cpp)
add_kernel_tests(cuda_race_tests thread DISCOVERY TEST_FILTER "*KeepThreadsInStep" TEST_PREFIX Races.)
target_compile_definitions(cuda_race_tests PRIVATE LAYER_BENCH_REAL_THREADS)
