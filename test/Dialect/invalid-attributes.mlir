// RUN: kin-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{unknown attribute 'kin.litteral'; did you mean 'kin.literal'?}}
module attributes {kin.litteral} {}

// -----

// expected-error @below {{'kin.hardware' must be a #kin.hardware<...> on a function or a module}}
module attributes {kin.hardware = "dpu"} {}

// -----

// expected-error @below {{'kin.hardware' must be a #kin.hardware<...> on a function or a module}}
%c = arith.constant {kin.hardware = #kin.hardware<dpu>} 1 : i8

// -----

// expected-error @below {{'kin.host' must be a #kin.hardware<...> on a module}}
func.func private @f() attributes {kin.host = #kin.hardware<cpu>}

// -----

// expected-error @below {{'kin.literal' must be a unit attribute}}
module attributes {kin.literal = false} {}

// -----

// expected-error @below {{'kin.resolved' must be a unit attribute on a function}}
module attributes {kin.resolved} {}

// -----

// expected-error @below {{'kin.source' must be a symbol on a function}}
func.func private @f() attributes {kin.source}

// -----

// expected-error @below {{'kin.provided' must be a string on an overload}}
module attributes {kin.provided = "key"} {}

// -----

// expected-error @below {{'kin.moves' must be an array of #kin.move<...>}}
module attributes {kin.moves = [1]} {}

// -----

// expected-error @below {{'kin.libraries' must be an array of strings on a module}}
module attributes {kin.libraries = [1]} {}
