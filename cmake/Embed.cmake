# A script that writes the C file OUTPUT, in which the array NAME has the bytes
# of the file INPUT, and NAMESize their number.

file(READ ${INPUT} hex HEX)
string(REGEX REPLACE ".." "0x\\0," bytes "${hex}")
file(WRITE ${OUTPUT}
  "_Alignas(4) const unsigned char ${NAME}[] = {${bytes}};\n"
  "const unsigned ${NAME}Size = sizeof ${NAME};\n")
