// run_operator SYMBOL FILE ADDRESS THREADS: runs an operator on the arguments and tensors in FILE.
// The file holds pointers into itself, so it is mapped where emulated_cpu.py expects it.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <string>

#include "framework/cpu/common/invocation.h"

using namespace cannery;

struct FileHeader {
  const TensorArgument* inputs;
  const AttributeArgument* attributes;
  void** next_output;
};

static FileHeader* header;

static bool Allocate(Invocation*, TensorArgument* output, bool) {
  output->data = *header->next_output++;
  return true;
}

static bool Agree(Invocation*) { return true; }
static void Explain(Invocation*, const char* message) { std::fputs(message, stderr); }

int main(int, char** argv) {
  const int file = open(argv[2], O_RDWR);
  void* const wanted = reinterpret_cast<void*>(std::stoull(argv[3]));
  void* const memory = mmap(wanted, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  void* const library = dlopen("libcannery_cpu_baseline.so", RTLD_NOW);
  if (memory != wanted || library == nullptr) {
    std::perror("run_operator");
    return static_cast<int>(Outcome::kFailed);
  }
  header = static_cast<FileHeader*>(memory);
  Invocation invocation = {header->inputs, header->attributes, std::stoi(argv[4]), Allocate, Agree, Agree,
                           Explain};
  return static_cast<int>(reinterpret_cast<OperatorEntry>(dlsym(library, argv[1]))(&invocation));
}
