// Runs one launch for emulated_simulator.py. Input: the options, then each buffer as its size and bytes.
// Output: the buffers' bytes, then the status and the report or the error.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "api.h"

namespace {

bool Read(void* data, size_t bytes) { return fread(data, 1, bytes, stdin) == bytes; }

}  // namespace

int main(int argc, char** argv) {
  CannerySimOptions options;
  if (argc != 5 || !Read(&options, sizeof(options))) return EXIT_FAILURE;
  const char *binary = argv[1], *entry = argv[2];
  options.soc = argv[3];
  options.scale = argv[4];

  std::vector<std::vector<char>> memory;
  std::vector<CannerySimBuffer> buffers;
  for (uint64_t bytes; Read(&bytes, sizeof(bytes));) {
    buffers.push_back({memory.emplace_back(bytes).data(), bytes});
    if (!Read(buffers.back().data, bytes)) return EXIT_FAILURE;
  }

  const CannerySimKernel* kernel;
  CannerySimLaunch* launch = nullptr;
  int status = cannery_sim_load(binary, entry, &kernel);
  if (status == CANNERY_SIM_OK)
    status = cannery_sim_start(kernel, buffers.data(), buffers.size(), &options, &launch);
  const char* text = cannery_sim_error();
  if (launch) {
    while ((status = cannery_sim_advance(launch, nullptr)) == CANNERY_SIM_RUNNING) continue;
    cannery_sim_report(launch, &text);
  }
  for (const CannerySimBuffer& buffer : buffers) fwrite(buffer.data, 1, buffer.bytes, stdout);
  printf("%d%s", status, text);
}
