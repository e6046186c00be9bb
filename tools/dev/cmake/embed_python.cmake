# Writes a Python package's sources into a C++ file, so that they travel inside the command.
# cmake -DFOLDER=PARENT -DPACKAGE=profsim_NAME -DOUTPUT=FILE -P embed_python.cmake defines NAME_sources().
file(GLOB_RECURSE paths RELATIVE "${FOLDER}" "${FOLDER}/${PACKAGE}/*.py")
string(REPLACE "profsim_" "" name "${PACKAGE}")
file(WRITE "${OUTPUT}" "#include \"readers/python/embedded_sources.hpp\"\n\n"
  "std::vector<profsim::EmbeddedSource> profsim::${name}_sources() {\n  return {\n")
foreach(path IN LISTS paths)
  file(READ "${FOLDER}/${path}" text)
  file(APPEND "${OUTPUT}" "{\"${path}\", R\"profsim_python(${text})profsim_python\"},\n")
endforeach()
file(APPEND "${OUTPUT}" "  };\n}\n")
