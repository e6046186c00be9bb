# What only `tools/test-gpu --bundle` builds.
add_executable(recording_overhead EXCLUDE_FROM_ALL)
profsim_sources(recording_overhead overhead)
target_link_libraries(recording_overhead PRIVATE profsim_workload)

# The Python binding once more, on the stable ABI, since the other machine's Python is not known.
set(PROFSIM_BUNDLE_PYTHON "" CACHE PATH "A conda environment with Python 3.12 and nanobind")
set(nanobind ${PROFSIM_BUNDLE_PYTHON}/lib/python3.12/site-packages/nanobind)
if(NOT PROFSIM_BUNDLE_PYTHON OR NOT EXISTS ${nanobind})
  return()
endif()
add_library(bundled_nanobind OBJECT EXCLUDE_FROM_ALL ${nanobind}/src/nb_combined.cpp)
target_include_directories(bundled_nanobind SYSTEM PUBLIC
  ${PROFSIM_BUNDLE_PYTHON}/include/python3.12 ${nanobind}/include ${nanobind}/ext/robin_map/include)
target_compile_definitions(bundled_nanobind PUBLIC Py_LIMITED_API=0x030C0000)
target_compile_features(bundled_nanobind PUBLIC cxx_std_20)
# Optimising these would double the bundle's build, and their calls are few beside a training step.
target_compile_options(bundled_nanobind PUBLIC -O0 -fPIC -fvisibility=hidden -fno-strict-aliasing
                       -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)

add_library(bundled_binding MODULE EXCLUDE_FROM_ALL)
profsim_sources(bundled_binding ${PROJECT_SOURCE_DIR}/tools/python/native)
profsim_include_folder(bundled_binding PRIVATE ${PROJECT_SOURCE_DIR}/tools/python)
target_link_libraries(bundled_binding PRIVATE bundled_nanobind profsim_report)
target_link_options(bundled_binding PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(bundled_binding PROPERTIES PREFIX "" OUTPUT_NAME _native.abi3 BUILD_RPATH $ORIGIN/../../lib)
