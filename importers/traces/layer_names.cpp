#include "importers/traces/layer_names.h"

#include <algorithm>
#include <map>
#include <set>

#include "importers/networks/imported_network.h"
#include "importers/unique_names.h"

namespace layer_bench::traces {
namespace {

using Path = std::vector<ScopeName>;

std::string class_of(const ScopeName& module) {
  return module.text.substr(0, module.text.rfind('_'));
}

bool is_container(const ScopeName& scope) {
  static const std::set<std::string> classes{"Sequential", "ModuleList", "OptimizedModule",
                                             "DistributedDataParallel"};
  return scope.is_module && classes.contains(class_of(scope));
}

// A scope around all the products, such as the model itself, tells none of them apart.
void drop_common_roots(std::span<const Calls* const> all, std::vector<Path>& paths) {
  const bool has_products =
      std::ranges::any_of(all, [](const Calls* each) { return each->layers.macs > 0; });
  while (true) {
    std::set<ScopeName> roots;
    int members = 0;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const bool counts = all[i]->scope.phase == TrainingPhase::kForward && !paths[i].empty() &&
                          (all[i]->layers.macs > 0 || !has_products);
      if (!counts) continue;
      roots.insert(paths[i].front());
      members += paths[i].size() > 1 ? 2 : 1;
    }
    if (roots.size() != 1 || members < 2) return;
    for (Path& path : paths) {
      if (!path.empty() && path.front() == *roots.begin()) path.erase(path.begin());
    }
  }
}

// A label that comes in only one place needs no modules before it, nor a label that it continues.
void start_at_labels(std::vector<Path>& paths) {
  std::map<std::string, std::set<Path>> places;
  for (const Path& path : paths) {
    for (auto scope = path.begin(); scope != path.end(); ++scope) {
      if (!scope->is_module) places[scope->text].emplace(path.begin(), scope);
    }
  }
  for (Path& path : paths) {
    Path kept;
    for (const ScopeName& scope : path) {
      std::erase_if(kept, [&](const ScopeName& outer) {
        if (scope.is_module) return false;
        return outer.is_module ? places[scope.text].size() == 1
                               : scope.text.starts_with(outer.text + ".");
      });
      kept.push_back(scope);
    }
    path = kept;
  }
}

std::string text_of(std::span<const ScopeName> path) {
  std::vector<std::string> parts;
  for (const ScopeName& scope : path) parts.push_back(usable_name(scope.text));
  return join(parts, ".");
}

// Up to the innermost label, if there is one.
Path labelled_part(const Path& path) {
  return {path.begin(),
          std::ranges::find(path.rbegin(), path.rend(), false, &ScopeName::is_module).base()};
}

class Namer {
 public:
  Namer(std::span<const Calls* const> all, const std::vector<Path>& paths) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (all[i]->scope.phase != TrainingPhase::kForward) continue;
      const std::string path = text_of(paths[i]) + ".";
      for (std::size_t end = path.find('.'); end != std::string::npos;
           end = path.find('.', end + 1)) {
        Members& members = members_[path.substr(0, end)];
        ++members.calls;
        members.products += all[i]->layers.macs > 0 ? 1 : 0;
      }
    }
  }

  std::vector<std::string> names_of(const Calls& calls, const Path& path) {
    std::string prefix = text_of(path);
    if (calls.scope.phase != TrainingPhase::kForward) {
      prefix += (prefix.empty() ? "" : ".") + name_of(calls.scope.phase);
    }
    std::vector<std::string> names;
    for (const Record& entry : calls.layers.entries) {
      std::string name = names.empty() ? own_name_of(calls, path) : "";
      if (calls.name == kCudaGraph || calls.name == kOutsideOperators) name = calls.name;
      if (name.empty()) {
        const std::string op = field_text(entry, "op");
        name = (prefix.empty() ? "" : prefix + ".") +
               (op == "unsupported" ? short_name_of(calls.name) + "." : op);
        name += std::to_string(numbers_[name]++);
      }
      names.push_back(unique_(name));
    }
    return names;
  }

 private:
  struct Members {
    int calls = 0;
    int products = 0;
  };

  // A scope's only layer, or its only product, has the scope's name. Empty for any other.
  std::string own_name_of(const Calls& calls, const Path& path) {
    if (calls.scope.phase != TrainingPhase::kForward) return "";
    for (const Path& scope : {labelled_part(path), path}) {
      const auto [count, products] = members_[text_of(scope)];
      if (!scope.empty() && (count == 1 || (products == 1 && calls.layers.macs > 0))) {
        return text_of(scope);
      }
    }
    return "";
  }

  std::map<std::string, Members> members_;  // of each scope, with those of the scopes in it
  std::map<std::string, int> numbers_;
  UniqueNames unique_;
};

}  // namespace

std::vector<LayerNames> name_layers(std::span<const Calls* const> all) {
  std::vector<Path> paths;
  for (const Calls* calls : all) std::erase_if(paths.emplace_back(calls->scope.path), is_container);
  drop_common_roots(all, paths);
  const std::vector<Path> whole = paths;
  start_at_labels(paths);
  Namer namer(all, paths);
  std::vector<LayerNames> names;
  for (std::size_t i = 0; i < all.size(); ++i) {
    LayerNames& own = names.emplace_back(LayerNames{.layers = namer.names_of(*all[i], paths[i])});
    if (whole[i].empty()) continue;
    own.module = usable_name(whole[i].front().text);
    own.module_type =
        whole[i].front().is_module ? usable_name(class_of(whole[i].front())) : "label";
  }
  return names;
}

}  // namespace layer_bench::traces
