// Runs one launch for emulated_simulator.py. Input: the options, then each buffer as its size and bytes.
// Output: the buffers' bytes, then the status. Then, each as its size and bytes: the error, what was printed
// and the report's tables. With only a binary and an entry, it prints the kernel's parameters.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "api.h"

namespace {

bool Read(void* data, size_t bytes) { return fread(data, 1, bytes, stdin) == bytes; }

void Write(const void* data, uint64_t bytes) {
  fwrite(&bytes, sizeof(bytes), 1, stdout);
  if (bytes) fwrite(data, 1, bytes, stdout);
}

}  // namespace

int main(int argc, char** argv) {
  const CannerySimKernel* kernel;
  if (argc == 3)
    return cannery_sim_load(argv[1], argv[2], &kernel) || fputs(cannery_sim_parameters(kernel), stdout) < 0;
  CannerySimOptions options;
  if (argc != 6 || !Read(&options, sizeof(options))) return EXIT_FAILURE;
  const char *binary = argv[1], *entry = argv[2];
  options.soc = argv[3];
  options.scale = argv[4];
  options.allow = argv[5];

  std::vector<std::vector<char>> memory;
  std::vector<CannerySimBuffer> buffers;
  for (uint64_t bytes; Read(&bytes, sizeof(bytes));) {
    buffers.push_back({memory.emplace_back(bytes).data(), bytes});
    if (!Read(buffers.back().data, bytes)) return EXIT_FAILURE;
  }

  CannerySimLaunch* launch = nullptr;
  int status = cannery_sim_load(binary, entry, &kernel);
  if (status == CANNERY_SIM_OK)
    status = cannery_sim_start(kernel, buffers.data(), buffers.size(), &options, &launch);
  const std::string error = cannery_sim_error();
  std::string printed;
  CannerySimBuffer tables[CANNERY_SIM_TABLES] = {};
  if (launch) {
    while ((status = cannery_sim_advance(launch, nullptr)) == CANNERY_SIM_RUNNING) continue;
    printed = cannery_sim_printed(launch);
    cannery_sim_report(launch, tables);
  }
  for (const CannerySimBuffer& buffer : buffers) fwrite(buffer.data, 1, buffer.bytes, stdout);
  printf("%d", status);
  Write(error.data(), error.size());
  Write(printed.data(), printed.size());
  for (const CannerySimBuffer& table : tables) Write(table.data, table.bytes);
}
