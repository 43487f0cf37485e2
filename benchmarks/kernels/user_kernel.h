#pragma once

#include "benchmarks/kernels/python_host.h"
#include "layers/device.h"

namespace layer_bench {

// The value of a --kernel: FILE.so, FILE.py:FUNCTION or torch, after any NAME=.
struct KernelSource {
  // Throws InputError.
  static KernelSource parse(const std::string& word);

  bool is_python() const { return file.empty() || !function.empty(); }

  std::string word;
  std::string name;
  std::string file;  // empty for PyTorch's own ops
  std::string function;
};

// A user's kernel, set up on its operands. Only a Python function has the last three.
struct UserLaunch {
  Kernel launch;
  // Copies what the function returned to the outputs, which is no part of its time.
  std::function<void()> deliver;
  // That of the arrays which it keeps, and of its results, which the next will probably reuse.
  std::function<std::vector<std::span<std::byte>>()> own_memory;
  Kernel launch_nothing;
};

// A kernel that a user has written, as a shared library or as a Python function.
class UserKernel {
 public:
  // Throws InputError.
  explicit UserKernel(KernelSource source);

  const KernelSource& source() const { return source_; }
  // It changes with the kernel's file.
  const std::string& key() const { return key_; }

  // None if the kernel declines the op. The candidate has no `bind`: see set_up.
  std::optional<Candidate> plan(const Op& op, LayoutChoice layout, const Device& device) const;
  // The first reason that it gave for declining an op, if any.
  const std::string& why_declined() const { return why_declined_; }
  // Throws Unsupported if it declines after all.
  UserLaunch set_up(const Op& op, const Candidate& candidate, const Device& device,
                    const Binding& binding) const;

 private:
  KernelSource source_;
  std::string key_;
  LbUserKernel functions_{};
  mutable std::string why_declined_;
};

}  // namespace layer_bench
