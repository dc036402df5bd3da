#include "run/device_run.h"

#include <cstring>

#include "support/failure.h"
#include "target/cross_build.h"
#include "target/emulator.h"
#include "target/firmware/job_format.h"

namespace midge::host {
namespace {

std::string LinkRunner(CrossBuild& build, Program program) {
  program.emplace_back("host/target/firmware/run_main.cc");
  return build.Link(program);
}

// A compiled model is in the firmware already, so its number there is sent in its place.
std::string Encode(const Job& job, uint32_t number) {
  const PreparedModel& model = *job.model;
  const std::string_view file =
      model.image() ? std::string_view(reinterpret_cast<const char*>(&number), sizeof number)
                    : model.file();
  const JobHeader header = {static_cast<uint32_t>(file.size()),
                            static_cast<uint32_t>(model.facts().arena_bytes),
                            model.options().arena_fill,
                            model.options().max_loop_turns,
                            static_cast<uint32_t>(job.feed->steps),
                            job.stack_limit,
                            job.shortfall};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header)
      .append(file)
      .append(job.feed->bytes);
}

// One run of the emulator, which lasts until its jobs are done or one of them fails.
class Session {
 public:
  Session(const Platform& platform, const DeviceOptions& options, const std::string& elf,
          const std::vector<Job>& all, size_t first)
      : platform_(platform) {
    const ScratchFolder folder;
    std::string jobs;
    for (size_t k = first; k < all.size(); ++k) jobs += Encode(all[k], static_cast<uint32_t>(k));
    folder.Write(kJobsFile, jobs);
    const std::string results_path = folder.Write(kResultsFile, "");
    command_ = EmulatorCommand(platform, elf, folder.path(), options.timeout_seconds);
    completion_ = Execute(command_);
    results_ = ReadFile(results_path);
  }

  // Call it for each job in turn, until it fails.
  std::string NextOutputs(const Job& job) {
    const size_t output_bytes = TotalBytes(job.model->facts().outputs);
    std::string outputs;
    RequireGoodStatus(job);
    for (size_t step = 0; step < job.feed->steps; ++step) {
      RequireGoodStatus(job);
      outputs += Take(output_bytes);
    }
    if (job.model->options().checked && job.feed->steps != 0) RequireGoodStatus(job);
    Take(1);
    return outputs;
  }

 private:
  std::string_view Take(size_t bytes) {
    if (results_.size() - position_ < bytes) {
      RequireCleanExit(platform_, command_, completion_);
      Fail("the emulated {} stopped before it had written its results.", platform_.name);
    }
    position_ += bytes;
    return std::string_view(results_).substr(position_ - bytes, bytes);
  }

  template <typename T>
  T TakeValue() {
    T value;
    std::memcpy(&value, Take(sizeof value).data(), sizeof value);
    return value;
  }

  void RequireGoodStatus(const Job& job) {
    const auto status = TakeValue<midge_status>();
    if (status.code == MIDGE_MEMORY_DAMAGED) job.model->Report(TakeValue<midge_damage>());
    job.model->Require(status);
  }

  const Platform& platform_;
  Command command_;
  Completion completion_;
  std::string results_;
  size_t position_ = 0;
};

}  // namespace

std::string RunOnDevice(const Platform& platform, const DeviceOptions& options,
                        const PreparedModel& model, const Feed& feed) {
  return RunEachOnDevice(platform, options, model, {feed})[0];
}

std::vector<std::string> RunEachOnDevice(const Platform& platform, const DeviceOptions& options,
                                         const PreparedModel& model,
                                         const std::vector<Feed>& feeds) {
  RequireRoomOnBoard(platform, model);
  CrossBuild build(platform, options.compiler_flags);
  const std::string elf = LinkRunner(build, ProgramFor(platform, model, build.sources()));
  std::vector<Job> jobs(feeds.size());
  for (size_t k = 0; k < jobs.size(); ++k) jobs[k] = {&model, &feeds[k]};
  Session session(platform, options, elf, jobs, 0);
  std::vector<std::string> outputs(jobs.size());
  for (size_t k = 0; k < jobs.size(); ++k) outputs[k] = session.NextOutputs(jobs[k]);
  return outputs;
}

std::vector<JobResult> RunBatchOnDevice(const Platform& platform, const DeviceOptions& options,
                                        const std::vector<Job>& jobs) {
  std::vector<const PreparedModel*> compiled;
  size_t flash = 0;
  for (const Job& job : jobs) {
    RequireRoomOnBoard(platform, *job.model);
    if (!job.model->image()) continue;
    compiled.push_back(job.model);
    flash += job.model->model_bytes();
  }
  if (flash > kMaxEmulatedModelBytes) {
    const auto middle = jobs.begin() + static_cast<ptrdiff_t>(jobs.size() / 2);
    std::vector<JobResult> results = RunBatchOnDevice(platform, options, {jobs.begin(), middle});
    for (JobResult& result : RunBatchOnDevice(platform, options, {middle, jobs.end()}))
      results.push_back(std::move(result));
    return results;
  }

  CrossBuild build(platform, options.compiler_flags);
  const std::string elf = LinkRunner(
      build, compiled.empty()
                 ? WithChecksOf(*jobs.at(0).model, InterpreterWithAllOperators(build.sources()))
                 : CompiledModels(platform, compiled, build.sources()));

  std::vector<JobResult> results;
  while (results.size() < jobs.size()) {
    Session session(platform, options, elf, jobs, results.size());
    try {
      while (results.size() < jobs.size()) {
        results.push_back({session.NextOutputs(jobs[results.size()]), ""});
      }
    } catch (const Failure& failure) {
      results.push_back({"", failure.what()});
    }
  }
  return results;
}

}  // namespace midge::host
