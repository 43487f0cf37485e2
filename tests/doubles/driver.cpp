// With no NVIDIA driver to load, cuDNN hides the engines that it compiles at run time. This stands
// in for libcuda.so.1 just far enough for their plans to be built. The build adds the driver's
// other functions, each of which fails.
namespace {

int succeed_with_handle(void** handle) {
  static int placeholder = 0;
  *handle = &placeholder;
  return 0;
}

}  // namespace

extern "C" {
int cuLibraryLoadData(void** library) { return succeed_with_handle(library); }
int cuLibraryGetKernel(void** kernel) { return succeed_with_handle(kernel); }
int cuLibraryUnload() { return 0; }
int cuKernelSetAttribute() { return 0; }
int cuKernelGetAttribute(int* value) {
  *value = 0;
  return 0;
}
}
