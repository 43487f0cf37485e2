if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Most of a file's compile goes on headers and templates that its neighbours use too.
option(CMAKE_UNITY_BUILD "Compile a target's files several at a time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 32 CACHE STRING "How many files are compiled as one")
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)

# For a target that is never timed and has no loop over a tensor. -O3 would take half as long again
# to compile it. At -O0 the linker would give the whole program unoptimised copies of std::string's
# members.
function(optimize_lightly target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# Structs are filled by naming the fields that differ from their defaults, which -Wextra flags.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")

option(LAYER_BENCH_SANITIZE "Build with ASan and UBSan, and for libFuzzer; needs Clang" OFF)
if(LAYER_BENCH_SANITIZE)
  set(checks -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -g1)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${checks}>")
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options($<$<LINK_LANGUAGE:CXX>:-fsanitize=address,undefined>)
endif()

# The program finds its backends and networks by these paths, relative to itself.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/configs ${PROJECT_BINARY_DIR}/share/layer_bench SYMBOLIC)
