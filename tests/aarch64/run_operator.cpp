// run_operator SYMBOL FILE ADDRESS THREADS: runs the packed call that starts FILE on the tensors behind it.
// The call holds their addresses, so the file is mapped where emulated_cpu.py expects it.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <string>

int main(int, char** argv) {
  constexpr int kFailed = 3;
  const int file = open(argv[2], O_RDWR);
  void* const wanted = reinterpret_cast<void*>(std::stoull(argv[3]));
  void* const memory = mmap(wanted, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  void* const library = dlopen("libcannery_cpu_baseline.so", RTLD_NOW);
  if (memory != wanted || library == nullptr) {
    std::perror("run_operator");
    return kFailed;
  }
  const int outcome =
      reinterpret_cast<int (*)(void*, int)>(dlsym(library, argv[1]))(memory, std::stoi(argv[4]));
  std::fputs(reinterpret_cast<const char* (*)()>(dlsym(library, "cannery_last_error"))(), stderr);
  return outcome;
}
