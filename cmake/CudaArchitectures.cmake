# Sets `result` to every architecture that this version of CUDA can target on that processor.
function(every_cuda_architecture result cuda_version processor)
  # Code serves the later GPUs of its major version, but sm_89 converts fp8 in hardware. sm_90's PTX
  # serves any later GPU.
  set(architectures 75-real 80-real 89-real 90 100-real 120-real)
  if(cuda_version VERSION_LESS 13)
    list(PREPEND architectures 70-real)
  endif()
  # The GPUs of the Jetson Orin and Thor run no other GPU's code.
  if(processor STREQUAL aarch64)
    list(APPEND architectures 87-real)
    if(cuda_version VERSION_GREATER_EQUAL 13)
      list(APPEND architectures 110-real)
    endif()
  endif()
  set(${result} ${architectures} PARENT_SCOPE)
endfunction()
