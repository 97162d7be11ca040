# cmake -DINPUT=<file> -DOUTPUT=<file> -P Embed.cmake writes a file's bytes as a
# string literal. With the assembler's .incbin, ccache would not see them change.

file(READ ${INPUT} digits HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
file(WRITE ${OUTPUT} "\"${escaped}\"\n")
