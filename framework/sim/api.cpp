#include "api.h"

#include <dlfcn.h>
#include <link.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "base/text.h"
#include "report/report.h"

namespace sim = cannery::sim;

struct CannerySimLaunch {
  sim::Launch launch;
  int status = CANNERY_SIM_RUNNING;
  std::string printed = {};
  sim::ReportTables tables = {};
};

namespace {

thread_local std::string error_text;
thread_local const char* last_error = "";

// No exception crosses the C interface.
template <typename Body>
int Guarded(Body body) {
  try {
    try {
      return body();
    } catch (const std::invalid_argument& error) {
      last_error = (error_text = error.what()).c_str();
      return CANNERY_SIM_BAD_ARGUMENT;
    }
  } catch (const std::bad_alloc&) {
    last_error = "the simulator ran out of memory";
    return CANNERY_SIM_NO_MEMORY;
  }
}

int FindImageEnd(dl_phdr_info* binary, size_t, void* data) {
  auto& kernel = *static_cast<CannerySimKernel*>(data);
  if (binary->dlpi_addr != kernel.image_begin) return 0;
  for (int i = 0; i < binary->dlpi_phnum; ++i) {
    kernel.image_end = std::max(
        kernel.image_end, kernel.image_begin + binary->dlpi_phdr[i].p_vaddr + binary->dlpi_phdr[i].p_memsz);
  }
  return 1;
}

const sim::Entry* FindEntry(void* binary, const char* name) {
  for (int number = 0;; ++number) {
    const auto* entry =
        static_cast<const sim::Entry*>(dlsym(binary, sim::Format("cannery_sim_entry_%d", number).c_str()));
    if (!entry || strcmp(entry->name, name) == 0) return entry;
  }
}

}  // namespace

const char* cannery_sim_error() { return last_error; }

const CannerySimChip* cannery_sim_find_chip(const char* soc) {
  const CannerySimChip* chip = nullptr;
  Guarded([&] {
    chip = &sim::FindChip(soc);
    return CANNERY_SIM_OK;
  });
  return chip;
}

int cannery_sim_load(const char* path, const char* entry, const CannerySimKernel** kernel) {
  return Guarded([&] {
    void* binary = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!binary) throw std::invalid_argument(dlerror());
    const sim::Entry* symbol = FindEntry(binary, entry);
    Dl_info image;
    if (!symbol || !dladdr(symbol, &image))
      throw std::invalid_argument(sim::Format("%s has no kernel named %s", path, entry));
    const auto* keys = static_cast<const sim::TilingKeys*>(dlsym(binary, "cannery_sim_entry_keys"));
    auto* loaded = new CannerySimKernel{symbol, keys, path, reinterpret_cast<uintptr_t>(image.dli_fbase), 0};
    dl_iterate_phdr(FindImageEnd, loaded);
    *kernel = loaded;
    return CANNERY_SIM_OK;
  });
}

const char* cannery_sim_parameters(const CannerySimKernel* kernel) { return kernel->entry->parameters; }

int cannery_sim_start(const CannerySimKernel* kernel, const CannerySimBuffer* buffers, uint32_t count,
                      const CannerySimOptions* options, CannerySimLaunch** launch) {
  return Guarded([&] {
    *launch = new CannerySimLaunch{{*kernel, buffers, count, *options}};
    return CANNERY_SIM_OK;
  });
}

int cannery_sim_advance(CannerySimLaunch* handle, uint32_t* finished_blocks) {
  if (handle->status != CANNERY_SIM_RUNNING) return handle->status;
  sim::Launch& launch = handle->launch;
  handle->status = Guarded([&] {
    try {
      return launch.Advance() ? CANNERY_SIM_OK : CANNERY_SIM_RUNNING;
    } catch (const sim::Halt&) {
      last_error = (error_text = sim::Describe(launch, launch.findings.all().back())).c_str();
      return CANNERY_SIM_BROKEN_RULE;
    }
  });
  if (finished_blocks) *finished_blocks = launch.finished_blocks();
  return handle->status;
}

const char* cannery_sim_printed(CannerySimLaunch* handle) {
  return (handle->printed = std::exchange(handle->launch.printed, {})).c_str();
}

int cannery_sim_report(CannerySimLaunch* handle, CannerySimBuffer tables[CANNERY_SIM_TABLES]) {
  return Guarded([&] {
    auto& [texts, numbers] = handle->tables = sim::TablesOf(handle->launch);
    for (int i = 0; i < CANNERY_SIM_TABLES; ++i)
      tables[i] = {numbers[i].data(), numbers[i].size() * sizeof(int64_t)};
    tables[CANNERY_SIM_TEXTS] = {texts.data(), texts.size()};
    return CANNERY_SIM_OK;
  });
}

void cannery_sim_free(CannerySimLaunch* handle) { delete handle; }

int cannery_sim_launch(const CannerySimKernel* kernel, const CannerySimBuffer* buffers, uint32_t count,
                       const CannerySimOptions* options, CannerySimDuration* duration) {
  CannerySimLaunch* handle;
  int status = cannery_sim_start(kernel, buffers, count, options, &handle);
  if (status != CANNERY_SIM_OK) return status;
  do {
    status = cannery_sim_advance(handle, nullptr);
    if (const char* printed = cannery_sim_printed(handle); *printed) fputs(printed, stdout), fflush(stdout);
    if (status == CANNERY_SIM_RUNNING && options->should_stop && options->should_stop(options->context)) {
      last_error = "the launch was stopped";
      status = CANNERY_SIM_STOPPED;
    }
  } while (status == CANNERY_SIM_RUNNING);
  const double cycles = std::rint(handle->launch.Cycles());
  if (duration) *duration = {static_cast<uint64_t>(cycles), cycles / handle->launch.chip.megahertz * 1e-6};
  cannery_sim_free(handle);
  return status;
}
