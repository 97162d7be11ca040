//===- Queue.c - Follows the commands that are queued ---------------------===//
//
// clFinish succeeds even if a command failed, so each command's event is kept
// until the next wait.
//
//===----------------------------------------------------------------------===//

#include "Context.h"

#include <stdlib.h>

bool kinrt_cl_submit(kinrt_cl_context *context, kinrt_cl_command command,
                     kin_error *error) {
  context->pending[context->num_pending++] = command;
  if (context->num_pending == KINRT_CL_MAX_PENDING)
    return kinrt_cl_wait(context, error);
  return KINRT_CL_CALL(error, clFlush, context->queue);
}

static bool check_outcome(const kinrt_cl_command *command, kin_error *error) {
  int32_t status;
  if (!KINRT_CL_CALL(error, clGetEventInfo, command->event,
                     CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                     NULL))
    return false;
  return status >= 0 ||
         kin_driver_fail(error, KIN_ERROR_DEVICE,
                         "%s failed on the device with %s", command->what,
                         kinrt_cl_status_name(status).text);
}

bool kinrt_cl_wait(void *opened, kin_error *error) {
  kinrt_cl_context *context = opened;
  if (context->num_pending == 0)
    return true;
  bool ok = KINRT_CL_CALL(error, clFinish, context->queue);
  for (size_t i = 0; i < context->num_pending; ++i) {
    ok = ok && check_outcome(&context->pending[i], error);
    kinrt_cl.clReleaseEvent(context->pending[i].event);
    free(context->pending[i].staging);
  }
  context->num_pending = 0;
  context->staged_bytes = 0;
  return ok;
}
