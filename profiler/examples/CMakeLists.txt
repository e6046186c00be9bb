# A project of its own, built against the installed package:
#   cmake -S profiler/examples -B build/example -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build/example
cmake_minimum_required(VERSION 3.25)
project(profsim_example LANGUAGES C CXX)

find_package(profsim REQUIRED)

add_executable(plain_c plain_c.c)
target_link_libraries(plain_c PRIVATE profsim::profiler)

if(TARGET profsim::cupti)
  enable_language(CUDA)
  add_executable(fit_line fit_line.cu)
  target_link_libraries(fit_line PRIVATE profsim::cupti)
endif()
