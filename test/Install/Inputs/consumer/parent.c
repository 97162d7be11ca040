//===- parent.c - Uses the installed C API --------------------------------===//

#include "kin-c/Dialect.h"
#include "kin-c/Hardware.h"

#include <stdio.h>

int main(void) {
  MlirContext context = kinContextCreate(false);
  MlirStringRef name =
      kinHardwareGetName(kinHardwareGetParent(kinContextLookupHardware(
          context, mlirStringRefCreateFromCString("dpu"))));
  printf("the parent of dpu is %.*s\n", (int)name.length, name.data);
  mlirContextDestroy(context);
}
