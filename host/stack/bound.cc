#include "stack/bound.h"

#include "stack/call_graph.h"
#include "stack/exceptions.h"
#include "stack/headroom.h"
#include "stack/scan.h"
#include "support/failure.h"
#include "support/text.h"

namespace midge::host {
namespace {

using namespace stack;

bool IsAllocator(const Symbol& function) {
  return std::any_of(function.names.begin(), function.names.end(), [](const Name& name) {
    const bool places = name.parameters.find("void*") != std::string::npos;
    return (StartsWith(name.bare, "operator new") && !places) ||
           IsOneOf(name.bare,
                   {"malloc", "calloc", "realloc", "memalign", "aligned_alloc", "posix_memalign",
                    "_malloc_r", "_calloc_r", "_realloc_r", "_memalign_r", "pvPortMalloc",
                    "pvPortCalloc", "k_malloc", "k_calloc", "k_heap_alloc", "heap_caps_malloc"});
  });
}

class Prover {
 public:
  Prover(const std::string& path, const StackQuery& query)
      : query_(query),
        firmware_(path, query.objdump),
        vectors_(VectorHandlers(firmware_)),
        routines_(firmware_),
        pointers_(routines_, query.hints, HandlerEntries()),
        usage_(query.usage_paths, path),
        graph_(routines_, pointers_, usage_, query.hints, SetUpPaths()) {}

  StackBound Run() {
    if (query_.roots.empty() && firmware_.LineAt(firmware_.entry()) == nullptr) {
      Fail("the firmware's entry point, {:#x}, is not in its code. Pass --root FUNCTION.",
           firmware_.entry());
    }
    if (query_.roots.empty()) roots_.push_back(firmware_.entry());
    for (const std::string& name : query_.roots) {
      for (const uint32_t entry : FunctionsNamed(firmware_, name)) roots_.push_back(entry);
    }
    for (const uint32_t entry : roots_) bound_.roots.push_back(Prove(entry));
    bound_.exception_frame_bytes = ExceptionFrameBytes(firmware_);
    AddInterrupts();
    if (query_.rtos != Rtos::kNone || query_.context_bytes) {
      bound_.context_switch_bytes =
          bound_.exception_frame_bytes +
          query_.context_bytes.value_or(ContextBytes(firmware_, query_.rtos));
    }
    Total();
    if (bound_.bytes && !query_.any_model) NarrowToEmbeddedModels();
    NoteFunctions(
        "These C functions count as callbacks of Midge's, because their addresses are "
        "taken; --calls 'midge=FUNCTION' names the real ones",
        pointers_.possible_callbacks());
    NoteFunctions("These C functions run a model, and are taken not to be callbacks of Midge's",
                  pointers_.reentrant_callbacks());
    bound_.frames_cross_checked = usage_.checked();
    bound_.mismatches = usage_.mismatches();
    return bound_;
  }

 private:
  Functions HandlerEntries() const {
    Functions entries;
    for (const auto& [entry, count] : vectors_) entries.insert(entry);
    return entries;
  }

  void NoteFunctions(std::string_view text, const Functions& functions) {
    std::vector<std::string> names;
    for (const uint32_t entry : functions) names.push_back(firmware_.Describe(entry));
    if (!names.empty()) bound_.notes.push_back(fmt::format("{}: {}.", text, Join(names, ", ")));
  }

  RootBound Prove(uint32_t entry) {
    const CallNode& root = graph_.Root(entry);
    Search(root);
    return BoundOf(root);
  }

  RootBound BoundOf(const CallNode& root) const {
    RootBound result = {firmware_.Describe(root.entry), std::nullopt, {}};
    if (!root.bounded) return result;
    result.bytes = root.bytes;
    for (const CallNode* node = &root; node != nullptr; node = node->deepest) {
      result.chain.push_back({firmware_.Describe(node->entry), node->own_bytes});
    }
    return result;
  }

  // Collects problems and allocations, each with a shortest chain that leads to it.
  void Search(const CallNode& root) {
    struct Path {
      const CallNode* node;
      const Path* caller;
      bool in_invoke;
    };
    std::deque<Path> paths = {{&root, nullptr, false}};
    std::set<std::pair<const CallNode*, bool>> seen;
    for (size_t next = 0; next < paths.size(); ++next) {
      const Path& path = paths[next];
      const auto chain = [&] {
        std::vector<std::string> names;
        for (const Path* at = &path; at != nullptr; at = at->caller) {
          names.insert(names.begin(), firmware_.Describe(at->node->entry));
        }
        return names;
      };
      const Symbol* function = firmware_.FunctionAround(path.node->entry);
      const bool in_invoke = path.in_invoke || (function != nullptr && IsInvoke(*function));
      for (const std::string& problem : path.node->problems) {
        if (!told_.insert(problem).second) continue;
        bound_.problems.push_back(
            fmt::format("{}. It is reached by {}.", problem, Join(chain(), " > ")));
      }
      const bool on_heap = function != nullptr && IsAllocator(*function);
      const bool in_allocator = path.caller != nullptr && allocators_.count(path.caller->node) != 0;
      if (on_heap || in_allocator) allocators_.insert(path.node);
      const uint32_t user = (on_heap && path.caller ? path.caller->node : path.node)->entry;
      if (((on_heap && !in_allocator) || path.node->allocates_on_stack) &&
          allocations_.emplace(user, path.node->entry, in_invoke).second) {
        bound_.allocations.push_back(
            {on_heap ? function->name().bare : "alloca", chain(), in_invoke});
      }
      for (const CallNode* callee : path.node->callees) {
        const Symbol* target = firmware_.FunctionAround(callee->entry);
        // Each caller of an allocator is worth a line.
        if (seen.emplace(callee, in_invoke).second ||
            (!on_heap && !in_allocator && target != nullptr && IsAllocator(*target))) {
          paths.push_back({callee, &path, in_invoke});
        }
      }
    }
  }

