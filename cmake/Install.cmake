option(LAYER_BENCH_INSTALL_LIBRARIES "Install copies of the libraries that are not the system's" ON)

# The installed tree may be moved: everything in it is found from the program's own place.
set(libraries)
foreach(name IN ITEMS layers main cpu cuda cupti nvml_energy onnx)
  if(TARGET layer_bench_${name})
    list(APPEND libraries layer_bench_${name})
  endif()
endforeach()
set(program_rpath $ORIGIN/../lib/layer_bench $ORIGIN/../lib)
list(TRANSFORM CMAKE_PREFIX_PATH APPEND /lib OUTPUT_VARIABLE found_folders)
set_property(TARGET layer_bench PROPERTY INSTALL_RPATH ${program_rpath} ${found_folders})
set_property(TARGET ${libraries} PROPERTY INSTALL_RPATH $ORIGIN/layer_bench $ORIGIN)
foreach(pair IN ITEMS "cuda;CUDA::cudart" "cuda;CUDA::cublasLt" "cuda;CUDNN::cudnn" "cupti;CUDA::cupti")
  list(POP_FRONT pair module library)
  if(TARGET layer_bench_${module})
    get_target_property(file ${library} LOCATION)
    cmake_path(GET file PARENT_PATH folder)
    set_property(TARGET layer_bench_${module} APPEND PROPERTY INSTALL_RPATH ${folder})
  endif()
endforeach()
set_property(TARGET ${libraries} APPEND PROPERTY INSTALL_RPATH ${found_folders})
# The build has the same layout. CMake would pad its paths with empty ones, which mean the current
# folder, and at which its own search for dependencies stops.
set_target_properties(layer_bench ${libraries} PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

# NVIDIA's libraries are gigabytes, and stay where they are. Their modules need no others of their own.
set(nvidias ${libraries})
list(FILTER nvidias INCLUDE REGEX _cu)
list(FILTER libraries EXCLUDE REGEX _cu)
install(TARGETS layer_bench ${libraries} RUNTIME_DEPENDENCY_SET needed
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(TARGETS ${nvidias} LIBRARY DESTINATION lib)

if(LAYER_BENCH_INSTALL_LIBRARIES)
  install(CODE "if(POLICY CMP0207)\n cmake_policy(SET CMP0207 NEW)\nendif()")
  install(RUNTIME_DEPENDENCY_SET needed DESTINATION lib/layer_bench
    PRE_EXCLUDE_REGEXES ^ld-linux "^lib(c|m|dl|rt|pthread)\\.so" POST_EXCLUDE_REGEXES "^(/usr)?/lib")
  # CMake's own --strip passes over them, and libstdc++ alone has 20 MB of symbols.
  install(CODE "set(strip [[${CMAKE_STRIP}]])")
  install(CODE [[
    file(GLOB copies "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/layer_bench/*")
    if(CMAKE_INSTALL_DO_STRIP AND copies)
      execute_process(COMMAND ${strip} ${copies} COMMAND_ERROR_IS_FATAL ANY)
    endif()]])
endif()

install(PROGRAMS scripts/slurm DESTINATION bin RENAME layer_bench_slurm)
install(DIRECTORY python/layer_bench_host DESTINATION lib/python FILES_MATCHING PATTERN *.py
  PATTERN __pycache__ EXCLUDE)
install(DIRECTORY configs/ DESTINATION share/layer_bench)
install(FILES scripts/completion.bash DESTINATION share/bash-completion/completions
  RENAME layer_bench)
install(FILES CHANGELOG.md LICENSE README.md DESTINATION share/doc/layer_bench)
install(DIRECTORY docs DESTINATION share/doc/layer_bench PATTERN .* EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY counters/examples DESTINATION share/doc/layer_bench/counters PATTERN .* EXCLUDE)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(layer_benchConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(FILES counters/plugin.h DESTINATION include/layer_bench/counters)
install(FILES layers/user_kernel.h DESTINATION include/layer_bench/layers)
find_file(DLPACK_HEADER dlpack/dlpack.h REQUIRED)
install(FILES ${DLPACK_HEADER} DESTINATION include/layer_bench/dlpack)
install(TARGETS layer_bench_plugin layer_bench_kernel EXPORT package INCLUDES DESTINATION include/layer_bench)
install(EXPORT package NAMESPACE layer_bench:: DESTINATION lib/cmake/layer_bench
  FILE layer_benchConfig.cmake)
install(FILES ${PROJECT_BINARY_DIR}/layer_benchConfigVersion.cmake DESTINATION lib/cmake/layer_bench)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME layer_bench-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
include(CPack)
