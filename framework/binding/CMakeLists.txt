# In nanobind's split mode the module needs only Python's stable ABI, so one wheel serves Python 3.10 and later.
set(Python_EXECUTABLE ${Python3_EXECUTABLE})
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(binding BACKEND_MODULE nanobind_backend NOMINSIZE NB_SUPPRESS_WARNINGS module.cpp)
target_include_directories(binding PRIVATE ${PROJECT_SOURCE_DIR})
install(TARGETS binding DESTINATION .)
