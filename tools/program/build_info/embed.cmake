# Writes resources.c: the bytes of every file named in resources.list, relative to ROOT.
file(READ resources.list names)
set(arrays "")
set(rows "")
foreach(name IN LISTS names)
  string(MAKE_C_IDENTIFIER "${name}" array)
  file(READ "${ROOT}/${name}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char ${array}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${name}\", (const char *)${array}, sizeof ${array} - 1},\n")
endforeach()
file(WRITE resources.c "#include \"tools/program/build_info/resource.h\"\n${arrays}"
                       "const struct resource resources[] = {\n${rows}    {0},\n};\n")
