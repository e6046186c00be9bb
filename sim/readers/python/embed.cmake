# Writes the reader's Python sources into a C++ file, so that they travel inside the command.
# cmake -DFOLDER=tools/python -DOUTPUT=FILE -P embed.cmake
file(GLOB_RECURSE paths RELATIVE "${FOLDER}" "${FOLDER}/profsim_reader/*.py")
file(WRITE "${OUTPUT}" "#include \"readers/python/reader_sources.hpp\"\n\n"
  "std::vector<profsim::ReaderSource> profsim::reader_sources() {\n  return {\n")
foreach(path IN LISTS paths)
  file(READ "${FOLDER}/${path}" text)
  file(APPEND "${OUTPUT}" "{\"${path}\", R\"profsim_reader(${text})profsim_reader\"},\n")
endforeach()
file(APPEND "${OUTPUT}" "  };\n}\n")
