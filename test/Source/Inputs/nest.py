"""Prints a program that gives 42, with regions or types nested to a depth."""

import sys

depth = int(sys.argv[1])
if "--decoys" in sys.argv:
    print("// " + "{" * 1000)
    print('#text = "\\"' + "[" * 1000 + '"')
    print("#set = affine_set<(i) : (" + ", ".join(["i >= 0"] * 1000) + ")>")
    for i in range(1000):
        print(f"#set{i} = affine_set<(i) : (i <= {i})>")
        print(f"#map{i} = affine_map<(i) -> (i + {i})>")
if "--aliases" in sys.argv:
    print("!t0 = f32")
    for i in range(depth):
        print(f"!t{i + 1} =\n  tuple<!t{i}>")
    depth = 1
print("func.func @main() -> i32 {")
print("%true = arith.constant true")
print("scf.if %true {\n" * (depth - 1) + "}\n" * (depth - 1))
print("%answer = arith.constant 42 : i32")
print("return %answer : i32")
print("}")
