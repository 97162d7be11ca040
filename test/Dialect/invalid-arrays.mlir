// RUN: kin-opt %s --split-input-file --verify-diagnostics

func.func @static(%n: index) {
  // expected-error @below {{with these sizes makes 'memref<?xf32>', not 'memref<4xf32>'}}
  %array, %block = kin.allocate(%n) : memref<4xf32>
  return
}

// -----

func.func @indices(%n: index) {
  // expected-error @below {{makes arrays of numbers, not of 'index'}}
  %array, %block = kin.allocate(%n) : memref<?xindex>
  return
}

// -----

func.func @rank(%n: index) {
  // expected-error @below {{gives 2 sizes, not 1}}
  %size = kin.broadcast_shapes [%n, %n], [%n] : index
  return
}

// -----

func.func @dense(%x: memref<?xf32>, %n: index) {
  // expected-error @below {{with these sizes gives 'memref<?xf32, strided<[?], offset: ?>>'}}
  %view = kin.broadcast %x dims [0] to [%n] : memref<?xf32> to memref<?xf32>
  return
}

// -----

func.func @transposes(%x: memref<?x?xf32>, %n: index) {
  // expected-error @below {{in rising order}}
  %view = kin.broadcast %x dims [1, 0] to [%n, %n]
      : memref<?x?xf32> to memref<?x?xf32, strided<[?, ?], offset: ?>>
  return
}
