#include <fmt/core.h>

#include "compiler/emit.h"
#include "support/text.h"

namespace midge::host {
namespace {

constexpr std::string_view kProject =
    R"(# {}. Each model in this folder is a library of its own name.
cmake_minimum_required(VERSION 3.13)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  project(midge_models CXX)
endif()

file(GLOB midge_models CONFIGURE_DEPENDS "${{CMAKE_CURRENT_LIST_DIR}}/*.model.cmake")
foreach(midge_model IN LISTS midge_models)
  include("${{midge_model}}")
endforeach()
)";

constexpr std::string_view kModel = R"(# {mark}.

# All models of one release share this library, so each kernel is built and linked once.
if(NOT TARGET {space})
  add_library({space} STATIC)
  target_compile_features({space} PRIVATE cxx_std_17)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options({space} PRIVATE
        -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections)
  endif()
endif()
foreach(midge_source IN ITEMS{sources})
  get_property(midge_known TARGET {space} PROPERTY MIDGE_SOURCES)
  if(NOT midge_source IN_LIST midge_known)
    set_property(TARGET {space} APPEND PROPERTY MIDGE_SOURCES ${{midge_source}})
    target_sources({space} PRIVATE "${{CMAKE_CURRENT_LIST_DIR}}/${{midge_source}}")
  endif()
endforeach()

add_library({name} STATIC
    "${{CMAKE_CURRENT_LIST_DIR}}/{name}.cc" "${{CMAKE_CURRENT_LIST_DIR}}/{name}_weights.cc")
target_compile_features({name} PRIVATE cxx_std_17)
target_include_directories({name} PUBLIC "${{CMAKE_CURRENT_LIST_DIR}}")
target_link_libraries({name} PRIVATE {space})
)";

}  // namespace

Files EmitCMake(const CompiledSource& model, const Files& runtime) {
  std::string sources;
  for (const auto& [path, text] : runtime) {
    if (EndsWith(path, ".cc")) sources += "\n    " + path;
  }
  return {
      {"CMakeLists.txt", fmt::format(kProject, kGeneratedMark)},
      {model.name + ".model.cmake",
       fmt::format(kModel, fmt::arg("mark", kGeneratedMark), fmt::arg("space", RuntimeNamespace()),
                   fmt::arg("sources", sources), fmt::arg("name", model.name))}};
}

}  // namespace midge::host