  void AddInterrupts() {
    const bool on_main_stack =
        query_.roots.empty() && query_.rtos == Rtos::kNone && !query_.context_bytes;
    std::map<uint32_t, size_t> by_priority;
    const auto add = [&](uint32_t entry, std::optional<uint32_t> priority, size_t vectors) {
      const RootBound& handler = bound_.interrupts.emplace_back(Prove(entry));
      const size_t bytes = handler.bytes.value_or(0) + bound_.exception_frame_bytes;
      if (!priority) bound_.interrupt_bytes += bytes * vectors;
      if (priority) by_priority[*priority] = std::max(by_priority[*priority], bytes);
    };
    for (const auto& [name, priority] : query_.interrupts) {
      for (const uint32_t entry : FunctionsNamed(firmware_, name)) add(entry, priority, 1);
    }
    for (const auto& [priority, bytes] : by_priority) bound_.interrupt_bytes += bytes;
    if (!query_.interrupts.empty()) return;

    Functions fatal;
    for (const auto& [entry, count] : vectors_) {
      if (!on_main_stack) break;
      if (routines_.At(entry).returns) {
        add(entry, std::nullopt, count);
      } else {
        fatal.insert(entry);
      }
    }
    NoteFunctions("These handlers never return, and are left out", fatal);
    if (!bound_.interrupts.empty()) {
      bound_.notes.emplace_back(
          "Every vector is taken to nest; --interrupt HANDLER=PRIORITY says which can.");
    } else if (query_.rtos == Rtos::kNone && !query_.context_bytes &&
               (!on_main_stack || vectors_.empty())) {
      bound_.notes.emplace_back(
          "No interrupt is counted; pass --interrupt HANDLER, or --rtos for a task.");
    }
  }

  size_t DeepestRoot() const {
    size_t deepest = 0;
    for (const RootBound& root : bound_.roots) deepest = std::max(deepest, root.bytes.value_or(0));
    return deepest;
  }

  void NarrowToEmbeddedModels() {
    const auto models = FindEmbeddedModels(firmware_);
    if (!models) return;
    CallGraph graph(routines_, pointers_, usage_, query_.hints, models->paths);
    for (size_t i = 0; i < roots_.size(); ++i) bound_.roots[i] = BoundOf(graph.Root(roots_[i]));
    bound_.bytes = DeepestRoot() + bound_.interrupt_bytes + bound_.context_switch_bytes;
    if (bound_.bytes == bound_.any_model_bytes) return;
    bound_.notes.push_back(
        fmt::format("The bound is for the {} in the firmware, with the arena that `midge plan` "
                    "gives. With another "
                    "model or a smaller arena, set-up can take {} B (--any-model); the "
                    "recommendation covers that.",
                    models->count == 1 ? "model" : Counted(models->count, "model"),
                    Grouped(*bound_.any_model_bytes)));
  }

  void Total() {
    if (!bound_.problems.empty()) return;
    const size_t deepest = DeepestRoot();
    const size_t added = bound_.interrupt_bytes + bound_.context_switch_bytes;
    bound_.bytes = bound_.any_model_bytes = deepest + added;
    // Hardly any firmware runs with no interrupt at all.
    bound_.recommended_bytes =
        RecommendedStack(deepest + std::max(added, bound_.exception_frame_bytes));
  }

  const StackQuery& query_;
  const Firmware firmware_;
  const std::map<uint32_t, uint32_t> vectors_;
  Routines routines_;
  Pointers pointers_;
  UsageFiles usage_;
  CallGraph graph_;
  std::vector<uint32_t> roots_;
  StackBound bound_;
  std::set<std::string> told_;
  std::set<const CallNode*> allocators_;
  std::set<std::tuple<uint32_t, uint32_t, bool>> allocations_;
};

}  // namespace

StackBound BoundStack(const std::string& elf_path, const StackQuery& query) {
  return Prover(elf_path, query).Run();
}

}  // namespace midge::host
