# What scikit-build-core builds. The launcher's own build does the work, with its pinned compiler.
cmake_minimum_required(VERSION 3.25)
project(layer_bench_wheel LANGUAGES NONE)

add_custom_target(native ALL
  COMMAND ${PROJECT_SOURCE_DIR}/../scripts/install_for_wheel ${PROJECT_BINARY_DIR}/native
  USES_TERMINAL VERBATIM)
install(DIRECTORY ${PROJECT_BINARY_DIR}/native/ DESTINATION . USE_SOURCE_PERMISSIONS)
