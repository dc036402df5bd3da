// A header in place of the one that TFLM's tools make from a model, so that MicroInterpreter code
// runs the compiled model unchanged.
#include <fmt/core.h>

#include "compiler/emit.h"
#include "model/model.h"

namespace midge::host {
namespace {

constexpr std::string_view kModelDataHeader = R"(// {mark} {version} for {target}.
// Pass g_{name}_model_data to tflite::GetModel. Define MIDGE_TFLM_COMPILED_ONLY for the whole
// application to leave the interpreter's set-up and operators out of the firmware.
#ifndef {NAME}_MODEL_DATA_H_
#define {NAME}_MODEL_DATA_H_

#include <string.h>

#include "{name}.h"
#include "tensorflow/lite/micro/midge_compiled_model.h"

namespace {name}_tflm {{

inline midge_status Init(midge_interpreter* interpreter, void* arena, size_t size,
    const midge_span* regions) {{
  {name}_instance instance = {{}};
  static_assert(sizeof *interpreter <= sizeof instance, "an instance holds an interpreter");
{init}  memcpy(interpreter, &instance, sizeof *interpreter);
  // A checker would go on watching the instance. EnableChecks starts one for the copy.
  interpreter->monitors_ = nullptr;
  interpreter->runner_ = nullptr;
  return status;
}}

const int32_t kInputs[] = {{{inputs}}};
const int32_t kOutputs[] = {{{outputs}}};
const midge::tflm::CompiledModel kModel = {{
    0, {identifier:#x}, Init, {NAME}_STATE_BYTES, {NAME}_SHARED_BYTES, {region_count},
    kInputs, kOutputs}};

}}  // namespace {name}_tflm

const unsigned char* const g_{name}_model_data =
    reinterpret_cast<const unsigned char*>(&{name}_tflm::kModel);
constexpr unsigned int g_{name}_model_data_size = sizeof {name}_tflm::kModel;

#endif  // {NAME}_MODEL_DATA_H_
)";

constexpr std::string_view kInitInArena = R"(  (void)regions;
  const midge_status status = {name}_init_shared(&instance,
      static_cast<char*>(arena) + {NAME}_STATE_BYTES, size - {NAME}_STATE_BYTES, arena, size);
)";

constexpr std::string_view kInitInRegions =
    "  const midge_status status = {name}_init_regions(&instance, arena, size, regions);\n";

// The version of CompiledModel and of the plan that this release writes. A header spells it out, so
// that a library that has moved on can tell.
constexpr uint32_t kIdentifier = 'M' | 'D' << 8 | 'G' << 16 | '1' << 24;

std::string CountedList(Vector<int32_t> indices) {
  std::string text = std::to_string(indices.size());
  for (const int32_t index : indices) text += fmt::format(", {}", index);
  return text;
}

}  // namespace

Files EmitTflmApi(const CompiledSource& model, std::string_view original) {
  Model file(reinterpret_cast<const uint8_t*>(original.data()),
             static_cast<uint32_t>(original.size()));
  const uint32_t region_count = model.image.regions.count;
  const std::string init =
      fmt::format(region_count != 0 ? kInitInRegions : kInitInArena, fmt::arg("name", model.name),
                  fmt::arg("NAME", UpperCase(model.name)));
  return {{model.name + "_model_data.h",
           fmt::format(kModelDataHeader, fmt::arg("mark", kGeneratedMark),
                       fmt::arg("version", MIDGE_VERSION), fmt::arg("target", model.target),
                       fmt::arg("name", model.name), fmt::arg("NAME", UpperCase(model.name)),
                       fmt::arg("identifier", kIdentifier), fmt::arg("init", init),
                       fmt::arg("region_count", region_count),
                       fmt::arg("inputs", CountedList(file.Inputs(0))),
                       fmt::arg("outputs", CountedList(file.Outputs(0))))}};
}

}  // namespace midge::host
