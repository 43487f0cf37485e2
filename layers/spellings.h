#pragma once

#include <string>
#include <vector>

#include "support/named_enum.h"

namespace layer_bench {

// "torch.nn.Max_Pool" gives "maxpool".
std::string folded(const std::string& word);

// The choice that a word stands for: in any letter case, with or without '_' and '-', or as
// PyTorch, Keras, ONNX or NumPy would write it. The word itself if it stands for none.
std::string respelled(const std::string& word, const std::vector<std::string>& choices);

template <class Enum>
std::string respelled(const std::string& word) {
  return respelled(word, enum_names<Enum>());
}

// The 2 of "Conv2d" and of "Conv2DTranspose"; 0 if the word has none.
int dimensions_named_by(const std::string& word);

}  // namespace layer_bench
