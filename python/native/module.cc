// midge._native: a model that is set up, with bytes in and out. The Python package adds NumPy, and
// the lock that keeps two threads out of one Session. _native.pyi has the signatures.
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <cstring>

#include "analysis/model_file.h"
#include "analysis/prepared_model.h"
#include "model/model.h"
#include "preserving_run.h"
#include "run/convert.h"
#include "runtime/invoke.h"
#include "support/failure.h"
#include "target/targets.h"

namespace midge::python {
namespace {

namespace nb = nanobind;
using host::PortFacts;

std::string_view ViewOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }
nb::bytes BytesOf(std::string_view text) { return nb::bytes(text.data(), text.size()); }

template <typename Range>
nb::tuple TupleOf(const Range& values) {
  nb::list list;
  for (const auto& value : values) list.append(value);
  return nb::tuple(list);
}

nb::dict DescribePort(const PortFacts& port, Model& model, int32_t index) {
  const Table tensor = model.At(model.Tensors(0), static_cast<uint32_t>(index));
  const Table quantization = model.Child(tensor, field::tensor::kQuantization);
  nb::list zero_points;
  for (const SplitInt64& value :
       model.Array<SplitInt64>(quantization, field::quantization::kZeroPoints)) {
    zero_points.append(static_cast<int32_t>(value.low));
  }
  nb::dict description;
  description["name"] = BytesOf(port.name);
  description["dtype"] = port.dtype.Name();
  description["shape"] = TupleOf(port.shape);
  description["scale"] = port.scale;
  description["zero_point"] = port.zero_point;
  description["scales"] = TupleOf(model.Array<float>(quantization, field::quantization::kScales));
  description["zero_points"] = zero_points;
  description["axis"] = model.Scalar<int32_t>(quantization, field::quantization::kAxis);
  description["variable"] = model.Flag(tensor, field::tensor::kIsVariable);
  return description;
}

class Session {
 public:
  Session(std::string name, std::string_view file, const host::SetUpOptions& options,
          bool preserve_tensors)
      : model_(std::move(name), file, options) {
    if (preserve_tensors) {
      preserving_.emplace(model_);
    } else if (options.isa == Isa::kPortable) {
      model_.UseSimdKernels();
    }
  }

  nb::list Ports(bool outputs) const {
    Model model(reinterpret_cast<const uint8_t*>(model_.file().data()),
                static_cast<uint32_t>(model_.file().size()));
    const std::vector<PortFacts>& ports = outputs ? model_.facts().outputs : model_.facts().inputs;
    const Vector<int32_t> tensors = outputs ? model.Outputs(0) : model.Inputs(0);
    nb::list list;
    for (uint32_t k = 0; k < ports.size(); ++k)
      list.append(DescribePort(ports[k], model, tensors[k]));
    return list;
  }

  size_t ArenaBytes() {
    return preserving_ ? midge_arena_used(interpreter()) : model_.facts().arena_bytes;
  }
  size_t ActivationBytes() { return PlanOf(*interpreter()).activation_bytes; }

  nb::bytes Convert(size_t index, char kind, size_t element_size, const nb::bytes& data) const {
    host::Array array = {{static_cast<host::Dtype::Kind>(kind), element_size},
                         {data.size() / element_size},
                         std::string(ViewOf(data))};
    return BytesOf(host::ConvertElements(std::move(array), model_.facts().inputs.at(index),
                                         "the array", fmt::format("input {}", index)));
  }

  void Write(size_t index, const nb::bytes& data) {
    const midge_tensor input = midge_input(interpreter(), index);
    if (data.size() != input.bytes) throw nb::value_error("the data has not the input's size");
    if (input.bytes != 0) std::memcpy(input.data, data.c_str(), input.bytes);
  }

  nb::bytes Read(size_t index) {
    const midge_tensor output = midge_output(interpreter(), index);
    return nb::bytes(output.data, output.bytes);
  }

  void Invoke() { model_.Require(midge_invoke(interpreter())); }
  void Reset() { model_.Require(midge_reset(interpreter())); }

  nb::tuple ReadTensor(size_t subgraph, size_t index) const {
    if (!preserving_) {
      host::Fail("GetTensor() needs intrepreter_config=InterpreterConfig.kPreserveAllTensors.");
    }
    const PreservingRun::Records& records = preserving_->records();
    if (subgraph >= records.size() || index >= records[subgraph].size()) {
      throw nb::index_error(fmt::format("subgraph {} has no tensor {}", subgraph, index).c_str());
    }
    const PreservingRun::Record& record = records[subgraph][index];
    if (record.place == Ref::kAbsent) {
      host::Fail("tensor {} of subgraph {} never gets a value.", index, subgraph);
    }
    return nb::make_tuple(NameOf(record.type), TupleOf(record.shape),
                          BytesOf(preserving_->DataOf(record)));
  }

 private:
  midge_interpreter* interpreter() {
    return preserving_ ? preserving_->interpreter() : model_.interpreter();
  }

  host::PreparedModel model_;
  std::optional<PreservingRun> preserving_;
};

void MakeSession(Session* memory, const std::string& name, const nb::bytes& file,
                 const std::string& target, const std::optional<std::string>& optimize,
                 uint32_t max_loop_turns, bool preserve_tensors) {
  const std::string_view data = ViewOf(file);
  const nb::gil_scoped_release released;
  host::SetUpOptions options;
  options.isa = host::FindPlatform(target).isa;
  options.max_loop_turns = max_loop_turns;
  if (optimize) options.compile.emplace().goal = host::GoalNamed(*optimize);
  new (memory) Session(name, data, options, preserve_tensors);
}

nb::bytes ReadModel(const nb::bytes& path) {
  std::string content(ViewOf(path));
  {
    const nb::gil_scoped_release released;
    content = host::ReadModel(content);
  }
  return BytesOf(content);
}

nb::tuple TargetNames() {
  nb::list names;
  for (const host::Platform& platform : host::Platforms()) names.append(std::string(platform.name));
  return nb::tuple(names);
}

void Define(nb::module_& module) {
  using nb::literals::operator""_a;
  const nb::call_guard<nb::gil_scoped_release> without_gil;
  const nb::exception<host::Failure> error(module, "Error", PyExc_RuntimeError);
  module.attr("VERSION") = MIDGE_VERSION;
  module.attr("DEFAULT_LOOP_TURNS") = uint32_t{MIDGE_DEFAULT_LOOP_TURNS};
  module.attr("TARGETS") = TargetNames();
  module.attr("GOALS") = TupleOf(host::GoalNames());
  module.def("read_model", ReadModel);
  nb::class_<Session>(module, "Session")
      .def("__init__", MakeSession, "name"_a, "file"_a, "target"_a, "optimize"_a.none(),
           "max_loop_turns"_a, "preserve_tensors"_a)
      .def("ports", &Session::Ports, "outputs"_a)
      .def("arena_bytes", &Session::ArenaBytes)
      .def("activation_bytes", &Session::ActivationBytes)
      .def("convert", &Session::Convert)
      .def("write", &Session::Write)
      .def("read", &Session::Read)
      .def("invoke", &Session::Invoke, without_gil)
      .def("reset", &Session::Reset, without_gil)
      .def("read_tensor", &Session::ReadTensor);
}

}  // namespace
}  // namespace midge::python

NB_MODULE(_native, module) { midge::python::Define(module); }
