# The checks for C. Those for C++ are in .clang-tidy, at the root.
Checks:
  - -*
  - clang-diagnostic-*
  - clang-analyzer-core.*
  - clang-analyzer-deadcode.*
  - clang-analyzer-unix.*
  - bugprone-*
  - -bugprone-easily-swappable-parameters
  - -bugprone-implicit-widening-of-multiplication-result
  - -bugprone-multi-level-implicit-pointer-conversion
  - -bugprone-narrowing-conversions
  - llvm-else-after-return
  - misc-redundant-expression
  - performance-*
  # Generated code passes addresses as integers.
  - -performance-no-int-to-ptr
  - readability-duplicate-include
  - readability-identifier-naming
  - readability-inconsistent-declaration-parameter-name
  - readability-misleading-indentation
  - readability-redundant-control-flow
WarningsAsErrors: '*'
HeaderFilterRegex: '\.h$'
CheckOptions:
  readability-identifier-naming.GetConfigPerFile: false
  bugprone-reserved-identifier.AllowedIdentifiers: '^_[A-Z_]+_SOURCE$'
  readability-identifier-naming.EnumCase: lower_case
  readability-identifier-naming.EnumConstantCase: UPPER_CASE
  readability-identifier-naming.FunctionCase: lower_case
  readability-identifier-naming.MacroDefinitionCase: UPPER_CASE
  readability-identifier-naming.MacroDefinitionIgnoredRegexp: '_[A-Z_]+_SOURCE'
  readability-identifier-naming.MemberCase: lower_case
  readability-identifier-naming.ParameterCase: lower_case
  readability-identifier-naming.StructCase: lower_case
  readability-identifier-naming.TypedefCase: lower_case
  readability-identifier-naming.VariableCase: lower_case
